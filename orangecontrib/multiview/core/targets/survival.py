"""The time to an event as the target."""

import numpy as np

from ..survival.cox import PartialLikelihood
from ..survival.outcomes import as_outcomes
from ..survival.scores import harrell_c, scored_times, uno_c
from .base import Target


class Survival(Target):
    """`y` holds outcomes, as in `core.survival.outcomes`. A prediction is a risk: a log hazard ratio.

    A risk has a meaning only beside other risks, so a row's loss depends on the rows that come with it.
    """

    kind, loss_name, headings = "survival", "partial likelihood", ("Cox loss", "C")
    score_names = ("Harrell's C", "Uno's C")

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

    def scores(self, predictions: np.ndarray, y: np.ndarray) -> list[float]:
        return [self.score(predictions, y), uno_c(predictions[:, 0], y, scored_times(y)[-1])]
