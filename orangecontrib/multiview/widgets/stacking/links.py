"""What a widget's outputs are linked to. Outside a canvas, they are linked to nothing."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from orangecanvas.scheme.signalmanager import SignalManager


class OutgoingLinks:
    """Calls `changed`, a method of the `widget`, whenever the workflow gains or loses a link."""

    def __init__(self, widget: Any, changed: Callable[[], None]) -> None:
        manager = widget.signalManager
        self.widget = widget
        self.workflow: Any = manager.workflow() if isinstance(manager, SignalManager) else None
        if self.workflow is not None:
            self.workflow.link_added.connect(changed)
            self.workflow.link_removed.connect(changed)

    def _links(self) -> list[Any]:
        with suppress(KeyError):  # a widget has no node while it is being made or deleted
            if self.workflow is not None and (node := self.workflow.node_for_widget(self.widget)):
                return self.workflow.find_links(source_node=node)
        return []

    @property
    def outputs(self) -> set[str]:
        """The names of the outputs that have a link."""
        return {link.source_channel.name for link in self._links()}

    def reach(self, output: str, widget_name: str) -> bool:
        """Return whether an output leads to a widget of this name, directly or through others."""
        sinks = [link.sink_node for link in self._links() if link.source_channel.name == output]
        further = [node for sink in sinks for node in self.workflow.downstream_nodes(sink)]
        return any(node.description.name == widget_name for node in sinks + further)
