"""Which features a stack relies on whatever rows it is given, and beyond chance.

The stack is refitted on subsamples, and each fit explains the rows that it did not see.
"""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..data.duplicates import mark_copies
from ..limits import check_count
from ..parallel import Job, Progress, no_progress, part_of, run_jobs
from ..splitters import Fold, Repeated, TimeSeries, make_folds
from ..splitters.rule import can_split, in_time_order, split_groups, split_time
from ..stacking.stack import Stack
from .chance import p_values
from .importance import Importances, rows_to_explain, sizes_of, unit_of
from .stack import StackExplainer

#: Each subsample leaves out one of so many parts.
PARTS, REPEATS = 4, 5
#: Fits on many rows differ little, so the repeats stop once they have gone through this many rows.
ENOUGH_ROWS = 10_000
#: The chance that any feature stands out although none goes with the target.
SIGNIFICANCE = 0.05
#: A fit's top features are the first so many: more if more stand out from chance, and fewer if few exist.
LEADING = 20
LEAST_STABILITY = 0.5


class Stability(NamedTuple):
    """The importances in held-out rows, and for each feature how far it can be trusted."""

    importances: Importances
    shares: np.ndarray  # of the fits in which it was among the leading features
    p_values: np.ndarray  # corrected for the number of features
    n_fits: int
    n_leading: int

    @property
    def n_beyond_chance(self) -> int:
        """The number of features that stand out from chance, whether they are stable or not."""
        return int(np.count_nonzero(self.p_values <= SIGNIFICANCE))

    @property
    def reliable(self) -> np.ndarray:
        """Whether each feature is stable, and stands out from chance."""
        return (self.shares >= LEAST_STABILITY) & (self.p_values <= SIGNIFICANCE)


def stability(
    stack: Stack, data: Dataset, seed: int, repeats: int | None = None, progress: Progress = no_progress
) -> Stability:
    """Refit the stack on `repeats` times four subsamples. They keep subjects whole, and times in order."""
    repeats = min(REPEATS, -(-ENOUGH_ROWS // max(len(data), 1))) if repeats is None else repeats
    check_count("repeats", repeats, 1)
    data = _checked(mark_copies(in_time_order(data) if isinstance(stack.blending, TimeSeries) else data))
    n_parts = PARTS if split_time(data) is None else PARTS * repeats
    folds = make_folds(data, Repeated(repeats), n_parts, seed)
    explained = rows_to_explain(len(data), len(data.features.names) * data.n_outputs)
    folds = [Fold(train, own) for train, test in folds if len(own := np.intersect1d(test, explained))]

    totals = np.zeros((2, len(explained), len(data.features.names), data.n_outputs), np.float32)
    counts, sizes, is_estimate = np.zeros(len(explained)), [], False
    for first in range(0, len(folds), PARTS):  # a few at a time, since each result can be large
        some = folds[first : first + PARTS]
        jobs = [
            Job(partial(_explained_by_refit, replace(stack, memory=None), fold, seed + first + number), data)
            for number, fold in enumerate(some)
        ]
        results = run_jobs(
            jobs, stack.n_jobs, part_of(progress, *np.array([first, first + len(some)]) / len(folds))
        )
        for fold, (values, estimated) in zip(some, results, strict=True):
            places = np.searchsorted(explained, fold.test)
            sizes.append(sizes_of(values))
            totals[0, places] += values
            totals[1, places] += values / (sizes[-1].mean(axis=1, keepdims=True) + 1e-9).astype(np.float32)
            counts[places] += 1
            is_estimate |= estimated

    tested = data.take(explained[counts > 0])
    values, patterns = totals[:, counts > 0] / counts[counts > 0, None, None].astype(np.float32)
    chances = p_values(patterns, values, tested, seed)
    overall = np.mean(sizes, axis=2)
    n_leading = max(min(LEADING, -(-len(chances) // 2)), int((chances <= SIGNIFICANCE).sum()))
    leads = (overall >= np.sort(overall, axis=1)[:, [-n_leading]]) & (overall > 0)
    unit = unit_of(data.y, data.n_outputs)
    result = Importances.of(values, unit, tested.features, explained[counts > 0], is_estimate)
    return Stability(result, leads.mean(axis=0), chances, len(folds), n_leading)


def _checked(data: Dataset) -> Dataset:
    """Refuse data that cannot be explained, or of which no rows can be held out."""
    data.target.choose(classes=None, numbers=None, survival=None)
    groups = split_groups(data)
    if not can_split(data) or (len(data) if groups is None else len(np.unique(groups))) < PARTS:
        raise ValueError(f"To test stability, the data needs at least {PARTS} subjects, or {PARTS} rows.")
    return data


def _explained_by_refit(stack: Stack, fold: Fold, seed: int, data: Dataset) -> tuple[np.ndarray, bool]:
    fitted, features = stack.fit(data.take(fold.train), seed), data.features.take(fold.test)
    if fitted.profile is not None:  # these rows are training data, so their zeros are readings
        fitted = replace(fitted, profile=replace(fitted.profile, never_zero={}))
    explainer, unit = StackExplainer.of(fitted, features), unit_of(data.y, data.n_outputs)
    parts = [(part.values / unit).astype(np.float32) for _, part in explainer.in_parts(features)]
    return np.concatenate(parts), explainer.is_estimate
