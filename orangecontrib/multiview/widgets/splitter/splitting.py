"""View Splitter's work, free of Qt: the proposal, the user's edits of it, and the marked table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from Orange.data import Table

from ...core.exceptions import numbered
from ...core.parallel import Progress
from ...core.views.detection import Proposal
from ...core.views.selection import coverage_notes
from ...learners.data import roles
from ...learners.data.cells import is_misread
from ...learners.joining.join import alike_in_spelling, join
from ...learners.views.assignment import candidates, reserved_columns, why_no_views, with_marks
from ...learners.views.marks import Marks, marks_of, summarise_views, views_by_column
from ...learners.views.proposals import propose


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
            names = self.moved.get(column)
            for view in (
                (self.renamed.get(v, v) for v in proposed.get(column, ())) if names is None else names
            ):
                if view and views.setdefault(view, [])[-1:] != [column]:
                    views[view].append(column)
        return views

    def rename(self, proposal: Proposal, old: str, new: str) -> None:
        """Rename a view. An existing name merges the two, and "" deletes it."""
        self.renamed.update({view: new for view in proposal if self.renamed.get(view, view) == old})
        for views in self.moved.values():
            views[:] = [new if view == old else view for view in views if new or view != old]

    def clear(self) -> None:
        """Back to the proposal."""
        self.renamed.clear()
        self.moved.clear()


@dataclass(frozen=True)
class Choices:
    """What the user chose. A role that is absent is guessed, and one that is "" is left unset."""

    roles: dict[str, Any]  # target, as_classes, group, time and id
    source: str
    argument: Any
    edits: Edits


@dataclass(frozen=True)
class Split:
    """All that the widget shows and sends. It is filled in as far as the work gets."""

    options: dict[str, list[str]] = field(default_factory=dict)  # the columns that each role can take
    roles: dict[str, Any] = field(default_factory=dict)  # as they apply to this data
    target_is_numeric: bool = False
    annotations: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    proposal: Proposal = field(default_factory=dict)
    views: Proposal = field(default_factory=dict)  # the proposal with the edits
    views_of: Proposal = field(default_factory=dict)  # each column's
    table: Table | None = None
    summary: Table | None = None
    warnings: dict[str, str] = field(default_factory=dict)  # by the name of the widget's message
    error: str | None = None  # a fault that the user can mend here, so the rest is still shown


def split(tables: list[Table], choices: Choices, progress: Progress) -> Iterator[Split]:
    """Yields the proposal as soon as there is one, and then the whole result."""
    result, data = Split(), tables[0]
    try:
        if len(tables) > 1:
            tables = alike_in_spelling(tables)
            result = _with_id(tables, choices)
            names = numbered(table.name or "table" for table in tables)
            data, notes = join(dict(zip(names, tables, strict=True)), result.roles["id"])
            result.warnings["unmatched"] = " ".join(notes)
        result = _with_roles(result, data, choices)
        marks = Marks({}, result.roles["group"], result.roles["time"])
        reserved = reserved_columns(data, marks, result.roles["target"])
        result = replace(result, columns=[v.name for v in candidates(data) if v.name not in reserved])
        progress(0.2)
        marked = marks_of(data.domain).views if choices.source == "names" else {}
        proposal = marked or propose(data, result.columns, choices.source, choices.argument)
        views = choices.edits.apply(proposal, result.columns)
        result = replace(result, proposal=proposal, views=views, views_of=views_by_column(views))
        yield result
        progress(0.5)
        result = _with_table(result, data, replace(marks, views=views), choices)
    except ValueError as error:
        result = replace(result, error=str(error))
    yield result


def _with_id(tables: list[Table], choices: Choices) -> Split:
    variables = tables[0].domain.metas + tables[0].domain.attributes
    shared = [v.name for v in variables if all(v.name in table.domain for table in tables[1:])]
    chosen = choices.roles.get("id")
    return Split(
        {"id": shared},
        {"id": (chosen or None) if chosen == "" or chosen in shared else roles.likely_id(tables)},
    )


def _with_roles(result: Split, data: Table, choices: Choices) -> Split:
    old, domain = marks_of(data.domain), data.domain
    guessed = {
        "target": roles.likely_target(data),
        "group": old.group or roles.likely_group(data),
        "time": old.time or roles.likely_time(data),
    }
    picked = {
        role: name or None
        for role, name in choices.roles.items()
        if role in guessed and (name == "" or name in domain)
    }
    names = {role: None if name in picked.values() else name for role, name in guessed.items()} | picked
    target: Any = names["target"] and domain[names["target"]]
    as_classes = bool(target) and roles.likely_classes(data, target)
    if picked.get("target"):
        as_classes = choices.roles.get("as_classes", as_classes)
    variables = domain.class_vars + domain.metas + domain.attributes
    every = [variable.name for variable in variables]
    return replace(
        result,
        options=result.options
        | {"target": every, "group": every, "time": [v.name for v in variables if v.is_continuous]},
        roles=result.roles | names | {"as_classes": as_classes},
        target_is_numeric=bool(target) and (target.is_continuous or is_misread(data, target)),
        annotations=sorted({str(key) for variable in domain.attributes for key in variable.attributes}),
    )


def _with_table(result: Split, data: Table, marks: Marks, choices: Choices) -> Split:
    if not marks.views:
        from_names = choices.source == "names" and not result.proposal
        return replace(
            result, warnings={"no_views": why_no_views(data) if from_names else "There are no views."}
        )
    table = with_marks(data, marks, result.roles["target"], result.roles["as_classes"])
    table.domain.index(0)  # Orange builds a domain's index on first use, which must not be on the GUI thread
    warnings = {
        "suspects": " ".join(roles.suspect_columns(table)),
        "no_target": ""
        if result.roles["target"]
        else "Pick the target column, unless this data is only to be predicted.",
        "coverage": " ".join(coverage_notes(marks.views, result.columns)),
    }
    return replace(
        result,
        table=table,
        summary=summarise_views(table),
        warnings=result.warnings | warnings,
    )
