"""View Splitter's work, free of Qt: the proposal, the user's edits of it, and the marked table."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from Orange.data import Table

from ..core.naming import Proposal
from ..core.workers import Progress
from ..learners import roles
from ..learners.assignment import candidates, detect_views, reserved_columns, with_marks
from ..learners.cells import is_misread
from ..learners.marks import Marks, marks_of, rows_lacking, views_by_column


@dataclass
class Edits:
    """The user's changes to the proposal. As differences, they also fit a file with more columns."""

    renamed: dict[str, str] = field(default_factory=dict)  # a proposed view's new name; "" deletes it
    moved: dict[str, list[str]] = field(default_factory=dict)  # a column's views

    def apply(self, proposal: Proposal, columns: Iterable[str]) -> Proposal:
        """The edited views."""
        proposed = views_by_column(proposal)
        views: Proposal = {}
        for column in columns:
            names = self.moved.get(column, [self.renamed.get(v, v) for v in proposed.get(column, [])])
            for view in dict.fromkeys(filter(None, names)):
                views.setdefault(view, []).append(column)
        return views

    def rename(self, proposal: Proposal, old: str, new: str) -> None:
        """Rename a view. An existing name merges the two, and "" deletes it."""
        self.renamed.update({view: new for view in proposal if self.renamed.get(view, view) == old})
        for views in self.moved.values():
            views[:] = [new if view == old else view for view in views if new or view != old]


@dataclass(frozen=True)
class Split:
    """All that the widget shows and sends."""

    roles: dict[str, Any]  # target, as_classes, group and time, as they apply to this data
    columns: list[str]
    proposal: Proposal
    target_is_numeric: bool
    table: Table | None = None
    lacking: dict[str, int] = field(default_factory=dict)
    error: str | None = None  # a fault that the user can mend here, so the rest is still shown


def split(data: Table, chosen: dict[str, Any], edits: Edits, progress: Progress) -> Split:
    """Apply the user's choices, and guess where there are none or they name no column of this data."""
    old = marks_of(data.domain)
    picked = {
        role: name or None
        for role, name in chosen.items()
        if role != "as_classes" and (name == "" or name in data.domain)
    }
    guessed = {
        "target": roles.likely_target(data),
        "group": old.group or roles.likely_group(data),
        "time": old.time or roles.likely_time(data),
    }
    names = {role: None if name in picked.values() else name for role, name in guessed.items()} | picked
    target, marks = names["target"], Marks({}, names["group"], names["time"])
    as_classes = bool(target) and roles.likely_classes(data, data.domain[target])
    if picked.get("target"):
        as_classes = chosen.get("as_classes", as_classes)

    reserved = reserved_columns(data, marks, target)
    columns = [variable.name for variable in candidates(data) if variable.name not in reserved]
    numeric = bool(target) and (data.domain[target].is_continuous or is_misread(data, data.domain[target]))
    proposal = old.views or detect_views(data, reserved)
    result = Split(names | {"as_classes": as_classes}, columns, proposal, numeric)
    progress(0.5)
    if not (views := edits.apply(result.proposal, columns)):
        return result
    try:
        table = with_marks(data, replace(marks, views=views), target, as_classes)
    except ValueError as error:
        return replace(result, error=str(error))
    return replace(result, table=table, lacking=rows_lacking(table))
