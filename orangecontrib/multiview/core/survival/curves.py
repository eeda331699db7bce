"""Kaplan-Meier curves, and the log-rank test of whether several differ."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from ...persistence import Saved
from .outcomes import RiskSets, or_ones


@dataclass(frozen=True)
class Steps(Saved):
    """A function of time that jumps to each value at its time, and keeps the last value for ever."""

    times: np.ndarray
    values: np.ndarray
    start: float  # the value before the first time

    def __call__(self, times: Any) -> np.ndarray:
        return np.r_[self.start, self.values][np.searchsorted(self.times, times, side="right")]


def kaplan_meier(y: np.ndarray, weights: np.ndarray | None = None) -> Steps:
    """Return the estimated probability of having had no event by each time."""
    sets, weights = RiskSets.of(y), or_ones(weights, y)
    return _product_limit(sets.times, sets.ending(weights * y["event"]), sets.at_risk(weights))


def censoring_curve(y: np.ndarray, weights: np.ndarray | None = None) -> Steps:
    """Return the probability of still being followed. At a tied time, the events come first."""
    sets, weights = RiskSets.of(y), or_ones(weights, y)
    censored = sets.ending(weights * ~y["event"])
    return _product_limit(sets.times, censored, np.r_[sets.at_risk(weights)[1:], 0] + censored)


def _product_limit(times: np.ndarray, leaving: np.ndarray, at_risk: np.ndarray) -> Steps:
    return Steps(times, np.cumprod(1 - leaving / np.where(at_risk > 0, at_risk, 1)), 1.0)


class LogRank(NamedTuple):
    """The result of a log-rank test. Its numbers are NaN where there are no two groups to compare."""

    statistic: float
    degrees_of_freedom: int
    p_value: float


def log_rank(y: np.ndarray, groups: np.ndarray, subjects: np.ndarray | None = None) -> LogRank:
    """Test whether the groups, given as a code for each row, share one survival curve.

    The rows of a subject are not independent. With `subjects`, the variance is therefore estimated from
    each subject's summed score residuals, as in the robust score test of a Cox model (Lin and Wei, 1989).
    """
    sets, event = RiskSets.of(y), y["event"]
    members = np.unique(groups)[:, None] == groups
    at_risk, events = sets.at_risk(np.ones(len(y))), sets.ending(event)
    shares = np.array([sets.at_risk(rows) for rows in members]) / at_risk
    excess = (members & event).sum(axis=1) - shares @ events
    if subjects is None:
        spread = events * (at_risk - events) / np.maximum(at_risk - 1, 1)
        covariance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    else:
        hazard = events / at_risk
        residuals = event * (members - shares[:, sets.places]) - members * np.cumsum(hazard)[sets.places]
        residuals += np.cumsum(shares * hazard, axis=1)[:, sets.places]
        totals = np.array([np.bincount(subjects, each) for each in residuals])
        covariance = totals @ totals.T
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > 1e-9 * max(variances.max(), 1)
    if not kept.any():
        return LogRank(np.nan, 0, np.nan)
    statistic = float(((excess @ axes[:, kept]) ** 2 / variances[kept]).sum())
    return LogRank(statistic, int(kept.sum()), float(chdtrc(kept.sum(), statistic)))
