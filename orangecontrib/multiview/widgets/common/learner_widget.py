"""The base of the widgets that send a learner."""

from collections.abc import Callable

from Orange.widgets import gui
from Orange.widgets.settings import Setting

from .base import ComputingWidget


class LearnerWidget(ComputingWidget, openclass=True):  # type: ignore[call-arg]
    """As in Orange, the learner takes its node's title unless the user types a name. It needs a `commit`."""

    learner_name = Setting("", schema_only=True)
    auto_apply = Setting(True)
    _node_title = ""

    def add_name_box(self, changed: Callable[[], None]) -> None:
        """The first of the controls."""
        self.name_edit = gui.lineEdit(self.controlArea, self, "learner_name", box="Name", callback=changed)

    @property
    def usual_name(self) -> str:
        """The learner's name while the node has not been renamed."""
        return self.name

    def current_name(self) -> str:
        """The name for the learner. The box shows it while it is empty."""
        self.name_edit.setPlaceholderText(self._node_title or self.usual_name)
        return self.learner_name or self.name_edit.placeholderText()

    def setCaption(self, caption: str) -> None:
        super().setCaption(caption)
        title = "" if caption == self.name else caption
        if hasattr(self, "name_edit") and title != self._node_title:
            self._node_title = title
            if self.current_name() != self.learner_name:
                self.commit.now()
