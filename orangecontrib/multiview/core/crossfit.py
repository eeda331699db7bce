"""Cross-fitting: every member's held-out predictions, and its fit on all rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from .dataset import Dataset
from .folds import Fold
from .members import Member
from .store import Store, key_of
from .trainer import Predictor
from .workers import Job, Progress, run_jobs


@dataclass(frozen=True)
class CrossFit:
    """What cross-fitting one member gave."""

    predictor: Predictor
    held_out: np.ndarray  # NaN in the rows that no fold predicted
    shortcut: str | None  # None where the member was refitted for each fold


@dataclass(frozen=True)
class _Plan:
    """One member's fits. Each gets the same seed, so it depends on neither other members nor workers."""

    member: Member
    data: Dataset
    shortcut: str | None
    folds: Sequence[Fold]  # none with a shortcut
    seed: int

    def jobs(self) -> list[Job]:
        """The fit on all rows, then one for each fold."""
        member, trainer = self.member, self.member.trainer
        works: list[Any] = [partial(member.fit_held_out if self.shortcut else member.fit, seed=self.seed)]
        if self.folds:
            in_folds = replace(member, trainer=trainer.confined_to(self.data))
            works += [partial(_predict_fold, in_folds, fold, self.seed) for fold in self.folds]
        luggage = (trainer, self.data.features.take(np.arange(0))) if trainer.may_hold_gil else None
        # Fits on all rows go first, so that their models are mostly made here and need not travel.
        # Wide views go before narrow ones, so that no long fit is left running alone at the end.
        return [
            Job(work, self.data, luggage, priority=(position == 0, len(member.columns)))
            for position, work in enumerate(works)
        ]

    def assemble(self, results: list[Any]) -> CrossFit:
        """Put the jobs' results together. A row that several folds predict gets their mean."""
        if self.shortcut:
            predictor, held_out = results[0]
            return CrossFit(predictor, held_out, self.shortcut)
        totals, counts = np.zeros((len(self.data), self.data.n_outputs)), np.zeros((len(self.data), 1))
        for fold, predictions in zip(self.folds, results[1:], strict=True):
            totals[fold.test] += predictions
            counts[fold.test] += 1
        return CrossFit(results[0], totals / np.where(counts > 0, counts, np.nan), None)

    def content(self) -> tuple[Any, ...]:
        """All that the result depends on. The rows are copied, to be free of the other views' layout."""
        return (
            self.member.trainer,
            self.data.take(np.arange(len(self.data))),
            self.shortcut,
            self.folds,
            self.seed,
        )


def _predict_fold(member: Member, fold: Fold, seed: int, data: Dataset) -> np.ndarray:
    predictor = member.fit(data.take(fold.train), seed)
    return member.predict(predictor, data.features.take(fold.test), data.n_outputs)


def cross_fit(
    members: Sequence[Member],
    data: Dataset,
    folds: Sequence[Fold],
    *,
    shortcuts: bool,
    seed: int,
    n_jobs: int | None,
    store: Store | None,
    progress: Progress,
) -> list[CrossFit]:
    """Run all the fits that are not in the store, as one pool of jobs."""
    views = {columns: data.select(columns) for columns in {member.columns for member in members}}
    plans = []
    for member in members:
        view = views[member.columns]
        shortcut = member.trainer.shortcut(view) if shortcuts and not view.has_one_class else None
        plans.append(_Plan(member, view, shortcut, [] if shortcut else folds, seed))

    keys = [key_of(plan.content()) if store else None for plan in plans]
    fits: list[Any] = [store and store.get(key) for key in keys]
    jobs = {position: plan.jobs() for position, plan in enumerate(plans) if fits[position] is None}
    results = iter(run_jobs([job for some in jobs.values() for job in some], n_jobs, progress))
    for position, some in jobs.items():
        fits[position] = plans[position].assemble([next(results) for _ in some])
        if store:
            store.put(keys[position], fits[position])
    return fits
