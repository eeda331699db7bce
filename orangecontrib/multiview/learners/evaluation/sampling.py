"""The outer folds of an evaluation."""

from contextlib import suppress
from dataclasses import dataclass, replace

from Orange.data import Table
from sklearn.model_selection import TimeSeriesSplit

from ...core.data.duplicates import mark_copies
from ...core.evaluation.design import default_folds, units_of
from ...core.exceptions import counted
from ...core.splitters import Fold, Repeated, TimeSeries, describe_folds, make_folds
from ...core.splitters.choice import with_gap
from ...core.splitters.known_subjects import (
    AUTOMATIC,
    CROSS_VALIDATION,
    OF_KNOWN_SUBJECTS,
    count_known_subjects,
)
from ...core.splitters.rule import in_time_order, split_time
from ...core.views.absent import check_absent_choice
from ..stacking.learner import Task
from .separate_test import with_test_data


@dataclass(frozen=True)
class Sampling:
    """The parameters of `evaluate_views` that say which rows test."""

    k: int | None = None
    repeats: int = 1
    by_time: bool = False
    leave_one_subject_out: bool = False
    test_data: Table | None = None
    absent: str = "error"


def sample(task: Task, sampling: Sampling) -> tuple[Task, list[Fold], str]:
    """The task as it is evaluated, its outer folds, and a few words on them."""
    data, blending = mark_copies(task.data), task.stack.blending
    check_absent_choice(sampling.absent)
    if sampling.leave_one_subject_out and (sampling.by_time or sampling.test_data is not None):
        raise ValueError("Leave-one-subject-out cannot be combined with time order or with test data.")
    if sampling.test_data is not None:
        task, fold = with_test_data(replace(task, data=data), sampling.test_data, sampling.absent)
        return task, with_gap(task.data, [fold]), f"Test data of {counted(len(fold.test), 'row')}"

    with_subjects, trains_by_time = data, isinstance(blending, TimeSeries | TimeSeriesSplit)
    if sampling.by_time or trains_by_time:  # what trains in time order is tested so
        data = in_time_order(data)
    if data.groups is not None and data.groups.max() < 2:
        raise ValueError(
            f"'{task.marks.group}' has fewer than three subjects: one to test, and two to train the stack."
        )
    task = replace(task, data=data)
    if sampling.leave_one_subject_out:
        return task, *_by_subject(task)
    outer = (
        TimeSeries(offset=blending.offset) if isinstance(blending, TimeSeries) else Repeated(sampling.repeats)
    )
    folds = make_folds(data, outer, default_folds(data) if sampling.k is None else sampling.k, task.seed)
    if split_time(data) is not None:
        folds = _trainable(task, folds)
        cures = [CROSS_VALIDATION] * sampling.by_time + [AUTOMATIC] * trains_by_time
        task = replace(task, n_known_subjects=count_known_subjects(with_subjects, folds, cures))
    return task, folds, describe_folds(data, outer, folds) + OF_KNOWN_SUBJECTS * bool(task.n_known_subjects)


def _by_subject(task: Task) -> tuple[list[Fold], str]:
    if task.marks.group is None:
        raise ValueError("Leave-one-subject-out needs subjects. Choose the subject in View Splitter.")
    if task.data.groups is None:
        raise ValueError("A stack that trains in time order is tested so too, and not subject by subject.")
    folds = make_folds(task.data, Repeated(1), int(units_of(task.data).max()) + 1, task.seed)
    return folds, f"Leave-one-subject-out, {len(folds)} subjects"


def _trainable(task: Task, folds: list[Fold]) -> list[Fold]:
    """Without the first folds in time, whose past is too short for the stack to split again."""
    for first, fold in enumerate(folds[:-1]):
        with suppress(ValueError):  # the last fold raises it, if none will do
            task.stack.folds_within(task.data, task.seed, fold.train)
            return folds[first:]
    return folds[-1:]
