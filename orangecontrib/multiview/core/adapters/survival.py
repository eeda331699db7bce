"""The trainer for scikit-survival's estimators, and the common scale of other libraries' risks."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier, is_regressor

from ..base import Constant, Predictor, PredictorWrapper, Prepared, Trainer, TrainerWrapper
from ..data.dataset import Dataset, Features
from ..survival.regression import LEAST_SPREAD
from .sklearn import EstimatorTrainer, last_step

ROWS_FOR_THE_SCALE = 2000


def survival_trainer(estimator: Any) -> Trainer:
    """Return the trainer for an estimator that fits on scikit-survival's `y`, and predicts a risk."""
    trainer, last = EstimatorTrainer(estimator), last_step(estimator)
    last = last_step(getattr(last, "estimator", last)) if hasattr(last, "refit") else last  # a search
    ancestors = [kind.__module__ for kind in type(last).__mro__]
    if not any(module.startswith("sksurv") for module in ancestors):
        if isinstance(last, BaseEstimator) and (is_classifier(last) or is_regressor(last)):
            raise ValueError(not_for_survival(trainer.name))
        return Standardising(trainer)
    # A few predict the time itself, and say so only in this attribute. Trees predict a count of events.
    if not getattr(last, "_predict_risk_score", True):
        return Standardising(trainer, logarithm=-1)
    counts = any(module.startswith(("sksurv.tree", "sksurv.ensemble.forest")) for module in ancestors)
    return Standardising(trainer, logarithm=int(counts))


def not_for_survival(name: str) -> str:
    """Return the message for a learner of classes or numbers."""
    return (
        f"{name} cannot predict survival. "
        "Use Multi-View Stacking with Auto, Cox regression, or a learner from scikit-survival."
    )


class Standardising(TrainerWrapper):
    """Gives each fit's risks a mean of zero and a spread of one on its own training rows.

    A library's risk has no fixed origin or unit. Without this, the risks from different folds could not
    share one column, and the final fit would not predict on the scale that the combiner learnt.
    `logarithm` is 1 for a learner that predicts a hazard, and -1 for one that predicts a time.
    """

    def __init__(self, trainer: Trainer, logarithm: int = 0) -> None:
        self.trainer, self.logarithm = trainer, logarithm

    def shortcut(self, data: Dataset) -> str | None:
        return None

    def fit(self, data: Dataset, seed: int) -> Predictor:
        # A fold can lose the few events that there are, and most learners need some.
        return super().fit(data, seed) if data.y["event"].sum() > 1 else Constant(data.prior)

    def prepare(self, data: Dataset, seed: int) -> Prepared:
        def standardised(predictor: Predictor) -> Predictor:
            sample = data.take(np.arange(0, len(data), 1 + len(data) // ROWS_FOR_THE_SCALE))
            raw = predictor.predict(sample.features)
            # A leaf without events has a hazard of zero, which says only that it is below the others.
            least = raw[raw > 0].min() / 2 if (raw > 0).any() else 1.0
            unscaled = Standardised(predictor, self.logarithm, least)
            risks = unscaled.scaled(raw)
            spread = risks.std()
            return replace(unscaled, centre=risks.mean(), spread=spread if spread > LEAST_SPREAD else 1.0)

        return data, np.arange(len(data.features.names)), standardised


@dataclass(frozen=True)
class Standardised(PredictorWrapper):
    """A fitted learner whose risks are put on the common scale."""

    predictor: Predictor
    logarithm: int
    least: float
    centre: float = 0.0
    spread: float = 1.0

    def predict(self, features: Features) -> np.ndarray:
        return self.scaled(super().predict(features))

    def scaled(self, raw: np.ndarray) -> np.ndarray:
        """Return the risks for the learner's own predictions."""
        if self.logarithm:
            raw = self.logarithm * np.log(np.maximum(raw, self.least))
        return (raw - self.centre) / self.spread
