"""Cross-fitting: every member's predictions for rows that it did not train on, as one pool of jobs."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..limits import MOST_HELD_OUT_PREDICTIONS, check_limit
from ..members import Member
from ..parallel import Job, Progress, run_jobs
from ..splitters import Fold
from ..splitters.rule import can_split
from ..views.missing import rows_for_members
from .cache import CrossFit, keep, recall
from .store import Store, key_of

TOO_FEW_ROWS = "not used: too few rows"
#: A member on all views is an extra, and not worth having on fewer complete rows.
FEWEST_ROWS_FOR_ALL_VIEWS = 10


class Round(NamedTuple):
    """The training of one stack. Rounds share any fit whose training rows are the same."""

    train: np.ndarray
    folds: Callable[[], Sequence[Fold]]  # they hold out rows of `train`, for members that have no shortcut
    refold: Callable[[np.ndarray], list[Fold]]  # makes such folds of fewer rows
    test: np.ndarray | None = None  # rows to predict; without them, the predictors are kept
    shortcuts: bool = True
    refit: bool = True  # else the first fold's fit is the final one


@dataclass(eq=False)
class _Fit:
    train: np.ndarray
    shortcut: str | None
    predicted: np.ndarray  # sorted
    kept: bool = False

    def __call__(self, member: Member, seed: int, data: Dataset) -> tuple[Any, Any, Any]:
        """The predictor if it is kept, the shortcut's held-out predictions, and those for `predicted`."""
        training = data if len(self.train) == len(data) else data.take(self.train)
        predictor, held_out = (
            member.fit_held_out(training, seed) if self.shortcut else (member.fit(training, seed), None)
        )
        predictions = np.zeros((0, data.n_outputs))
        if len(self.predicted):
            predictions = member.predict(predictor, data.features.take(self.predicted), data.n_outputs)
        return predictor if self.kept else None, held_out, predictions


class _Plan:
    """One member's fits. Each gets the same seed, so it depends on neither other members nor workers."""

    def __init__(self, member: Member, data: Dataset, has_view: np.ndarray, rounds: Sequence[Round]) -> None:
        self.member, self.has_view = member, has_view
        self.data = data  # only the rows that have the view
        self.fits: dict[tuple[Any, ...], _Fit] = {}
        self._numbers = np.cumsum(has_view) - 1
        #: For each round: its final fit, and which rows it takes from which fit.
        self.uses = [self._add_round(each) for each in rounds]

    def _own(self, rows: np.ndarray) -> np.ndarray:
        return self._numbers[rows[self.has_view[rows]]]

    def _add_round(self, each: Round) -> tuple[_Fit | None, list[tuple[_Fit, np.ndarray]]]:
        train = self._own(each.train)
        if self.member.spans and len(train) < min(FEWEST_ROWS_FOR_ALL_VIEWS, len(each.train)):
            return None, []
        shortcut = self._shortcut(train) if each.shortcuts else None
        folds = [] if shortcut else self._folds(each)
        if not shortcut and not folds:
            return None, []
        test = train[:0] if each.test is None else self._own(each.test)
        final = self._add(train if each.refit or not folds else folds[0].train, shortcut, test)
        final.kept |= each.test is None
        return final, [(final, test), *((self._add(rows, None, held), held) for rows, held in folds)]

    def _folds(self, each: Round) -> list[Fold]:
        """The round's folds; or if those miss the rows with the view, as a holdout can, folds of these."""
        folds = [Fold(*map(self._own, fold)) for fold in each.folds()]
        if not any(len(fold.train) and len(fold.test) for fold in folds) and not self.member.spans:
            with suppress(ValueError):  # too few to split: the view is then reported as unused
                folds = [
                    Fold(*map(self._own, fold)) for fold in each.refold(each.train[self.has_view[each.train]])
                ]
        return [fold for fold in folds if len(fold.train) and len(fold.test)]

    def _shortcut(self, train: np.ndarray) -> str | None:
        rows = self.data.select(()).take(train)
        return self.member.trainer.shortcut(rows) if can_split(rows) and not rows.has_one_class else None

    def _add(self, train: np.ndarray, shortcut: str | None, predicted: np.ndarray) -> _Fit:
        fit = self.fits.setdefault((shortcut, train.tobytes()), _Fit(train, shortcut, predicted))
        fit.predicted = np.union1d(fit.predicted, predicted)
        return fit

    def jobs(self, seed: int) -> list[Job]:
        """A job for each fit."""
        member, trainer = self.member, self.member.trainer
        all_kept = all(fit.kept for fit in self.fits.values())
        confined = member if all_kept else replace(member, trainer=trainer.confined_to(self.data))
        worker_payload = trainer.worker_payload(self.data)
        # The kept fits go first, so that their models are mostly made here and need not travel.
        # Wide views go before narrow ones, so that no long fit is left running alone at the end.
        return [
            Job(
                partial(fit, member if fit.kept else confined, seed),
                self.data,
                worker_payload,
                (fit.kept, len(member.columns)),
            )
            for fit in self.fits.values()
        ]

    def assemble(self, results: list[Any]) -> list[CrossFit]:
        """A result for each round. A row that several folds predict gets their mean."""
        result_of = dict(zip(self.fits.values(), results, strict=True))
        rounds = []
        for final, uses in self.uses:
            totals, counts = np.zeros((len(self.data), self.data.n_outputs)), np.zeros((len(self.data), 1))
            for fit, rows in uses:
                totals[rows] += result_of[fit][2][np.searchsorted(fit.predicted, rows)]
                counts[rows] += 1
            if final and final.shortcut:
                totals[final.train], counts[final.train] = result_of[final][1], 1
            predictions = np.full((len(self.has_view), self.data.n_outputs), np.nan)
            predictions[self.has_view] = totals / np.where(counts > 0, counts, np.nan)
            predictor, method = (result_of[final][0], final.shortcut) if final else (None, TOO_FEW_ROWS)
            rounds.append(CrossFit(predictor, predictions, method))
        return rounds

    def content(self) -> tuple[Any, ...]:
        """All that the result depends on. The rows are copied, to be free of the other views' layout."""
        return self.member.trainer, self.data.take(np.arange(len(self.data))), self.has_view, self.uses


def cross_fit(
    members: Sequence[Member],
    data: Dataset,
    rounds: Sequence[Sequence[Round]],
    *,
    seed: int,
    n_jobs: int | None,
    memory: Any,
    progress: Progress,
) -> list[list[CrossFit]]:
    """For each member, the results of its rounds. Those in `memory` are not fitted again."""
    size = sum(map(len, rounds)) * len(data) * data.n_outputs
    advice = "Use fewer rows, learners or folds."
    check_limit("The held-out predictions would be {} numbers", size, MOST_HELD_OUT_PREDICTIONS, advice)
    views: dict[Any, Dataset] = {}
    plans = []
    for member, has_view, own in zip(members, rows_for_members(data.features, members), rounds, strict=True):
        if (key := (member.columns, member.spans)) not in views:
            view = data.select(member.columns)
            views[key] = view if has_view.all() else view.take(np.flatnonzero(has_view))
        plans.append(_Plan(member, views[key], has_view, own))

    store = Store(memory) if memory else None
    keys = [key_of(plan.content(), seed) if store else None for plan in plans]
    fits: list[Any] = [store and recall(store, key) for key in keys]
    jobs = {position: plan.jobs(seed) for position, plan in enumerate(plans) if fits[position] is None}
    results = iter(run_jobs([job for some in jobs.values() for job in some], n_jobs, progress))
    for position, some in jobs.items():
        fits[position] = plans[position].assemble([next(results) for _ in some])
        if store:
            keep(store, keys[position], fits[position])
    return fits
