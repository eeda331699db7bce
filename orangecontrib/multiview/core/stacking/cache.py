"""A member's results in the store. Its model is unpacked only when something predicts with it."""

import operator
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base import Predictor, PredictorWrapper
from .store import Key, Store


class CrossFit(NamedTuple):
    """What one member gave in one round."""

    predictor: Predictor | None
    predictions: np.ndarray  # held out in training rows; NaN where a row lacks the view or was not predicted
    method: str | None  # None where the member was fitted for each fold


class _Unopened(PredictorWrapper):
    """A stored predictor that is unpacked on first use, since that takes longer than fitting a combiner."""

    def __init__(self, unpack: Callable[[], Predictor]) -> None:
        self.unpack = unpack

    @cached_property
    def predictor(self) -> Predictor:  # type: ignore[override]
        return self.unpack()

    def __reduce_ex__(self, _protocol: Any) -> Any:
        # A saved model holds the predictor in this object's place, and nothing of the store.
        return operator.getitem, ([self.predictor], 0)


def keep(store: Store, key: Key | None, fits: list[CrossFit]) -> None:
    """Put a member's rounds in the store, each predictor as an entry of its own."""
    for number, fit in enumerate(fits):
        if fit.predictor is not None:
            store.put(_part(key, number), fit.predictor)
    store.put(key, [(fit.predictor is not None, fit.predictions, fit.method) for fit in fits])


def recall(store: Store, key: Key | None) -> list[CrossFit] | None:
    """What `keep` put there, if all of it still is."""
    if (unpack_rounds := store.get(key)) is None:
        return None
    fits = []
    for number, (has_predictor, predictions, method) in enumerate(unpack_rounds()):
        unpack = store.get(_part(key, number)) if has_predictor else None
        if has_predictor and unpack is None:
            return None
        fits.append(CrossFit(None if unpack is None else _Unopened(unpack), predictions, method))
    return fits


def _part(key: Key | None, number: int) -> Key | None:
    return key and key._replace(digest=f"{key.digest}-{number}")
