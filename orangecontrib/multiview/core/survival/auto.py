"""Auto for survival: a ridge Cox model, joined by Auto for numbers where that finds more."""

from dataclasses import dataclass, replace

import numpy as np

from ..auto.learner import Auto
from ..base import Constant, Predictor, Prepared, Trainer, TrainerWrapper
from ..data.dataset import Dataset, Features
from ..data.duplicates import merge_copies
from ..splitters.leave_out import describe_leave_out
from ..targets import Numbers
from .cox import PartialLikelihood
from .regression import fit_risk_weights
from .ridge import fit_ridge_cox

#: Auto for numbers picks among many models, so even on noise it can gain this much log-likelihood.
CHANCE_GAIN = 5.0
#: It runs on each view already. What it could find only across views takes at least so many events.
FEWEST_EVENTS_ACROSS_VIEWS = 100


class OnResiduals(TrainerWrapper):
    """Trains a regressor on the martingale residuals: a row's event, less the events expected in its time.

    They are computed within each fit, from its own rows alone.
    """

    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer

    def prepare(self, data: Dataset, seed: int) -> Prepared:
        expected = PartialLikelihood(data.y, data.weights).expected(np.zeros(len(data)))
        residuals = replace(data, y=data.y["event"] - expected, target=Numbers())
        return residuals, np.arange(len(data.features.names)), lambda predictor: predictor


@dataclass(frozen=True)
class SurvivalAuto(Trainer):
    """The default learner. `views` are positions of columns; by default all columns are one view."""

    views: tuple[tuple[int, ...], ...] | None = None

    name = Auto.name
    largest_value = Auto.largest_value
    may_hold_gil = False

    def across(self, views: tuple[tuple[int, ...], ...]) -> "SurvivalAuto":
        return SurvivalAuto(views)

    def shortcut(self, data: Dataset) -> str | None:
        return describe_leave_out(data)

    def fit(self, data: Dataset, seed: int) -> Predictor:
        return self.fit_held_out(data, seed)[0]

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        if data.y["event"].sum() < 2 or not data.features.names:
            return Constant(data.prior), np.zeros((len(data), 1))
        data, _, place_of_row = merge_copies(data)
        cox, linear = fit_ridge_cox(data, self.views or (range(len(data.features.names)),), seed)
        if self.views and data.y["event"].sum() < FEWEST_EVENTS_ACROSS_VIEWS:
            return cox, linear[place_of_row, None]
        regressor, flexible = OnResiduals(Auto(self.views)).fit_held_out(data, seed)
        held_out = np.stack([linear, flexible[:, 0]])

        likelihood = PartialLikelihood(data.y, data.unit_weights)
        alone = np.r_[fit_risk_weights(held_out[:1], likelihood, unevenness=0), 0]
        both = fit_risk_weights(held_out, likelihood, unevenness=1)
        gain = likelihood.loss(alone @ held_out) - likelihood.loss(both @ held_out)
        if gain <= CHANCE_GAIN:
            return cox, linear[place_of_row, None]
        weights = both + (alone - both) * CHANCE_GAIN / gain
        return SummedRisks((cox, regressor), weights), (weights @ held_out)[place_of_row, None]


@dataclass(frozen=True)
class SummedRisks(Predictor):
    """A weighted sum of several predictors' risks."""

    predictors: tuple[Predictor, ...]
    weights: np.ndarray

    def predict(self, features: Features) -> np.ndarray:
        return np.tensordot(self.weights, [each.predict(features) for each in self.predictors], axes=1)
