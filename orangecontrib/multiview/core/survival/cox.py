"""The Cox model. A row's risk is the logarithm of its hazard over the baseline hazard."""

from typing import Literal

import numpy as np

from .curves import Steps
from .outcomes import RiskSets, or_ones

#: A risk this far below the highest counts as no lower, so that no risk set sums to zero.
WIDEST_RISKS = 300


class PartialLikelihood:
    """Cox's likelihood of the order of some outcomes, with Efron's or Breslow's handling of ties."""

    def __init__(
        self, y: np.ndarray, weights: np.ndarray | None = None, ties: Literal["efron", "breslow"] = "efron"
    ) -> None:
        self.sets, self.event, self.weights = RiskSets.of(y), y["event"], or_ones(weights, y)
        self.observed = self.weights * self.event
        # There is a term for each event. Efron has the tied events leave the risk set in equal steps.
        self._terms = np.sort(self.sets.places[self.event])
        n_tied = self.sets.ending(self.event)[self._terms]
        self._term_weights = self.sets.ending(self.observed)[self._terms] / n_tied
        turns = np.arange(len(self._terms)) - np.searchsorted(self._terms, self._terms)
        self._gone = turns / n_tied * (ties == "efron")
        self._has_steps = bool(self._gone.any())

    def _by_term(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of the values over each term's risk set."""
        sums = self.sets.at_risk(values)[self._terms]
        if self._has_steps:
            sums -= self._gone * self.sets.ending(values * self.event)[self._terms]
        return sums

    def _by_time(self, term_values: np.ndarray) -> np.ndarray:
        return np.bincount(self._terms, term_values, len(self.sets.times))

    def _hazards(self, risks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows' hazards relative to the highest, and their weighted sum for each term."""
        hazards = np.exp(np.maximum(risks - risks.max(), -WIDEST_RISKS))
        return hazards, self._by_term(self.weights * hazards)

    def loss(self, risks: np.ndarray) -> float:
        """Return the negative logarithm of the likelihood."""
        return self._term_weights @ np.log(self._hazards(risks)[1]) - self.observed @ (risks - risks.max())

    def row_losses(self, risks: np.ndarray) -> np.ndarray:
        """Return each row's share of the loss: its own event, and its part in the others' risk sets."""
        hazards, sums = self._hazards(risks)
        log_sums = self._by_time(np.log(sums)) / np.maximum(self.sets.ending(self.event), 1)
        return self.event * (log_sums[self.sets.places] - np.log(hazards) - 1) + self.expected(risks)

    def expected(self, risks: np.ndarray) -> np.ndarray:
        """Return each row's expected number of events: its cumulative hazard at the end of its duration."""
        hazards, sums = self._hazards(risks)
        jumps, places = self._term_weights / sums, self.sets.places
        missed = self.event * self._by_time(jumps * self._gone)[places]
        return hazards * (np.cumsum(self._by_time(jumps))[places] - missed)

    def derivatives(self, risks: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the loss's gradient and Hessian for the coefficients of `columns` (n_columns, n_samples)."""
        hazards, sums = self._hazards(risks)
        expected = self.weights * self.expected(risks)
        means = np.array([self._by_term(each) for each in columns * (self.weights * hazards)]) / sums
        hessian = (columns * expected) @ columns.T - (means * self._term_weights) @ means.T
        return columns @ (expected - self.observed), hessian

    def baseline_hazard(self, risks: np.ndarray) -> Steps:
        """Return the cumulative hazard of a row whose risk is zero. Equal risks give Nelson-Aalen."""
        jumps = self._by_time(self._term_weights / self._hazards(risks)[1]) * np.exp(-risks.max())
        return Steps(self.sets.times, np.cumsum(jumps), 0.0)


def survival_at(baseline_hazard: Steps, risks: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return the probability of having had no event, of shape (n_samples, n_times)."""
    return np.exp(-np.outer(np.exp(np.minimum(risks, WIDEST_RISKS)), baseline_hazard(times)))
