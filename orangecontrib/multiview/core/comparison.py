"""Each view alone, their concatenation, their average and the stack, on the same folds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .combiners.linear import Average
from .combiners.pool import Pool
from .dataset import Dataset, Features
from .folds import Fold
from .members import Member
from .messages import numbered
from .recipe import on_all_views
from .stack import Stack
from .workers import Progress, part_of, single_threaded_blas

CONCATENATED, AVERAGE, STACK = "Concatenated", "Average", "Stack"


def compare(
    stack: Stack, data: Dataset, folds: Sequence[Fold], seed: int, progress: Progress
) -> dict[str, np.ndarray]:
    """Each model's predictions for the folds' test rows, fold after fold.

    All fitting, the combiners' included, happens inside a fold's training rows.
    """
    views = [str(view) for view in dict.fromkeys(m.view for m in stack.members if not m.spans)]
    names = [*numbered([CONCATENATED, AVERAGE, STACK, *views])[3:], CONCATENATED, AVERAGE, STACK]
    by_fold = [
        _predict_fold(
            stack,
            views,
            data.take(train),
            data.features.take(test),
            seed,
            part_of(progress, number / len(folds), (number + 1) / len(folds)),
        )
        for number, (train, test) in enumerate(folds)
    ]
    return dict(zip(names, np.concatenate(by_fold, axis=1), strict=True))


def _predict_fold(
    stack: Stack, views: list[str], train: Dataset, test: Features, seed: int, progress: Progress
) -> np.ndarray:
    fitted = stack.fit(train, seed, part_of(progress, 0, 0.8))
    predictions = fitted.predict_members(test)

    def subset(positions: list[int], combiner: Average | None = None) -> np.ndarray:
        return fitted.only(positions, combiner).combine(predictions[positions], test)

    per_view = [i for i, member in enumerate(stack.members) if not member.spans]
    rivals = _concatenated(stack.members)
    if len(views) == 1 and not isinstance(stack.members[0].trainer, Stack):
        concatenated = subset(per_view)
    elif len(rivals) > 1:
        rival_stack = replace(stack, members=rivals, combiner=Pool(), pass_through=())
        concatenated = rival_stack.fit(train, seed, part_of(progress, 0.8, 1)).predict(test)
    elif stack.members[-1].spans and fitted.held_out.known[-1].all() and not np.isnan(predictions[-1]).any():
        concatenated = predictions[-1]  # Auto on all views is that very model
    else:
        with single_threaded_blas():
            predictor = rivals[0].fit(train.select(rivals[0].columns), seed)
        concatenated = rivals[0].predict(predictor, test.select(rivals[0].columns), train.n_outputs)

    alone = [subset(fitted.members_by_view[view]) for view in views]
    return np.stack([*alone, concatenated, subset(per_view, Average()), fitted.combine(predictions, test)])


def _concatenated(members: Sequence[Member]) -> tuple[Member, ...]:
    """Each of the stack's learners once, on the columns of all views."""
    members = [member for member in members if not member.spans]
    views = tuple({member.view: member.columns for member in members}.values())
    trainers = {id(trainer): trainer for member in members for trainer in member.trainer.leaves()}
    return tuple(on_all_views(trainer, views, CONCATENATED) for trainer in trainers.values())
