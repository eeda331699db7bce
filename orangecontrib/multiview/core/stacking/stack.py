"""Multi-view stacking (Garcia-Ceja, Galván-Tejada and Brena, 2018). The numbers are the paper's steps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import numpy as np

from ..base import Trainer
from ..data.dataset import Dataset
from ..data.duplicates import mark_copies
from ..members import Member, check_values
from ..parallel import Progress, no_progress, part_of
from ..prediction.profile import Profile
from ..splitters import Fold, Holdout, TimeSeries, check_blending, describe_folds, make_folds
from ..splitters.known_subjects import AUTOMATIC, OF_KNOWN_SUBJECTS, count_known_subjects
from ..splitters.rule import in_time_order
from .combiners.base import Combiner
from .cross_fit import Round, cross_fit
from .missing_views import Combinations
from .model import FittedStack
from .out_of_fold import HeldOut


@dataclass(frozen=True)
class Stack(Trainer):
    """Step 1: the first-level learners, each on its view, and the meta-learner."""

    members: tuple[Member, ...]
    combiner: Combiner
    pass_through: tuple[int, ...] = ()
    blending: Any = "auto"
    k: int = 10
    n_jobs: int | None = None
    memory: Any = None

    name = "Stack"
    largest_value = float(np.finfo(float).max)  # inside another stack, it checks its own members' limits

    def fit(self, data: Dataset, seed: int, progress: Progress = no_progress) -> FittedStack:
        check_blending(data, self.blending, self.k)
        check_values(data.features, self.members, self.pass_through)
        if self.blending != "kfold":
            data = mark_copies(data)
        n_known = 0
        if isinstance(self.blending, TimeSeries):
            with_subjects, data = data, in_time_order(data)
            in_time = make_folds(data, self.blending, self.k, seed)
            n_known = count_known_subjects(with_subjects, in_time, [AUTOMATIC])

        # Steps 2 and 3: predict each row with learners that never saw it, and refit them on all rows.
        # By default, Auto leaves out one row or group at a time (`splitters/leave_out.py`), and a forest
        # uses its out-of-bag rows. Both need a single fit. Folds are made only if another learner needs them.
        folds = cache(partial(make_folds, data, self.blending, self.k, seed))
        rounds = [[self.round(data, np.arange(len(data)), folds, seed)]] * len(self.members)
        results = cross_fit(
            self.members,
            data,
            rounds,
            seed=seed,
            n_jobs=self.n_jobs,
            memory=self.memory,
            progress=part_of(progress, 0, 0.95),
        )
        fits = [fit for (fit,) in results]

        # Steps 4 and 5: those predictions and the true targets are the meta-learner's training set.
        held_out = HeldOut(
            self.members, np.stack([fit.predictions for fit in fits]), data.select(self.pass_through)
        )
        if not len(held_out.covered):
            raise ValueError(
                "No view has values in enough rows to learn from. Nearly all cells are missing (NaN)."
            )
        held_out.warn_of_unused_views()

        # Step 6: train the meta-learner.
        combinations = Combinations(self.combiner, held_out, seed)
        combinations.of(combinations.usable.tolist())
        combinations.held_out = held_out.anonymous()
        progress(1)

        # Step 7: the model is the refitted learners and the meta-learner.
        of_known = OF_KNOWN_SUBJECTS if n_known else ""
        methods = tuple(fit.method or describe_folds(data, self.blending, folds()) + of_known for fit in fits)
        fitted = FittedStack(
            tuple(fit.predictor for fit in fits), combinations, self.pass_through, methods, self.n_jobs
        )
        return replace(fitted, profile=Profile.fit(data, fitted.needs.views))

    def folds_within(self, data: Dataset, seed: int, rows: np.ndarray) -> list[Fold]:
        """This stack's folds of some rows, numbered as in `data`."""
        return [
            Fold(rows[train], rows[test])
            for train, test in make_folds(data.take(rows), self.blending, self.k, seed)
        ]

    def round(
        self,
        data: Dataset,
        train: np.ndarray,
        folds: Callable[[], list[Fold]],
        seed: int,
        test: np.ndarray | None = None,
    ) -> Round:
        """How this stack is trained on some rows."""
        refit = not isinstance(self.blending, Holdout) or self.blending.refit
        return Round(
            train, folds, partial(self.folds_within, data, seed), test, self.blending == "auto", refit
        )

    def leaves(self) -> Iterator[Trainer]:
        for member in self.members:
            if not member.spans:
                yield from member.trainer.leaves()
