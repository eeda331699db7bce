"""What the engine asks of any kind of target. Predictions have the shape (n_samples, n_outputs)."""

from abc import ABC, abstractmethod
from typing import ClassVar, TypeVar

import numpy as np

from ...persistence import Saved

T = TypeVar("T")


class Target(Saved, ABC):
    """A kind of target. The rows' values, `y`, are kept in the dataset."""

    kind: ClassVar[str]  # its keyword in `choose`
    loss_name: ClassVar[str]  # as a sentence says it
    headings: ClassVar[tuple[str, str]]  # of the mean loss and of `score` in a table
    score_names: ClassVar[tuple[str, ...]]  # of `scores`
    #: The class labels. There are none unless the target is categorical.
    labels: np.ndarray = np.empty(0, dtype=object)

    def choose(self, **by_kind: T) -> T:
        """Return the argument named after this kind, so that no method takes a new kind for another."""
        if self.kind not in by_kind:
            raise ValueError(
                f"This method predicts {' or '.join(by_kind)}, but the target holds {self.kind}."
            )
        return by_kind[self.kind]

    @property
    def n_outputs(self) -> int:
        """The width of a prediction: a probability for each class, or one number."""
        return len(self.labels) or 1

    def checked(self, y: np.ndarray) -> np.ndarray:
        """Return known values in the form that a dataset holds, or refuse values that cannot be learnt."""
        return y

    def strata(self, y: np.ndarray) -> np.ndarray | None:
        """Return codes that folds should spread evenly, or None if there are none."""
        return None

    def votes(self, predictions: np.ndarray) -> np.ndarray:
        """Return the predictions without their uncertainty."""
        return predictions

    @abstractmethod
    def perfect(self, y: np.ndarray) -> np.ndarray:
        """Return the predictions that would have no loss."""

    @abstractmethod
    def prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return the best prediction that uses no features. The weights have a mean of one."""

    @abstractmethod
    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's loss, by which combiners and models are compared."""

    def errors(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return each row's error. Unlike the loss, it ignores how sure a prediction is."""
        return self.losses(predictions, y)

    @abstractmethod
    def score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        """Return the one score that summaries show. Higher is better."""

    @abstractmethod
    def scores(self, predictions: np.ndarray, y: np.ndarray) -> list[float]:
        """Return the scores in `score_names`, as Orange's Test and Score defines them."""
