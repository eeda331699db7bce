"""Each function changes the saved attributes of one class, in place, from one format to the next.

They import what they need when they run, because the classes in turn import `persistence`.
"""

from dataclasses import replace
from typing import Any

State = dict[str, Any]


def classes_to_target(state: State) -> None:
    """A dataset held its class labels, or None for a numeric target."""
    from ..core.targets import Classes, Numbers

    labels = state.pop("classes")
    state["target"] = Numbers() if labels is None else Classes(labels)


def times_to_ranks(state: State) -> None:
    """A stack held the values of the time column, although it needs only their order."""
    state["data"] = replace(state["data"], time=state["data"].anonymous().time)


def forest_to_arrays(state: State) -> None:
    """Auto held scikit-learn's trees."""
    from ..core.adapters.tree_sum import TreeSum

    state["trees"] = TreeSum.of(state["trees"])


def boosting_to_arrays(state: State) -> None:
    """Auto held scikit-learn's gradient boosting estimators."""
    from ..core.auto.format_1 import BoostedTrees

    state["classification"] = hasattr(state["models"][0], "classes_")
    state["models"] = [BoostedTrees.of(model) for model in state["models"]]


def labels_to_list(state: State) -> None:
    """An estimator held its column labels and categories as pandas indices."""
    if state.get("frame_labels") is not None:
        state["frame_labels"] = list(state["frame_labels"])
    state["categories"] = {name: list(labels) for name, labels in state["categories"].items()}


def tame_to_compress(state: State) -> None:
    """An attribute of Auto's scaling had another name."""
    state["compress"] = state.pop("tame")


def speaker_to_base_learner(state: State) -> None:
    """An attribute of a chunk's item had another name."""
    state["base_learner"] = state.pop("speaker")
