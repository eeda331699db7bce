"""The first level of nested cross-validation. Everything else is then read from its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from ..data.dataset import Dataset
from ..limits import MOST_VIEWS_TO_EVALUATE, check_views
from ..members import Member, check_values, positions_by_view
from ..parallel import Progress
from ..splitters import Fold, check_blending
from ..splitters.rule import split_time
from ..stacking.build import on_all_views
from ..stacking.coverage import coverage_of
from ..stacking.cross_fit import Round, cross_fit
from ..stacking.out_of_fold import HeldOut
from ..stacking.precision import count_cases
from ..stacking.stack import Stack
from ..views.missing import rows_for_members
from .design import for_scoring

CONCATENATED = "Concatenated"
#: Sharing fits between k folds takes k * k / 2 of them. Beyond this many, ten inner folds each take fewer.
MOST_FOLDS_SHARED = 21
#: So many held-out cases are enough to calibrate one model.
CASES_TO_CALIBRATE = 50


@dataclass(frozen=True)
class OuterFold:
    """The members' held-out predictions within a fold's training rows, and theirs for its test rows."""

    held_out: HeldOut
    predictions: np.ndarray  # shape (n_members, n_test_samples, n_outputs)
    test: Dataset  # the targets and the pass-through columns


@dataclass(frozen=True)
class NestedFits:
    """The stack's members come first, and the concatenation's follow unless they are among them."""

    folds: list[OuterFold]
    n_stacked: int
    concatenated: list[int]
    views: dict[str, list[int]]  # the positions of each view's members


def fit_nested(
    stack: Stack, data: Dataset, outer: Sequence[Fold], seed: int, progress: Progress
) -> NestedFits:
    """Fit all members for all outer folds."""
    check_views({member.view for member in stack.members if not member.spans}, MOST_VIEWS_TO_EVALUATE)
    check_blending(data, stack.blending, stack.k)
    members, concatenated = _with_concatenation(stack.members, data)
    check_values(data.features, members, stack.pass_through)
    rounds = [
        stack.round(data, train, cache(partial(_inner_folds, stack, data, outer, number, seed)), seed, test)
        for number, (train, test) in enumerate(outer)
    ]
    by_member = [rounds] * len(members)
    if concatenated == [len(stack.members)] and split_time(data) is None:
        # A lone learner needs no combiner. A few splits calibrate it for the verdict, but not in a trend.
        by_member[-1] = [each._replace(folds=partial(_last_folds, each, data.select(()))) for each in rounds]
    fits = cross_fit(
        members, data, by_member, seed=seed, n_jobs=stack.n_jobs, memory=stack.memory, progress=progress
    )

    passed, folds = for_scoring(data.select(stack.pass_through), outer), []
    for number, (train, test) in enumerate(outer):
        predictions = np.stack([results[number].predictions for results in fits])
        held_out = HeldOut(members, predictions[:, train], passed.take(train))
        folds.append(OuterFold(held_out, predictions[:, test], passed.take(test)))
    views = {
        view: positions
        for view, positions in positions_by_view(stack.members).items()
        if not stack.members[positions[0]].spans
    }
    return NestedFits(folds, len(stack.members), concatenated, views)


def _last_folds(each: Round, data: Dataset) -> Sequence[Fold]:
    """As few as hold enough cases of every class. A model has no say on a class that its folds lack."""
    folds = each.folds()
    for start in range(len(folds) - 1, 0, -1):
        held = data.take(np.unique(np.concatenate([fold.test for fold in folds[start:]])))
        if count_cases(held) >= CASES_TO_CALIBRATE and _covers_classes(held, data.take(each.train)):
            return folds[start:]
    return folds


def _covers_classes(some: Dataset, whole: Dataset) -> bool:
    if not len(whole.target.labels):
        return True
    coverage = coverage_of(some.y, np.bincount(whole.y))
    return not coverage.barely_seen.any() and bool((coverage.factors == 1).all())


def _inner_folds(stack: Stack, data: Dataset, outer: Sequence[Fold], number: int, seed: int) -> list[Fold]:
    """Where they can be, the other outer folds: the fit without folds i and j then serves both."""
    train = outer[number].train
    # Each repetition of k-fold tests every row once.
    n_repetitions, left_over = divmod(sum(len(fold.test) for fold in outer), len(data))
    k = len(outer) // n_repetitions if n_repetitions and not left_over else 0
    if 2 < k <= MOST_FOLDS_SHARED and stack.blending in ("auto", "kfold"):
        others = [
            outer[other].test
            for other in range(number - number % k, number - number % k + k)
            if other != number
        ]
        others = [rows[np.isin(rows, train)] for rows in others]  # balancing may have left some out
        return [Fold(np.setdiff1d(train, rows, assume_unique=True), rows) for rows in others if len(rows)]
    return stack.folds_within(data, seed, train)


def _with_concatenation(members: tuple[Member, ...], data: Dataset) -> tuple[tuple[Member, ...], list[int]]:
    """Add each of the stack's learners once, on the columns of all views."""
    on_views = [member for member in members if not member.spans]
    views = tuple({member.view: member.columns for member in on_views}.values())
    trainers = {id(trainer): trainer for member in on_views for trainer in member.trainer.leaves()}
    if len(views) == 1 and not isinstance(members[0].trainer, Stack):
        return members, list(range(len(members)))
    if len(trainers) == 1 and members[-1].spans and rows_for_members(data.features, members[-1:])[0].all():
        return members, [len(members) - 1]  # Auto on all views is that very model
    added = [on_all_views(trainer, views, CONCATENATED) for trainer in trainers.values()]
    return (*members, *added), list(range(len(members), len(members) + len(added)))
