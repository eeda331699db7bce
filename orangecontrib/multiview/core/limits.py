"""The sizes past which we refuse, before the work starts. `doc/limits.md` lists them."""

from collections.abc import Sized
from numbers import Integral
from typing import Any

import numpy as np

MOST_VIEWS, MOST_VIEWS_TO_EVALUATE = 1000, 200
MOST_CLASSES = 1000
#: With more classes than this, nearly all of a single row, the target is taken for an ID.
MOST_LONE_CLASSES, LONE_SHARE_OF_AN_ID = 100, 0.9
MOST_ROWS_TIMES_CLASSES = 20_000_000
MOST_HELD_OUT_PREDICTIONS = 300_000_000
MOST_FOLDS = 2000
MOST_MEMBERS = 10_000
MOST_GIGABYTES_OF_TREES = 8


def check_limit(what: str, amount: float, limit: float, advice: str) -> None:
    """Refuse an `amount` beyond the limit. `what` is a sentence with {} in the amount's place."""
    if amount > limit:
        raise ValueError(f"{what.format(f'{amount:,}')}, and the limit is {limit:,}. {advice}")


def check_views(views: Sized, limit: int = MOST_VIEWS) -> None:
    """Refuse more views than any study has: they come from a rule that gave each column its own."""
    advice = "In View Splitter, merge some or choose another source of views."
    check_limit("There are {} views", len(views), limit, advice)


def check_classes(n_classes: int, y: np.ndarray) -> None:
    """Refuse a target whose probabilities would not fit in memory. `y` holds the classes' positions."""
    advice = "Is it an ID? If so, choose another target."
    check_limit("The target has {} classes", n_classes, MOST_CLASSES, advice)
    lone = np.count_nonzero(np.bincount(y) == 1)
    if lone > max(MOST_LONE_CLASSES, LONE_SHARE_OF_AN_ID * len(y)):
        raise ValueError(f"The target has {lone} classes of one row each, in {len(y)} rows. {advice}")
    sentence = "The number of rows times the number of classes is {}"
    check_limit(sentence, len(y) * n_classes, MOST_ROWS_TIMES_CLASSES, "Use fewer rows, or merge classes.")


def check_folds(count: int, advice: str) -> None:
    """Refuse too many folds: each is a fit for every view."""
    check_limit("There would be {} folds", count, MOST_FOLDS, advice)


def check_count(name: str, value: Any, least: int) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be a whole number of {least} or more, not {value!r}.")
