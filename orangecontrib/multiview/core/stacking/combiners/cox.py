"""Combiners for survival. Each ends in a Cox model, so its result is a log hazard ratio with a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...data.dataset import Dataset, Features
from ...data.duplicates import merge_copies
from ...members import Member
from ...survival.cox import PartialLikelihood, survival_at
from ...survival.curves import Steps
from ...survival.regression import LEAST_SPREAD, fit_risk_weights
from ...targets import Survival
from .base import Combination, Combiner, own_folds
from .learned import MetaLearner
from .linear import Average, WeightedSum
from .pool import Pool

#: The prior that the members' weights are alike. It is worth about this many events.
UNEVENNESS_PENALTY = 10.0
#: Where nothing helps on the held-out rows, the risks shrink to this spread. They then still order the rows.
TIE_BREAKING_SPREAD = 1e-3


def suits_survival(combiner: Combiner) -> bool:
    """Return whether a combiner can work on risks."""
    return isinstance(combiner, Pool | Average | MetaLearner)


@dataclass(frozen=True)
class Hazards(Combination):
    """A combination, scaled to a log hazard ratio whose mean over the held-out rows is zero."""

    combination: Combination
    slope: float
    centre: float
    baseline_hazard: Steps
    influences: np.ndarray | None  # None where the combination measures its own
    times: np.ndarray  # as in `Survival.times`

    def predict(self, predictions: np.ndarray, passed: Features) -> np.ndarray:
        risks = self.slope * (self.combination.predict(predictions, passed) - self.centre)
        return np.hstack([risks, survival_at(self.baseline_hazard, risks[:, 0], self.times)])

    @property
    def influence(self) -> np.ndarray:
        return self.combination.influence if self.influences is None else self.influences


def fit_hazards(
    combiner: Combiner, members: Sequence[Member], held_out: np.ndarray, data: Dataset, seed: int
) -> Hazards:
    """Fit a combiner that `suits_survival`. The pool is a Cox model whose weights are not negative."""
    if not suits_survival(combiner):
        raise ValueError(f"The combiner '{combiner.name}' does not work on survival.")
    assert isinstance(data.target, Survival)
    times, data = data.target.times, replace(data, target=Survival())  # a meta-learner predicts only the risk
    data, rows, _ = merge_copies(data)  # a copy is no further evidence against the prior
    held_out, influences = held_out[:, rows], None
    likelihood = PartialLikelihood(data.y, data.unit_weights)
    if isinstance(combiner, Pool):
        weights = fit_risk_weights(held_out[:, :, 0], likelihood, UNEVENNESS_PENALTY)
        influences = weights * held_out[:, :, 0].std(axis=1)
        combination: Combination = WeightedSum(weights if weights.any() else np.ones(len(weights)))
    else:
        combination = combiner.fit(members, held_out, data, seed)

    if isinstance(combiner, MetaLearner) and (folds := own_folds(data, seed)):
        # On its own training rows, a meta-learner looks better than it is.
        parts = [
            combiner.fit(members, held_out[:, train], data.take(train), seed).predict(
                held_out[:, test], data.features.take(test)
            )
            for train, test in folds
        ]
        risks, data = np.vstack(parts)[:, 0], data.take(np.concatenate([fold.test for fold in folds]))
        likelihood = PartialLikelihood(data.y, data.unit_weights)
    else:
        risks = combination.predict(held_out, data.features)[:, 0]

    centre, spread = float(np.average(risks, weights=data.weights)), risks.std()
    if influences is None:
        slope = float(fit_risk_weights(risks[None], likelihood, unevenness=0)[0])
    else:
        slope = float(influences.any())
    if not slope and spread > LEAST_SPREAD:
        slope = TIE_BREAKING_SPREAD / spread
    baseline_hazard = likelihood.baseline_hazard(slope * (risks - centre))
    return Hazards(combination, slope, centre, baseline_hazard, influences, times)
