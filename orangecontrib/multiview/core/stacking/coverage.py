"""Views that were measured in some classes far more often than in others.

Such a view takes the rarely measured classes for rare, or for impossible. New rows need not follow that
pattern, so its probabilities are corrected. For a class that it barely saw, they are ignored.
"""

from typing import Any, NamedTuple

import numpy as np

#: A class is under-represented among some rows if its share there is below this part of the others' share.
UNEVEN_COVERAGE = 0.5
#: With fewer rows than this, such a class was barely seen.
FEWEST_ROWS_OF_A_CLASS = 10


class Coverage(NamedTuple):
    """How well some rows represent each class."""

    counts: np.ndarray
    barely_seen: np.ndarray
    factors: np.ndarray  # they restore the shares of under-represented classes that were seen well enough


def coverage_of(y: np.ndarray, class_sizes: np.ndarray) -> Coverage:
    """The coverage of the rows with the classes `y`, among all rows."""
    counts = np.bincount(y, minlength=len(class_sizes))
    own = counts / np.maximum(class_sizes, 1)
    others = (counts.sum() - counts) / np.maximum(class_sizes.sum() - class_sizes, 1)
    uneven = (class_sizes > 0) & (own < UNEVEN_COVERAGE * others)
    barely_seen = uneven & (counts < FEWEST_ROWS_OF_A_CLASS)
    factors = np.ones(len(counts))
    if (corrected := uneven & ~barely_seen).any():
        factors[corrected] = counts[~uneven].sum() / class_sizes[~uneven].sum() / own[corrected]
    return Coverage(counts, barely_seen, factors)


def with_probabilities_of(probabilities: np.ndarray, fixed: dict[int, np.ndarray]) -> np.ndarray:
    """Set some classes' probabilities. The other classes share what is left, in their old proportions."""
    classes, values = list(fixed), np.column_stack(list(fixed.values()))
    result = probabilities + np.finfo(float).eps
    result[:, classes] = 0
    if len(classes) < result.shape[1]:
        result *= np.maximum(1 - values.sum(axis=1, keepdims=True), 0) / result.sum(axis=1, keepdims=True)
    result[:, classes] = values + np.finfo(float).eps
    return result / result.sum(axis=1, keepdims=True)


def with_little_evidence(said: np.ndarray, prior: np.ndarray, counts: Any, label: int) -> np.ndarray:
    """Halfway between a barely seen class's prior and what was `said` of it, corrected for its rarity."""
    if not counts[label]:
        return prior
    share = counts[label] / counts.sum()
    for_it, against = said * prior / share, (1 - said) * (1 - prior) / (1 - share)
    return (prior + for_it / (for_it + against)) / 2
