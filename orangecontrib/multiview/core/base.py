"""A trainer hides the library: it fits on a dataset and returns a predictor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from sklearn.utils import check_random_state

from ..persistence import Saved
from .data.dataset import Dataset, Features
from .exceptions import refuse_absent

LARGEST_FLOAT32 = float(np.finfo(np.float32).max)


class Predictor(Saved, ABC):
    """A fitted model, as the engine sees it."""

    @abstractmethod
    def predict(self, features: Features) -> np.ndarray:
        """Return shape (n_samples, n_outputs): a probability for each class, or one number."""

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        """Refuse new data that lacks the columns at these positions, unless they can be done without."""
        refuse_absent(absent, names)

    def forget_training(self) -> None:
        """Let go of training rows that predicting does not need."""

    @property
    def model(self) -> Any:
        """The fitted object, as its own library knows it."""
        return self


class Trainer(Saved, ABC):
    """Something that can be fitted, any number of times, without being changed."""

    name: str
    #: Trees compute in float32, and most other learners square their input.
    largest_value = LARGEST_FLOAT32
    #: Whether probabilities near zero can be trusted. Those from votes and counts cannot.
    calibrated = False
    #: False where the library draws from one random generator for the whole process.
    thread_safe = True
    #: False where threads already run side by side, so that worker processes would gain nothing.
    may_hold_gil = True
    #: False where `fit` can heed weights only by resampling the rows.
    takes_weights = True

    @abstractmethod
    def fit(self, data: Dataset, seed: int) -> Predictor:
        """Fit on all of `data`. The same seed gives the same predictor."""

    @property
    def class_weight(self) -> Any:
        """How the user told it to weigh the classes, as `adapters.class_weight.class_weight_of` gives it."""
        return None

    def across(self, views: tuple[tuple[int, ...], ...]) -> "Trainer":
        """This trainer for data that holds several views, at the given positions."""
        return self

    def worker_payload(self, data: Dataset) -> "tuple[Trainer, Features] | None":
        """What a worker process must load for its fits; None if threads serve them as well."""
        return (self, data.features.take(np.arange(0))) if self.may_hold_gil else None

    def leaves(self) -> Iterator["Trainer"]:
        """This trainer, or for a stack, those on its views."""
        yield self

    def confined_to(self, data: Dataset) -> "Trainer":
        """An equal but quicker trainer, for fits that will train on and predict only rows of `data`."""
        return self

    def shortcut(self, data: Dataset) -> str | None:
        """The name of a way to get held-out predictions from a single fit, if one is valid.

        `data` has the rows' targets, weights, groups and time, but no columns.
        """
        return None

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        """Fit once, and predict each row as if it had been held out. Needs a `shortcut`."""
        raise TypeError(f"{self.name} has no held-out predictions of its own.")


@dataclass(frozen=True)
class Constant(Predictor):
    """The same prediction for every row."""

    prediction: np.ndarray

    def predict(self, features: Features) -> np.ndarray:
        return np.tile(self.prediction, (len(features), 1))


#: What `TrainerWrapper.prepare` returns.
Prepared: TypeAlias = tuple[Dataset, np.ndarray, Callable[[Predictor], Predictor]]


def _forwarded(name: str) -> Any:
    return property(lambda wrapper: getattr(wrapper.trainer, name))


class TrainerWrapper(Trainer):
    """Changes the data on its way to another trainer, and forwards everything else to that trainer."""

    trainer: Trainer

    name, largest_value, calibrated = map(_forwarded, ("name", "largest_value", "calibrated"))
    thread_safe, may_hold_gil, takes_weights = map(
        _forwarded, ("thread_safe", "may_hold_gil", "takes_weights")
    )
    class_weight = _forwarded("class_weight")
    #: The positions of each view's columns, if the data holds several views.
    views: tuple[tuple[int, ...], ...] | None = None

    @abstractmethod
    def prepare(self, data: Dataset, seed: int) -> Prepared:
        """Return the inner trainer's data, its columns' sources, and a function that wraps its predictor.

        A column's source is the position in `data` of the column that it came from, or -1.
        """

    def across(self, views: tuple[tuple[int, ...], ...]) -> Trainer:
        wrapper = copy(self)
        wrapper.views = views
        return wrapper

    def shortcut(self, data: Dataset) -> str | None:
        return self.trainer.shortcut(data)

    def fit(self, data: Dataset, seed: int) -> Predictor:
        inner_data, sources, wrap = self.prepare(data, seed)
        return wrap(self._inner(sources).fit(inner_data, seed))

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        inner_data, sources, wrap = self.prepare(data, seed)
        predictor, held_out = self._inner(sources).fit_held_out(inner_data, seed)
        return wrap(predictor), held_out

    def _inner(self, sources: np.ndarray) -> Trainer:
        """The trainer, told where the views' columns went. Columns of no one source form a further view."""
        if self.views is None:
            return self.trainer
        moved = [tuple(np.flatnonzero(np.isin(sources, view)).tolist()) for view in (*self.views, (-1,))]
        return self.trainer.across(tuple(filter(None, moved)))


class PredictorWrapper(Predictor):
    """Changes the features on their way to another predictor, and forwards everything else to it."""

    predictor: Predictor

    def prepare(self, features: Features) -> Features:
        """Return the features that the inner predictor takes."""
        return features

    def predict(self, features: Features) -> np.ndarray:
        return self.predictor.predict(self.prepare(features))

    def sources(self, n_columns: int) -> Sequence[int]:
        """Return, for each of the inner predictor's columns, the position of the one that it came from."""
        return range(n_columns)

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        sources = self.sources(len(names))
        if inner := {position for position, source in enumerate(sources) if source in absent}:
            self.predictor.check_absent(inner, [names[source] for source in sources])

    def forget_training(self) -> None:
        self.predictor.forget_training()

    @property
    def model(self) -> Any:
        return self.predictor.model


def seed_from(random_state: Any) -> int:
    """The one seed of a fit, from a number, a RandomState or None."""
    generator = check_random_state(random_state)
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(generator.randint(np.iinfo(np.int32).max))
