"""From the `blending` parameter to folds."""

from itertools import islice
from typing import Any

import numpy as np

from ..data.dataset import Dataset
from ..limits import MOST_FOLDS, check_count
from .kfold import Fold, Holdout, Repeated
from .rule import before_gap, split_time
from .time import TimeSeries


def check_blending(data: Dataset, blending: Any, k: int) -> None:
    """Refuse parameters that describe no split, or too many folds."""
    check_count("k", k, 2)
    is_ours = isinstance(blending, Repeated | Holdout | TimeSeries)
    if not (
        blending in ("auto", "kfold") if isinstance(blending, str) else is_ours or hasattr(blending, "split")
    ):
        raise ValueError(
            "blending must be 'auto', 'kfold', Repeated, Holdout, TimeSeries or a scikit-learn splitter, "
            f"not {blending!r}."
        )
    if isinstance(strategy := _strategy(data, blending), Repeated):
        strategy.check(data, k)


def make_folds(data: Dataset, blending: Any, k: int, seed: int) -> list[Fold]:
    """The folds that `blending` asks for."""
    check_blending(data, blending, k)
    if len(data) < 2:
        raise ValueError("Holding rows out needs two or more rows, but the data has fewer.")
    strategy = _strategy(data, blending)
    if isinstance(strategy, Repeated | Holdout | TimeSeries):
        return with_gap(data, strategy.folds(data, k, seed))
    return with_gap(data, _from_splitter(strategy, data))


def with_gap(data: Dataset, folds: list[Fold]) -> list[Fold]:
    """Return the folds without training rows that overlap test rows, and without those left with none."""
    if not data.overlap:
        return folds
    trimmed = [Fold(before_gap(data, train, test), test) for train, test in folds]
    if not (kept := [fold for fold in trimmed if len(fold.train)]):
        raise ValueError(
            "The windows overlap the tested ones so much that none are left to train on. "
            "Use shorter windows in Signal Windows."
        )
    return kept


def describe_folds(data: Dataset, blending: Any, folds: list[Fold]) -> str:
    """How the rows were split, in a few words."""
    strategy = _strategy(data, blending)
    by_group = "" if data.groups is None else " by subject"
    if isinstance(strategy, TimeSeries):
        return f"{len(folds)} folds in time order{', with a gap' if data.overlap else ''}"
    if isinstance(strategy, Holdout):
        return f"holdout of {len(folds[0].test)} rows{by_group}"
    if isinstance(strategy, Repeated):
        times = "" if strategy.times == 1 else f", {strategy.times} times"
        return f"{len(folds) // strategy.times} folds{by_group}{times}"
    return type(strategy).__name__


def _strategy(data: Dataset, blending: Any) -> Any:
    if not isinstance(blending, Repeated | str):
        return blending
    if split_time(data) is not None:
        return TimeSeries()  # random folds would train on the future
    return blending if isinstance(blending, Repeated) else Repeated(1)


def _from_splitter(splitter: Any, data: Dataset) -> list[Fold]:
    groups, time = data.groups, split_time(data)
    # A splitter knows only the order of the rows, so that is made the order of time.
    order = np.arange(len(data)) if time is None else np.argsort(time, kind="stable")
    y = data.y if (strata := data.target.strata(data.y)) is None else strata
    splits = splitter.split(data.features.numbers[order], y[order], groups)
    folds = [Fold(order[train], order[test]) for train, test in islice(splits, MOST_FOLDS + 1)]
    name = type(splitter).__name__
    if len(folds) > MOST_FOLDS:
        raise ValueError(f"{name} gives more folds than the limit of {MOST_FOLDS:,}.")
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise ValueError(f"{name} gave no folds, or an empty one.")
    for train, test in folds:
        if np.isin(test, train).any():
            raise ValueError(f"{name} trains on rows that it holds out.")
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise ValueError(
                f"{name} puts a subject on both sides of a split. In a script, use GroupKFold or 'auto'."
            )
        if time is not None and time[train].max() >= time[test].min():
            raise ValueError(
                f"{name} trains on rows that are not earlier than those it predicts. "
                "In a script, use TimeSeries."
            )
    return folds
