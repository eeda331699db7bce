"""Matches dates that two tables write in different ways."""

from itertools import product

import numpy as np
import pandas as pd

from ..data.dates import readings_of

#: Dates are written one way if most of them, and so many, match as text. Parsing them would only be slow.
WRITTEN_ALIKE = 1000


def match_dates(left: pd.Index, right: pd.Index, as_text: np.ndarray) -> np.ndarray | None:
    """For each right date, the same one's position among the left, or -1. None if that is in doubt.

    `as_text` holds the positions by the text alone, which is wrong if one table has the day first and the
    other has the month first.
    """
    exact = np.count_nonzero(as_text >= 0)
    if exact >= max(WRITTEN_ALIKE, min(len(left), len(right)) / 2):
        return as_text
    ways = {
        (places := pd.Index(ours).get_indexer(theirs)).tobytes(): places
        for ours, theirs in product(_readings(left), _readings(right))
    }
    if not ways:
        return as_text
    best, *others = sorted(ways.values(), key=lambda places: np.count_nonzero(places >= 0), reverse=True)
    shared = np.count_nonzero(best >= 0)
    if as_text.tobytes() in ways and (exact == shared or not others):
        return as_text
    return None if any(np.count_nonzero(other >= 0) > shared / 2 for other in others) else best


def _readings(dates: pd.Index) -> list[np.ndarray]:
    """The ways to read all of the dates, in microseconds, that keep them apart."""
    moments = (np.round(seconds * 1e6) for seconds in readings_of(dates) if not np.isnan(seconds).any())
    return [each for each in moments if len(np.unique(each)) == len(each)]
