"""Trainers for the learners that the Orange API takes on survival data."""

from copy import deepcopy
from typing import Any

import numpy as np
from Orange import preprocess
from Orange.base import Learner, SklLearner
from Orange.data import Domain
from Orange.modelling import Fitter

from ...core.adapters.survival import Standardising, not_for_survival, survival_trainer
from ...core.base import Predictor, Trainer
from ...core.data.dataset import Dataset, Features
from ...core.data.encoding import Completing
from ..base import EngineLearner
from ..data.tables import TableFeatures, as_table
from .orange import LayerTrainer, OrangePredictor


def adapt_for_survival(learner: Any, domain: Domain) -> Trainer:
    """Return the trainer for a survival learner: ours, an add-on's, or one of scikit-survival's."""
    if not isinstance(learner, Learner):
        return Completing(survival_trainer(learner), fill=True)
    if isinstance(learner, EngineLearner):
        if learner.predicts_survival:
            return LayerTrainer(learner, {})
    elif (
        learner.supports_multiclass
        and not isinstance(learner, Fitter | SklLearner)
        and type(learner).incompatibility_reason is not Learner.incompatibility_reason
        and not learner.incompatibility_reason(domain)
    ):
        # Orange3-Survival-Analysis predicts a hazard, and not its logarithm.
        return Standardising(OrangeRiskTrainer(learner), logarithm=1)
    raise ValueError(not_for_survival(learner.name))


class OrangeRiskTrainer(Trainer):
    """Fits copies of an Orange learner that takes survival data, and whose model predicts a hazard."""

    def __init__(self, learner: Learner) -> None:
        self.name, self.learner, self.takes_weights = (
            learner.name,
            deepcopy(learner),
            learner.supports_weights,
        )

    def fit(self, data: Dataset, seed: int) -> Predictor:
        table = as_table(data if self.takes_weights else data.resampled(seed))
        domain = table.domain
        # The add-on's Cox regression takes a category's code for a number, and drops incomplete rows.
        first_as_base = preprocess.Continuize(multinomial_treatment=preprocess.Continuize.FirstAsBase)
        for step in (first_as_base, preprocess.SklImpute(), preprocess.RemoveConstant()):
            table = step(table)
        return OrangeRiskPredictor(deepcopy(self.learner)(table), domain)


class OrangeRiskPredictor(OrangePredictor):
    """The add-on's model reads a table's cells as they are, so they are preprocessed for it."""

    def predict(self, features: Features) -> np.ndarray:
        assert isinstance(features, TableFeatures)
        table = features.table(self.domain).transform(self.fitted.domain)
        return np.asarray(self.fitted(table), dtype=float).reshape(-1, 1)
