"""What a fitted stack and its views say of training rows that played no part in saying it.

The held-out predictions that trained the combiner do not suffice. The combiner has seen their targets, and so
has Auto, which weighs its own parts by their leave-one-out scores. A row's target has also shaped the other
rows' predictions. So the combiner is always fitted again without each fold, and on few cases the members too.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, reduce

import numpy as np

from ..data.dataset import Features
from ..exceptions import LearnerError
from ..parallel import Progress, no_progress, part_of
from ..splitters import Fold, Repeated, make_folds
from ..splitters.rule import can_split, can_split_at_random
from .combiners.base import OWN_FOLDS, Combiner
from .combiners.linear import Average
from .cross_fit import Round, cross_fit
from .inspection import predict_per_view, score
from .missing_views import Combinations
from .model import FittedStack
from .out_of_fold import HeldOut, lone_or_pooled
from .precision import FEW_CASES, count_cases, is_precise
from .stack import Stack

#: With fewer rows to learn from, the members are averaged.
FEWEST_ROWS_TO_COMBINE = 8


class CrossValidation:
    """Fits what it needs when it is first asked. Predictions are NaN in rows that were not held out.

    `source` is the stack that was fitted, and a function for its training features. Without it, as in a saved
    model, only combiners can be fitted again.
    """

    def __init__(
        self, fitted: FittedStack, source: tuple[Stack, Callable[[], Features]] | None = None
    ) -> None:
        self.fitted, self.source = fitted, source
        self.held_out, self.seed = fitted.held_out, fitted.combinations.seed
        self._refitted: dict[int, list[np.ndarray]] = {}  # by member, then by fold

    @cached_property
    def folds(self) -> list[Fold]:
        """Folds of the held-out rows; none if those cannot be split."""
        rows = self.held_out.covered
        if not can_split(data := self.held_out.data.take(rows)):
            return []
        return [
            Fold(rows[train], rows[test]) for train, test in make_folds(data, "auto", OWN_FOLDS, self.seed)
        ]

    @cached_property
    def _as_held_out(self) -> dict[str, np.ndarray]:
        return predict_per_view(self.fitted, self.held_out.predictions, self.held_out.data.features)

    @cached_property
    def _is_precise(self) -> bool:
        return all(is_precise(predictions, self.held_out.data) for predictions in self._as_held_out.values())

    @cached_property
    def _to_refit(self) -> set[int]:
        """In time order and with a holdout, no held-out row has shaped an earlier or another prediction."""
        data = self.held_out.data
        if self.source is None or not isinstance(self.source[0].blending, str | Repeated):
            return set()
        if self._is_precise or not self.folds or not can_split_at_random(data):
            return set()
        usable = self.fitted.combinations.usable.tolist()
        return set(usable if count_cases(data) < FEW_CASES else filter(self._took_shortcut, usable))

    def _took_shortcut(self, position: int) -> bool:
        rows = self.held_out.data.select(()).take(np.flatnonzero(self.held_out.known[position]))
        return self.fitted.methods[position] == self.fitted.members[position].trainer.shortcut(rows)

    def refit(self, positions: Iterable[int], progress: Progress = no_progress) -> None:
        """Fit those of these members that need it without each fold, as one pool of jobs."""
        if not (wanted := sorted(self._to_refit.intersection(positions) - self._refitted.keys())):
            return
        assert self.source is not None
        stack, features = self.source
        with _as_a_further_fit():
            results = cross_fit(
                [self.fitted.members[position] for position in wanted],
                replace(self.held_out.data, features=features()),
                [[self._round(fold, stack.blending == "auto") for fold in self.folds]] * len(wanted),
                seed=self.seed,
                n_jobs=stack.n_jobs,
                memory=stack.memory,
                progress=progress,
            )
        for position, fits in zip(wanted, results, strict=True):
            self._refitted[position] = [fit.predictions for fit in fits]

    def _round(self, fold: Fold, shortcuts: bool) -> Round:
        """The inner folds are the other folds, so that the fit without two of them serves both."""
        others = [
            Fold(np.setdiff1d(fold.train, each.test), each.test) for each in self.folds if each is not fold
        ]
        inner = others if len(others) > 1 else [fold]  # with two subjects, none is left to hold out
        return Round(fold.train, lambda: inner, lambda _rows: [fold], fold.test, shortcuts)

    def by_view(self) -> dict[str, np.ndarray]:
        """Return each view's predictions. A lone learner that was held out by folds keeps its own."""
        tuned = {
            view: positions
            for view, positions in self.fitted.members_by_view.items()
            if not self._is_precise
            and (len(positions) > 1 or (positions[0] in self._to_refit and self._took_shortcut(positions[0])))
        }
        self.refit(position for positions in tuned.values() for position in positions)
        predicted = dict(self._as_held_out)
        for view, positions in tuned.items():
            combiner = lone_or_pooled(positions, self.fitted.combinations.combiner.follows_learners)
            predicted[view] = np.where(np.isnan(predicted[view]), np.nan, self.predict(combiner, positions))
        return predicted

    def view_scores(self) -> dict[str, float]:
        """Return each view's score, over the rows that have it."""
        data = self.held_out.data.take(rows := self.held_out.covered)
        return {view: score(each[rows], data) for view, each in self.by_view().items()}

    def predict(
        self, combiner: Combiner, positions: Sequence[int], progress: Progress = no_progress
    ) -> np.ndarray:
        """Return what a combiner of some members says of each row, if fitted without the row's fold."""
        self.refit(positions, part_of(progress, 0, 0.8))
        held_out = self.held_out
        result = np.full(held_out.predictions.shape[1:], np.nan)
        for number, fold in enumerate(self.folds):
            progress(0.8 + 0.2 * number / len(self.folds))
            predictions = held_out.predictions.copy() if self._refitted else held_out.predictions
            for position in self._refitted.keys() & positions:
                predictions[position] = self._refitted[position][number]
            result[fold.test] = self._combined(combiner, positions, predictions, fold)
        # In time order, the first stretch has nothing before it.
        if len(rest := reduce(np.setdiff1d, (fold.test for fold in self.folds), held_out.covered)):
            result[rest] = self._combined(combiner, positions, held_out.predictions, Fold(rest[:0], rest))
        return result

    def _combined(
        self, combiner: Combiner, positions: Sequence[int], predictions: np.ndarray, fold: Fold
    ) -> np.ndarray:
        combinations = self.without(fold, combiner, positions, predictions)
        with _as_a_further_fit():
            return combinations.predict(
                predictions[:, fold.test], self.held_out.data.features.take(fold.test)
            )

    def without(
        self, fold: Fold, combiner: Combiner, positions: Sequence[int], predictions: np.ndarray
    ) -> Combinations:
        """Return the combiner of some members, to be fitted without the fold's test rows."""
        inner = HeldOut(
            self.held_out.members, predictions[:, fold.train], self.held_out.data.take(fold.train)
        )
        if inner.known[list(positions)].any(axis=0).sum() < FEWEST_ROWS_TO_COMBINE:
            combiner, inner = Average(), self.held_out  # an average learns nothing from its rows
        return Combinations(combiner, inner, self.seed).among(positions)

    def compare(self, combiners: Sequence[Combiner], progress: Progress) -> np.ndarray:
        """Return a row for each combiner, with its mean loss and its score."""
        if not self.folds or len(self.held_out.covered) < 2 * OWN_FOLDS:
            raise ValueError("There are too few held-out rows, or subjects, to compare combiners.")
        own, members, results = self.fitted.combinations.combiner, self.fitted.members, []
        tested = self.held_out.data.take(rows := np.concatenate([fold.test for fold in self.folds]))
        for number, combiner in enumerate(combiners):
            predictions = self.predict(
                combiner.with_class_weight(own.class_weight, own.follows_learners),
                [i for i, member in enumerate(members) if not (member.spans and combiner.selects_views)],
                part_of(progress, number / len(combiners), (number + 1) / len(combiners)),
            )[rows]
            results.append([tested.losses(predictions).mean(), score(predictions, tested)])
        return np.array(results)


@contextmanager
def _as_a_further_fit() -> Iterator[None]:
    try:
        yield
    except LearnerError as error:
        raise LearnerError(
            f"The model works, but its held-out figures need fits on fewer rows, in which {error}"
        ) from error.__cause__
