"""What the engine asks of any kind of target. Predictions have the shape (n_samples, n_outputs)."""

from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple, Self, TypeVar

import numpy as np

from ...persistence import Saved

T = TypeVar("T")


class Score(NamedTuple):
    """What an evaluation needs to know of a score."""

    name: str  # its column's
    phrase: str  # as a sentence says it
    possible: tuple[float, float] = (0, 1)  # at least the better end is finite
    higher_is_better: bool = True
    ranks: bool = False  # whether it compares rows with each other
    listed: bool = True  # whether the table of scores has it


class Folding(NamedTuple):
    """Which model predicted each row. A score that ranks rows must not take models' offsets for skill."""

    codes: np.ndarray
    even: bool  # whether all folds have the same share of each stratum, to within a row
    #: Whether the cases are so few that each one changes the other folds' models noticeably.
    few: bool = False


class Target(Saved, ABC):
    """A kind of target. The rows' values, `y`, are kept in the dataset."""

    kind: ClassVar[str]  # its keyword in `choose`
    loss_name: ClassVar[str]  # as a sentence says it
    headings: ClassVar[tuple[str, str]]  # of the mean loss and of `score` in a table
    all_scores: ClassVar[tuple[Score, ...]]  # what `scores` returns
    deciding_score: ClassVar[str]  # the name of the one that verdicts rest on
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
    def scores(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        """Return the values of `all_scores`, with NaN for one that these rows do not define."""

    def chance_scores(self, priors: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        """Return what guessing scores, given the prior that each row would be guessed from."""
        return self.scores(priors, y, folding)

    def unearned(
        self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None
    ) -> dict[str, float]:
        """Return what these predictions would score by luck, in scores where that depends on the model."""
        return {}

    def cases(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        """Return how many of these independent rows each score rests on. It bounds the score's precision."""
        return [len(y)] * len(self.all_scores)

    def cost_of_mistake(self, predictions: np.ndarray) -> float:
        """Return what a wrong answer would add to the deciding score, if that depends on how sure it was."""
        return 0.0

    def for_scoring(self, y: np.ndarray) -> "Target":
        """Return the target by which an evaluation's combiners predict, and score the tested rows' `y`."""
        return self

    def focused_on(self, label: object, y: np.ndarray) -> Self:
        """Return a target whose scores are those of one class, or with None, the usual ones for `y`."""
        if label is not None:
            raise ValueError(f"A target class was given, but the target holds {self.kind}.")
        return self

    def allowing_for(self, predictions: np.ndarray, trained_on: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Return predictions that do not rule out values of `y` only because `trained_on` lacks them."""
        return predictions

    def shifted(self, predictions: np.ndarray, prior: np.ndarray, new_prior: np.ndarray) -> np.ndarray:
        """Return what the same evidence would predict from `new_prior`. Each row has its own `prior`."""
        return predictions - prior + new_prior

    def residuals(self, y: np.ndarray) -> np.ndarray:
        """Return how each row differs from the prior, in columns. The test against chance permutes these."""
        return self.perfect(y) - self.prior(y, np.ones(len(y)))

    def expected_residuals(self, predictions: np.ndarray) -> np.ndarray:
        """Return columns that rise with those of `residuals` if the predictions are good."""
        return predictions

    def describe(self, y: np.ndarray) -> str:
        """Return a few words on the values, for a paper."""
        return self.kind

    def describe_scores(self) -> str:
        """Return whole sentences on what the scores' names leave open, if anything."""
        return ""
