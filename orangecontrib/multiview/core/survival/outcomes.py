"""How a dataset holds survival: for each row, whether it had the event and how long it was followed."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..exceptions import counted

#: The layout of scikit-survival. Unlike two columns of floats, it cannot be mistaken for a numeric target.
OUTCOME = np.dtype([("event", bool), ("duration", float)])


def outcomes(event: np.ndarray, duration: np.ndarray) -> np.ndarray:
    """Return the structured array of these events and durations."""
    y = np.empty(len(event), OUTCOME)
    y["event"], y["duration"] = event, duration
    return y


def as_outcomes(columns: np.ndarray) -> np.ndarray:
    """Return the outcomes of two columns of known floats, the durations and the events, once checked."""
    duration, event = columns.T
    check_durations(duration)
    if (others := event[(event != 0) & (event != 1)]).size:
        raise ValueError(f"The event must be 1 if it happened and 0 if it did not, not {others[0]:g}.")
    return outcomes(event, duration)


def check_durations(duration: np.ndarray) -> None:
    """Refuse negative durations. Zero is a row that ended on the day that it began."""
    if (negative := duration[duration < 0]).size:
        raise ValueError(
            f"The duration is negative in {counted(len(negative), 'row')}, as in {negative[0]:g}. "
            "Correct the values, or remove those rows."
        )


def or_ones(weights: np.ndarray | None, y: np.ndarray) -> np.ndarray:
    """Return the weights, or a one for each row if there are none."""
    return np.ones(len(y)) if weights is None else weights


@dataclass(frozen=True)
class RiskSets:
    """The distinct durations. At each, the rows that last at least so long are at risk."""

    times: np.ndarray  # rising
    places: np.ndarray  # of each row's duration in `times`

    @classmethod
    def of(cls, y: np.ndarray) -> Self:
        """Return the risk sets of some outcomes."""
        return cls(*np.unique(y["duration"], return_inverse=True))

    def ending(self, values: np.ndarray) -> np.ndarray:
        """Return, for each time, the sum of the values of the rows that end then."""
        return np.bincount(self.places, values, len(self.times))

    def at_risk(self, values: np.ndarray) -> np.ndarray:
        """Return, for each time, the sum of the values of the rows that are at risk then."""
        return np.cumsum(self.ending(values)[::-1])[::-1]
