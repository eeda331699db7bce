"""The time to an event as the target."""

import numpy as np

from ..survival.cox import PartialLikelihood
from ..survival.curves import censoring_curve, kaplan_meier
from ..survival.outcomes import as_outcomes
from ..survival.scores import harrell_and_uno_c, harrell_c, integrated_brier_losses, scored_times
from .base import Folding, Score, Target

#: Unless the folds have so many distinct durations on average, a C within folds has too few pairs.
FEWEST_DURATIONS_PER_FOLD = 3
LEAST_HAZARD = 1e-9


class Survival(Target):
    """`y` holds outcomes, as in `core.survival.outcomes`. A prediction is a risk: a log hazard ratio.

    A risk has a meaning only beside other risks, so a row's loss depends on the rows that come with it.
    """

    kind, loss_name, headings = "survival", "partial likelihood", ("Cox loss", "Harrell's C")
    all_scores = (
        Score("Harrell's C", "Harrell's C", ranks=True),
        Score("Uno's C", "Uno's C", ranks=True),
        Score("IBS", "the integrated Brier score", (0, np.inf), higher_is_better=False),
    )
    deciding_score = "IBS"
    #: The times at which a combiner's prediction also gives the survival, in columns after the risk.
    times = np.empty(0)

    def checked(self, y: np.ndarray) -> np.ndarray:
        """Return the outcomes of two columns of floats: the durations and the events."""
        y = as_outcomes(y)
        duration, event = y["duration"], y["event"]
        if event.sum() < 2:
            raise ValueError(
                f"The data has {'only one event' if event.any() else 'no events'}; it needs two or more. "
                "Check which value stands for the event."
            )
        if (duration[event] == duration.max()).all() and event[duration == duration.max()].all():
            raise ValueError("No row was followed beyond another's event, so there is no order to learn.")
        return y

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y["event"].astype(np.intp)

    def perfect(self, y: np.ndarray) -> np.ndarray:
        raise ValueError("This method predicts classes or numbers, but the target holds survival.")

    def prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.zeros(1)

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        known, losses = ~np.isnan(predictions[:, 0]), np.full(len(y), np.nan)
        if known.any():
            losses[known] = PartialLikelihood(y[known]).row_losses(predictions[known, 0])
        return losses

    def score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        return harrell_c(predictions[:, 0], y, weights)

    def scores(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        raise TypeError("The Brier score needs curves. Use the target that `for_scoring` returns.")

    def for_scoring(self, y: np.ndarray) -> "ScoredSurvival":
        return ScoredSurvival(y)

    def residuals(self, y: np.ndarray) -> np.ndarray:
        return (y["event"] - PartialLikelihood(y).expected(np.zeros(len(y))))[:, None]

    def expected_residuals(self, predictions: np.ndarray) -> np.ndarray:
        return predictions[:, :1]

    def describe(self, y: np.ndarray) -> str:
        return (
            f"right-censored survival, with {y['event'].sum()} events "
            f"and a median duration of {np.median(y['duration']):.4g}"
        )


class ScoredSurvival(Survival):
    """The target of an evaluation. A model's prediction is its risk, followed by its survival at `times`.

    The times and the chance of censoring come from `y`, all the tested rows. Each row then has its own loss.
    """

    def __init__(self, y: np.ndarray) -> None:
        self.times, self.censoring = scored_times(y), censoring_curve(y)
        self.hazard = PartialLikelihood(y).baseline_hazard(np.zeros(len(y)))

    def prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        # Half an event on each side keeps the risk finite for rows that have none.
        ratio = (weights @ y["event"] + 0.5) / (weights @ self.hazard(y["duration"]) + 0.5)
        return np.r_[np.log(ratio), kaplan_meier(y, weights)(self.times)]

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return integrated_brier_losses(predictions[:, 1:], y, self.times, self.censoring)

    def scores(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        # Rows are compared only with those that the same model predicted, as its scale is its own.
        folds = None if folding is None else folding.codes
        if folds is not None:
            n_outcomes = len(np.unique(folds + 1j * y["duration"]))
            folds = folds if n_outcomes >= FEWEST_DURATIONS_PER_FOLD * len(np.unique(folds)) else None
        both = harrell_and_uno_c(predictions[:, 0], y, self.times[-1], self.censoring, folds)
        return [*both, self.losses(predictions, y).mean()]

    def chance_scores(self, priors: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        return [0.5, 0.5, self.losses(priors, y).mean()]

    def cases(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        # A pair needs an event and any later row, so where events are rare, each is worth about two cases.
        paired = min(len(y), 2 * int(y["event"].sum()))
        return [paired, paired, len(y)]

    def shifted(self, predictions: np.ndarray, prior: np.ndarray, new_prior: np.ndarray) -> np.ndarray:
        own, old, new = (
            -np.log(np.clip(each[..., 1:], LEAST_HAZARD, 1 - LEAST_HAZARD))
            for each in (predictions, prior, new_prior)
        )
        return np.column_stack([predictions[:, 0] - prior[:, 0] + new_prior[0], np.exp(-own / old * new)])

    def describe_scores(self) -> str:
        return (
            f"Uno's C and the integrated Brier score (IBS) cover the durations up to {self.times[-1]:.4g}, "
            "and weigh the rows to allow for censoring."
        )
