"""Cross-fitting: every member's held-out predictions, and its fit on all rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .dataset import Dataset
from .folds import Fold
from .members import Member
from .trainer import Predictor
from .workers import Progress, run_jobs


@dataclass(frozen=True)
class CrossFit:
    """What cross-fitting one member gave."""

    predictor: Predictor
    held_out: np.ndarray  # NaN in the rows that no fold predicted
    shortcut: str | None  # None where the member was refitted for each fold


@dataclass(frozen=True)
class _Fit:
    """One fit: on a fold, which yields predictions, or on all rows, which yields a predictor."""

    member: Member
    data: Dataset
    seed: int
    fold: Fold | None = None
    shortcut: str | None = None

    def __call__(self) -> tuple[Predictor | None, np.ndarray | None]:
        if self.shortcut:
            return self.member.fit_held_out(self.data, self.seed)
        if self.fold is None:
            return self.member.fit(self.data, self.seed), None
        predictor = self.member.fit(self.data.take(self.fold.train), self.seed)
        return None, self.member.predict(
            predictor, self.data.features.take(self.fold.test), self.data.n_outputs
        )

    def luggage(self) -> tuple[Any, Any] | None:
        trainer = self.member.trainer
        return (trainer, self.data.features.take(np.arange(0))) if trainer.may_hold_gil else None


def cross_fit(
    members: Sequence[Member],
    data: Dataset,
    folds: Sequence[Fold],
    *,
    shortcuts: bool,
    seed: int,
    n_jobs: int | None,
    progress: Progress,
) -> list[CrossFit]:
    """Run all members' fits as one pool of jobs.

    Every fit gets the same seed, so a result depends on neither the other members nor the workers.
    """
    views = {columns: data.select(columns) for columns in {member.columns for member in members}}
    fits: list[tuple[int, _Fit]] = []
    for position, member in enumerate(members):
        view = views[member.columns]
        shortcut = member.trainer.shortcut(view) if shortcuts and not view.has_one_class else None
        fits.append((position, _Fit(member, view, seed, shortcut=shortcut)))
        fits += [(position, _Fit(member, view, seed, fold)) for fold in ([] if shortcut else folds)]
    # Fits on all rows go first, so that their models are mostly made here and need not travel.
    # Wide views go before narrow ones, so that no long fit is left running alone at the end.
    fits.sort(key=lambda item: (item[1].fold is not None, -len(item[1].member.columns)))
    results = run_jobs([fit for _, fit in fits], n_jobs, progress)

    final: dict[int, tuple[Predictor, str | None]] = {}
    totals = np.zeros((len(members), len(data), data.n_outputs))
    counts = np.zeros((len(members), len(data), 1))
    for (position, fit), (predictor, predictions) in zip(fits, results, strict=True):
        if predictor is not None:
            final[position] = predictor, fit.shortcut
        if predictions is not None:
            rows = slice(None) if fit.fold is None else fit.fold.test
            totals[position, rows] += predictions
            counts[position, rows] += 1
    totals /= np.where(counts > 0, counts, np.nan)
    return [CrossFit(final[i][0], totals[i], final[i][1]) for i in range(len(members))]
