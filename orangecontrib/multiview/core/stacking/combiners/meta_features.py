"""The columns that a meta-learner is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ....persistence import Saved, saved_tuple
from ...data.matrices import one_hot
from ...members import Member

KINDS = ("probabilities", "labels", "paper")


@saved_tuple
class Opinion(NamedTuple):
    """What a meta-feature means: how firmly a member names a class."""

    base_learner: str  # the member's label
    view: str
    label: str  # the class


@dataclass(frozen=True)
class MetaFeatures(Saved):
    """One of `KINDS`. In regression each kind is simply the members' predictions."""

    kind: str = "probabilities"

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"meta_features must be one of {KINDS}, not {self.kind!r}.")

    def names(self, labels: Sequence[str], classes: np.ndarray) -> list[str]:
        """The columns' names, given the members' labels."""
        if not len(classes):
            return [f"{label}: prediction" for label in labels]
        if self.kind == "probabilities":
            return [f"{label}: P({name})" for label in labels for name in classes]
        if self.kind == "labels":
            return [f"{label}: says {name}" for label in labels for name in classes]
        votes = [f"{label}: says {name}" for label in labels for name in classes[1:]]
        return [f"mean P({name})" for name in classes] + votes

    def opinions(self, members: Sequence[Member], classes: np.ndarray) -> dict[int, Opinion]:
        """By position, the columns that are one member's word on one class."""
        first, named = (len(classes), classes[1:]) if self.kind == "paper" else (0, classes)
        predicted = (
            Opinion(member.label, str(member.view), str(name)) for member in members for name in named
        )
        return dict(enumerate(predicted, start=first))

    def values(self, predictions: np.ndarray) -> np.ndarray:
        """The columns, from predictions of shape (n_members, n_samples, n_outputs). NaN stays NaN."""
        n_outputs = predictions.shape[2]
        if self.kind == "probabilities" or n_outputs == 1:
            return np.hstack(list(predictions))
        votes = [one_hot(block.argmax(axis=1), n_outputs) + 0 * block for block in predictions]
        if self.kind == "labels":
            return np.hstack(votes)
        # The paper's package leaves out each view's first class, which the others imply.
        return np.hstack([predictions.mean(axis=0), *(block[:, 1:] for block in votes)])
