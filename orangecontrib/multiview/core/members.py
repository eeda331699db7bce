"""A member is one learner on one view. Whatever goes wrong with it is reported under both names."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

import numpy as np

from ..persistence import Saved
from .base import Constant, Predictor, Trainer
from .data.dataset import Dataset, Features
from .data.validation import check_magnitude
from .exceptions import LearnerError
from .parallel import as_a_job

_shared_generator_lock = threading.RLock()


@dataclass(frozen=True)
class Member(Saved):
    """A trainer, and the columns that it sees."""

    view: str | None  # None for the meta-learner
    columns: tuple[int, ...]
    trainer: Trainer
    label: str = ""  # unique within a stack: the view's name, with the learner's if the view has several
    spans: tuple[tuple[int, ...], ...] = ()  # for the member on all views: each view's columns

    @property
    def place(self) -> str:
        """The member's place in the stack, in the words of an error message."""
        return "as the meta-learner" if self.view is None else f"on view '{self.view}'"

    def fit(self, data: Dataset, seed: int) -> Predictor:
        """Fit on data that has only this member's columns."""
        if data.has_one_class:
            return Constant(data.prior)  # a fold can lose a rare class, and most learners need two
        with self._blamed(), nullcontext() if self.trainer.thread_safe else _one_at_a_time():
            return self.trainer.fit(data, seed)

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        """Fit once, and get held-out predictions through the trainer's shortcut."""
        with self._blamed():
            predictor, held_out = self.trainer.fit_held_out(data, seed)
            return predictor, _checked(held_out, len(data), data.n_outputs)

    def predict(self, predictor: Predictor, features: Features, n_outputs: int) -> np.ndarray:
        """Predict from features that are only this member's columns."""
        with self._blamed():
            return _checked(predictor.predict(features), len(features), n_outputs)

    @contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except MemoryError:
            raise
        except Exception as error:
            cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
            raise LearnerError(f"{self.trainer.name} failed {self.place}: {cause}") from error


@contextmanager
def _one_at_a_time() -> Iterator[None]:
    """Hold the generator's lock. The learner's own jobs stay on this thread, or they would deadlock."""
    with _shared_generator_lock, as_a_job():
        yield


def positions_by_view(members: Sequence[Member]) -> dict[str, list[int]]:
    """The positions of each view's members."""
    positions: dict[str, list[int]] = {}
    for position, member in enumerate(members):
        positions.setdefault(str(member.view), []).append(position)
    return positions


def check_values(features: Features, members: Sequence[Member], pass_through: Sequence[int]) -> None:
    """Refuse numbers that a learner cannot take, naming their column."""
    limits: dict[float, set[int]] = {Trainer.largest_value: set(pass_through)}
    for member in members:
        limits.setdefault(member.trainer.largest_value, set()).update(member.columns)
    for limit, columns in limits.items():
        if columns:
            check_magnitude(
                features if len(columns) == len(features.names) else features.select(sorted(columns)), limit
            )


def _checked(predictions: np.ndarray, n_rows: int, n_outputs: int) -> np.ndarray:
    if predictions.shape != (n_rows, n_outputs):
        raise ValueError(f"its predictions have the shape {predictions.shape}, not {(n_rows, n_outputs)}.")
    if not np.isfinite(predictions).all():
        raise ValueError("it predicted NaN or infinity.")
    return predictions
