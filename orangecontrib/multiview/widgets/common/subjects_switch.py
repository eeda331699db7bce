"""The switch that lets Test and Score score a widget's learner on subjects that it was trained on."""

from collections.abc import Callable
from copy import copy
from typing import Any, TypeVar

from Orange.widgets import gui

from ...learners.base import EngineLearner
from ...learners.data.known_subjects import SWITCH

L = TypeVar("L", bound=EngineLearner)


class SubjectsSwitch:
    """Edits the `owner`'s setting `allow_known_subjects`."""

    def __init__(self, owner: Any, changed: Callable[[], None]) -> None:
        self.owner = owner
        tooltip = (
            "Test and Score stops with an error if its folds test a subject that was also in training.\n"
            "Tick this only if the model will be used on the same subjects that it was trained on."
        )
        gui.checkBox(
            owner.controlArea, owner, "allow_known_subjects", SWITCH, callback=changed, tooltip=tooltip
        )

    @property
    def choice(self) -> str:
        """The learner's `known_subjects`."""
        return "allow" if self.owner.allow_known_subjects else "error"

    @property
    def report_item(self) -> tuple[str, Any]:
        """A line for the report, while the switch is on."""
        return "Scoring on known subjects", self.owner.allow_known_subjects and "Allowed"


def for_model_output(learner: L) -> L:
    """Return the learner for the widget's own model, which is there to predict and so refuses no subject."""
    lenient = copy(learner)
    if lenient.known_subjects == "error":
        lenient.known_subjects = "warn"
    return lenient
