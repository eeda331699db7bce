"""Multi-view stacking (Garcia-Ceja, Galván-Tejada and Brena, 2018). The numbers are the paper's steps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from .combiners.base import Combination, Combiner
from .combiners.linear import Average
from .combiners.pool import Pool
from .copies import mark_copies
from .crossfit import cross_fit
from .dataset import Dataset, Features, check_magnitude
from .folds import describe_folds, make_folds
from .members import Member
from .store import Store
from .trainer import Predictor, Trainer
from .workers import Progress, map_on_threads, no_progress, part_of, single_threaded_blas

FEWEST_ROWS_FOR_THREADS = 500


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

    def fit(self, data: Dataset, seed: int, progress: Progress = no_progress) -> "FittedStack":
        self.check(data.features)
        shortcuts = self.blending == "auto"
        if shortcuts:
            data = mark_copies(data)

        # Steps 2 and 3: predict each row with learners that never saw it, and refit them on all rows.
        folds = make_folds(data, self.blending, self.k, seed)
        fits = cross_fit(
            self.members,
            data,
            folds,
            shortcuts=shortcuts,
            seed=seed,
            n_jobs=self.n_jobs,
            store=Store(self.memory) if self.memory else None,
            progress=part_of(progress, 0, 0.95),
        )

        # Steps 4 and 5: those predictions and the true targets are the meta-learner's training set.
        predictions = np.stack([fit.held_out for fit in fits])
        covered = np.flatnonzero(~np.isnan(predictions[:, :, 0]).any(axis=0))
        held_out = HeldOut(predictions, data.select(self.pass_through), covered)

        # Step 6: train the meta-learner.
        combination = held_out.fit(self.combiner, self.members, seed)
        progress(1)

        # Step 7: the model is the refitted learners and the meta-learner.
        methods = tuple(fit.shortcut or describe_folds(data, self.blending, folds) for fit in fits)
        predictors = tuple(fit.predictor for fit in fits)
        return FittedStack(
            replace(self, memory=None), predictors, combination, methods, held_out.anonymous(), seed
        )

    def check(self, features: Features) -> None:
        """Refuse numbers that a learner cannot take, naming their column."""
        limits: dict[float, set[int]] = {Trainer.largest_value: set(self.pass_through)}
        for member in self.members:
            limits.setdefault(member.trainer.largest_value, set()).update(member.columns)
        for limit, columns in limits.items():
            if columns:
                check_magnitude(features.select(sorted(columns)), limit)

    @property
    def needed_columns(self) -> list[int]:
        """The columns that a prediction reads."""
        return sorted({*self.pass_through, *(column for member in self.members for column in member.columns)})


@dataclass(frozen=True)
class HeldOut:
    """All that a combiner learns from. With it, another combiner costs no first-level fit."""

    predictions: np.ndarray  # members by rows by outputs
    data: Dataset  # the targets and the pass-through columns
    covered: np.ndarray  # the rows that the folds predicted

    def fit(self, combiner: Combiner, members: Sequence[Member], seed: int) -> Combination:
        """Fit a combiner on the covered rows."""
        with single_threaded_blas():
            return combiner.fit(
                members, self.predictions[:, self.covered], self.data.take(self.covered), seed
            )

    def anonymous(self) -> Self:
        """Without the rows' names and other details that a model has no use for."""
        return replace(self, data=replace(self.data, features=self.data.features.anonymous()))


@dataclass(frozen=True)
class FittedStack(Predictor):
    """The fitted members and their combination."""

    stack: Stack
    predictors: tuple[Predictor, ...]
    combination: Combination
    methods: tuple[str, ...]  # how each member's held-out predictions were made
    held_out: HeldOut
    seed: int

    def predict(self, features: Features) -> np.ndarray:
        if len(features) == 0:
            return np.zeros((0, self.held_out.data.n_outputs))
        return self.combine(self.predict_members(features), features)

    def predict_members(self, features: Features) -> np.ndarray:
        """Each member's own prediction: members by rows by outputs."""
        self.stack.check(features)
        n_outputs = self.held_out.data.n_outputs

        def predict(member: Member, predictor: Predictor) -> np.ndarray:
            return member.predict(predictor, features.select(member.columns), n_outputs)

        pairs = list(zip(self.stack.members, self.predictors, strict=True))
        if len(features) < FEWEST_ROWS_FOR_THREADS:
            return np.stack([predict(*pair) for pair in pairs])
        own = not any(member.trainer.may_hold_gil for member in self.stack.members)
        return np.stack(map_on_threads(predict, pairs, self.stack.n_jobs, own))

    def combine(self, predictions: np.ndarray, features: Features) -> np.ndarray:
        """The stack's prediction from its members'."""
        return self.combination.predict(predictions, features.select(self.stack.pass_through))

    @property
    def weights(self) -> np.ndarray:
        """Each member's share in the result. They sum to one, or are all zero if no member helps."""
        influence = self.combination.influence
        return influence / (influence.sum() or 1)

    def only(self, positions: Sequence[int], combiner: Combiner | None = None) -> "FittedStack":
        """Some of the members, newly combined: by default pooled, and a lone member as it is."""
        combiner = combiner or (Pool() if len(positions) > 1 else Average())
        members = tuple(self.stack.members[i] for i in positions)
        held_out = replace(self.held_out, predictions=self.held_out.predictions[list(positions)])
        return FittedStack(
            replace(self.stack, members=members, combiner=combiner, pass_through=()),
            tuple(self.predictors[i] for i in positions),
            held_out.fit(combiner, members, self.seed),
            tuple(self.methods[i] for i in positions),
            held_out,
            self.seed,
        )

    @property
    def members_by_view(self) -> dict[str, list[int]]:
        """The positions of each view's members."""
        positions: dict[str, list[int]] = {}
        for position, member in enumerate(self.stack.members):
            positions.setdefault(str(member.view), []).append(position)
        return positions

    @property
    def view_weights(self) -> dict[str, float]:
        """The summed weights of each view's members."""
        weights = self.weights
        return {view: float(weights[positions].sum()) for view, positions in self.members_by_view.items()}
