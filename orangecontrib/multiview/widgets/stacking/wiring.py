"""Which connected learner runs on which view. Free of Qt, and stored as plain literals.

Links change order and names repeat, so a learner is recognised by its name and its settings.
"""

from dataclasses import dataclass
from typing import Any

from Orange.base import Learner

from ...core.exceptions import numbered
from ...core.stacking.build import AUTO
from ...learners.base import EngineLearner

MOST_DISCONNECTED_REMEMBERED = 20


@dataclass
class _Link:
    learner: Learner
    record: dict[str, Any]  # name, signature, and the views on which the user switched it off


class Wiring:
    """Column 0 is Auto, and the connected learners follow. It changes `records` and `auto` in place."""

    def __init__(self, records: list[dict[str, Any]], auto: dict[str, bool]) -> None:
        self.records = records
        self.auto = auto  # the views on which the user switched Auto on or off
        self.links: list[_Link] = []

    @property
    def names(self) -> list[str]:
        """A distinct name for each column."""
        return numbered(["Auto", *(link.learner.name for link in self.links)])

    def insert(self, index: int, learner: Learner) -> None:
        """Connect a learner. One that was here before gets its views back; a new one runs on all."""
        free = [r for r in self.records if not any(r is link.record for link in self.links)]
        namesakes = [record for record in free if record["name"] == learner.name]
        namesakes.sort(key=lambda record: record["signature"] != _signature(learner))
        record = namesakes[0] if namesakes else {"off": []}
        if not namesakes:
            for old in free[:-MOST_DISCONNECTED_REMEMBERED]:
                self.records.remove(old)
            self.records.append(record)
        self.links.insert(index, _Link(learner, record))
        self.replace(index, learner)

    def replace(self, index: int, learner: Learner) -> None:
        """The same link brings a learner with another name or other settings."""
        self.links[index].learner = learner
        self.links[index].record.update(name=learner.name, signature=_signature(learner))

    def remove(self, index: int) -> None:
        """Disconnect a learner."""
        del self.links[index]

    def follow(self, old: dict[str, list[str]], new: dict[str, list[str]]) -> None:
        """Carry the ticks over to views that have the same columns under another name."""
        successors = {tuple(columns): view for view, columns in new.items() if view not in old}
        for view in old.keys() - new.keys():
            if successor := successors.get(tuple(old[view])):
                for record in self.records:
                    record["off"] = [
                        successor if name == view else name for name in record["off"] if name != successor
                    ]
                self.auto.pop(successor, None)
                if view in self.auto:
                    self.auto[successor] = self.auto.pop(view)

    def ticks(self, view: str | None) -> list[bool]:
        """What runs on a view. Unless the user said otherwise, Auto runs where nothing else does."""
        connected = [view not in link.record["off"] for link in self.links]
        return [self.auto.get(view or "", not any(connected)), *connected]

    def set_tick(self, view: str, column: int, on: bool) -> None:
        """Switch a learner on or off for a view."""
        if column > 0:
            record = self.links[column - 1].record
            record["off"] = [name for name in record["off"] if name != view] + ([] if on else [view])
        elif on == any(self.ticks(view)[1:]):
            self.auto[view] = on
        else:
            self.auto.pop(view, None)

    def learners(self, views: list[str]) -> dict[str | None, list[Any]]:
        """The `learners` of a stack. The key None serves the views of other data."""
        choices = [AUTO, *(link.learner for link in self.links)]
        return {
            view: [learner for learner, on in zip(choices, self.ticks(view), strict=True) if on]
            for view in (*views, None)
        }


def _signature(learner: Learner) -> str:
    attributes = vars(learner)
    settings = {
        **attributes.get("kwargs", {}),
        **attributes.get("_params", {}),
        **(learner.params if isinstance(learner, EngineLearner) else attributes.get("params", {})),
    }
    settings.pop("known_subjects", None)  # it does not change what is learnt
    plain = {key: value for key, value in settings.items() if isinstance(value, str | int | float | tuple)}
    return f"{type(learner).__name__}{sorted(plain.items())}"
