"""The outer folds of an evaluation."""

from contextlib import suppress
from dataclasses import replace

from Orange.data import Table
from sklearn.model_selection import TimeSeriesSplit

from ...core.data.duplicates import mark_copies
from ...core.exceptions import counted
from ...core.splitters import Fold, Repeated, TimeSeries, describe_folds, make_folds
from ...core.splitters.choice import with_gap
from ...core.splitters.rule import in_time_order, split_time
from ..stacking.learner import Task
from .separate_test import with_test_data


def sample(
    task: Task, k: int, repeats: int, by_time: bool, test_data: Table | None, absent: str = "error"
) -> tuple[Task, list[Fold], str]:
    """The task as it is evaluated, its outer folds, and a few words on them."""
    data, blending = mark_copies(task.data), task.stack.blending
    if test_data is not None:
        task, fold = with_test_data(replace(task, data=data), test_data, absent)
        return task, with_gap(task.data, [fold]), f"Test data of {counted(len(fold.test), 'row')}"

    if by_time or isinstance(
        blending, TimeSeries | TimeSeriesSplit
    ):  # what trains in time order is tested so
        data = in_time_order(data)
    if data.groups is not None and data.groups.max() < 2:
        raise ValueError(
            f"'{task.marks.group}' has fewer than three groups: one to test, and two to train the stack."
        )
    task = replace(task, data=data)
    outer = TimeSeries(offset=blending.offset) if isinstance(blending, TimeSeries) else Repeated(repeats)
    folds = make_folds(data, outer, k, task.seed)
    if split_time(data) is not None:
        folds = _trainable(task, folds)
    return task, folds, describe_folds(data, outer, folds)


def _trainable(task: Task, folds: list[Fold]) -> list[Fold]:
    """Without the first folds in time, whose past is too short for the stack to split again."""
    for first, fold in enumerate(folds[:-1]):
        with suppress(ValueError):  # the last fold raises it, if none will do
            task.stack.folds_within(task.data, task.seed, fold.train)
            return folds[first:]
    return folds[-1:]
