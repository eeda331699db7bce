"""Cross-fitting: every member's held-out predictions, and its fit on all rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .dataset import Dataset
from .folds import Fold
from .gaps import rows_for_members
from .members import Member
from .store import Store, key_of
from .trainer import Predictor
from .workers import Job, Progress, run_jobs

TOO_FEW_ROWS = "not used: too few rows"
#: A member on all views is an extra, and not worth having on fewer complete rows.
FEWEST_ROWS_FOR_ALL_VIEWS = 10


@dataclass(frozen=True)
class CrossFit:
    """What cross-fitting one member gave."""

    predictor: Predictor | None
    held_out: np.ndarray  # NaN in the rows that lack the view, or that no fold predicted
    method: str | None  # None where the member was fitted for each fold


@dataclass(frozen=True)
class _Plan:
    """One member's fits. Each gets the same seed, so it depends on neither other members nor workers."""

    member: Member
    data: Dataset  # its columns, in the rows that have them
    has_view: np.ndarray
    shortcut: str | None
    folds: Sequence[Fold]  # none with a shortcut
    refit: bool
    seed: int

    def jobs(self) -> list[Job]:
        """The fit that is kept, then one for each fold."""
        member, trainer = self.member, self.member.trainer
        if self.shortcut:
            works: list[Any] = [partial(member.fit_held_out, seed=self.seed)]
        elif not self.folds:
            works = []
        elif not self.refit:
            works = [partial(_fit_fold, member, self.folds[0], self.seed)]
        else:
            in_folds = replace(member, trainer=trainer.confined_to(self.data))
            works = [partial(member.fit, seed=self.seed)]
            works += [partial(_predict_fold, in_folds, fold, self.seed) for fold in self.folds]
        luggage = (trainer, self.data.features.take(np.arange(0))) if trainer.may_hold_gil else None
        # The kept fits go first, so that their models are mostly made here and need not travel.
        # Wide views go before narrow ones, so that no long fit is left running alone at the end.
        return [
            Job(work, self.data, luggage, priority=(position == 0, len(member.columns)))
            for position, work in enumerate(works)
        ]

    def assemble(self, results: list[Any]) -> CrossFit:
        """Put the jobs' results together. A row that several folds predict gets their mean."""
        held_out = np.full((len(self.has_view), self.data.n_outputs), np.nan)
        if not results:
            return CrossFit(None, held_out, TOO_FEW_ROWS)
        predictor, *by_fold = results if self.refit and not self.shortcut else results[0]
        totals, counts = np.zeros((len(self.data), self.data.n_outputs)), np.zeros((len(self.data), 1))
        tested: list[Any] = [slice(None)] if self.shortcut else [fold.test for fold in self.folds]
        for rows, predictions in zip(tested, by_fold, strict=True):
            totals[rows] += predictions
            counts[rows] += 1
        held_out[self.has_view] = totals / np.where(counts > 0, counts, np.nan)
        return CrossFit(predictor, held_out, self.shortcut)

    def content(self) -> tuple[Any, ...]:
        """All that the result depends on. The rows are copied, to be free of the other views' layout."""
        data = self.data.take(np.arange(len(self.data)))
        return self.member.trainer, data, self.has_view, self.shortcut, self.folds, self.refit, self.seed


def _fit_fold(member: Member, fold: Fold, seed: int, data: Dataset) -> tuple[Predictor, np.ndarray]:
    predictor = member.fit(data.take(fold.train), seed)
    return predictor, member.predict(predictor, data.features.take(fold.test), data.n_outputs)


def _predict_fold(member: Member, fold: Fold, seed: int, data: Dataset) -> np.ndarray:
    return _fit_fold(member, fold, seed, data)[1]


def _folds_within(folds: Sequence[Fold], has_view: np.ndarray) -> list[Fold]:
    """The folds among the rows that have a view, renumbered; those left empty are dropped."""
    number = np.cumsum(has_view) - 1
    narrowed = (Fold(*(number[rows[has_view[rows]]] for rows in fold)) for fold in folds)
    return [fold for fold in narrowed if len(fold.train) and len(fold.test)]


def _shortcut(member: Member, view: Dataset) -> str | None:
    units = view.inseparable
    if len(view) < 2 or view.has_one_class or (units is not None and np.ptp(units) == 0):
        return None
    return member.trainer.shortcut(view)


def cross_fit(
    members: Sequence[Member],
    data: Dataset,
    folds: Sequence[Fold],
    *,
    shortcuts: bool,
    refit: bool,
    seed: int,
    n_jobs: int | None,
    store: Store | None,
    progress: Progress,
) -> list[CrossFit]:
    """Run all the fits that are not in the store, as one pool of jobs."""
    views: dict[Any, Dataset] = {}
    plans = []
    for member, has_view in zip(members, rows_for_members(data.features, members), strict=True):
        if member.spans and has_view.sum() < min(FEWEST_ROWS_FOR_ALL_VIEWS, len(data)):
            has_view = np.zeros_like(has_view)
        if (key := (member.columns, member.spans)) not in views:
            view = data.select(member.columns)
            views[key] = view if has_view.all() else view.take(np.flatnonzero(has_view))
        shortcut = _shortcut(member, views[key]) if shortcuts else None
        own_folds = [] if shortcut else _folds_within(folds, has_view)
        plans.append(_Plan(member, views[key], has_view, shortcut, own_folds, refit, seed))

    keys = [key_of(plan.content()) if store else None for plan in plans]
    fits: list[Any] = [store and store.get(key) for key in keys]
    jobs = {position: plan.jobs() for position, plan in enumerate(plans) if fits[position] is None}
    results = iter(run_jobs([job for some in jobs.values() for job in some], n_jobs, progress))
    for position, some in jobs.items():
        fits[position] = plans[position].assemble([next(results) for _ in some])
        if store:
            store.put(keys[position], fits[position])
    return fits
