"""Folds are only row numbers: which rows train, and which rows that fit predicts."""

import warnings
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from .dataset import Dataset


class Fold(NamedTuple):
    """Row numbers to train on, and row numbers to predict."""

    train: np.ndarray
    test: np.ndarray


def make_folds(data: Dataset, blending: Any, k: int, seed: int) -> list[Fold]:
    """The folds that `blending` asks for. None of them splits a group."""
    if not isinstance(k, Integral) or k < 2:
        raise ValueError(f"k must be a whole number of 2 or more, not {k!r}.")
    if hasattr(blending, "split") and not isinstance(blending, str):
        return _from_splitter(blending, data)
    if blending not in ("auto", "kfold"):
        raise ValueError(f"blending must be 'auto', 'kfold' or a scikit-learn splitter, not {blending!r}.")
    if data.groups is None and data.time is not None:
        return _in_time_order(data.time, k)
    fold_of_row = assign_folds(data, data.inseparable, k, seed)
    return [_holding_out(fold_of_row == fold) for fold in np.unique(fold_of_row)]


def describe_folds(data: Dataset, blending: Any, folds: list[Fold]) -> str:
    """How the rows were split, in a few words."""
    if not isinstance(blending, str):
        return type(blending).__name__
    if data.groups is not None:
        return f"{len(folds)} folds by group"
    return f"{len(folds)} folds" if data.time is None else f"{len(folds)} folds in time order"


def assign_folds(data: Dataset, groups: np.ndarray | None, k: int, seed: int) -> np.ndarray:
    """Each row's fold, with classes spread evenly and groups whole. `k` shrinks to what the data allows."""
    if groups is not None:
        return _deal_groups(data, groups, k, seed)
    k = min(k, len(data))
    if data.classes is not None and np.bincount(data.y).max() < k:
        return _deal_groups(data, np.arange(len(data)), k, seed)  # StratifiedKFold refuses this
    splitter = (KFold if data.classes is None else StratifiedKFold)(k, shuffle=True, random_state=seed)
    fold_of_row = np.empty(len(data), dtype=np.intp)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        for fold, (_, test) in enumerate(splitter.split(data.y, data.y)):
            fold_of_row[test] = fold
    return fold_of_row


def _deal_groups(data: Dataset, groups: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Deal the groups out like cards, sorted by their main class and their size.

    StratifiedGroupKFold can leave a fold empty, and takes minutes when most groups are single rows.
    """
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(sizes) < 2:
        raise ValueError("All rows are in one group; holding out whole groups needs two or more.")
    main_class = np.zeros(len(sizes), dtype=np.intp)
    if data.classes is not None:
        # Classes rank by first appearance, so that the order of the labels changes nothing.
        _, firsts, classes = np.unique(data.y, return_index=True, return_inverse=True)
        pairs, counts = np.unique(groups * len(data) + firsts[classes], return_counts=True)
        pairs = pairs[np.argsort(counts, kind="stable")]
        main_class[pairs // len(data)] = pairs % len(data)
    first_rows = np.unique(groups, return_index=True)[1]
    luck = np.random.default_rng(seed).random(len(data))[first_rows]
    fold_of_group = np.empty(len(sizes), dtype=np.intp)
    fold_of_group[np.lexsort((luck, -sizes, main_class))] = np.arange(len(sizes)) % k
    return fold_of_group[groups]


def _holding_out(held_out: np.ndarray) -> Fold:
    return Fold(np.flatnonzero(~held_out), np.flatnonzero(held_out))


def _in_time_order(time: np.ndarray, k: int) -> list[Fold]:
    """Each of k stretches of time is predicted from all that came strictly before it."""
    moments = np.sort(time)
    starts = np.unique(moments[np.arange(1, k + 1) * len(time) // (k + 1)])
    starts = starts[starts > moments[0]]
    if not len(starts):
        starts = moments[moments > moments[0]][:1]
    if not len(starts):
        raise ValueError("All rows have the same time, so none can be predicted from earlier ones.")
    stretch = np.searchsorted(starts, time, side="right")
    return [
        Fold(np.flatnonzero(stretch < later), np.flatnonzero(stretch == later))
        for later in range(1, len(starts) + 1)
    ]


def _from_splitter(splitter: Any, data: Dataset) -> list[Fold]:
    groups = data.groups
    splits = splitter.split(data.features.numbers, data.y, groups)
    folds = [Fold(np.asarray(train), np.asarray(test)) for train, test in splits]
    name = type(splitter).__name__
    if not folds or not all(len(train) and len(test) for train, test in folds):
        raise ValueError(f"{name} gave no folds, or an empty one.")
    for train, test in folds:
        if np.isin(test, train).any():
            raise ValueError(f"{name} trains on rows that it holds out.")
        if groups is not None and np.isin(groups[test], groups[train]).any():
            raise ValueError(f"{name} puts a group on both sides of a split. Use GroupKFold, or 'auto'.")
        if groups is None and data.time is not None and data.time[train].max() >= data.time[test].min():
            raise ValueError(f"{name} trains on rows that are not earlier than those it predicts.")
    return folds
