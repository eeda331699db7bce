"""View Splitter's work, free of Qt: the joined table, the proposal, the user's edits of it, and the marks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ...core.data.dates import AmbiguousDatesError
from ...core.exceptions import numbered, quoted
from ...core.parallel import Progress
from ...core.views.detection import Proposal, finer_views
from ...core.views.selection import coverage_notes
from ...learners.data.cells import is_misread
from ...learners.data.roles import likely_classes
from ...learners.data.suspects import suspect_columns
from ...learners.joining.join import DETAILS, Joiner, Source
from ...learners.joining.turning import turned
from ...learners.views.assignment import (
    candidates,
    details_of,
    reserved_columns,
    why_no_views,
    with_marks,
)
from ...learners.views.marks import Marks, is_left_out, marks_of, summarise_views, views_by_column
from ...learners.views.proposals import propose
from ...learners.views.survival import both_columns, can_be_event, event_values, likely_value
from ...learners.views.targets import TargetNames
from .edits import Edits, Respellings
from .roles import check_present, role_columns, role_options

#: In place of a table's name, it stands for all that have no key of their own.
EVERY_TABLE = ""


@dataclass(frozen=True)
class Choices:
    """What the user chose. A role that is absent is guessed, and one that is "" is left unset."""

    roles: dict[str, Any]  # each role's column, and also as_classes, event_value and day_first
    source: str
    argument: Any
    edits: Edits
    keys: dict[str, list[str]] = field(default_factory=dict)  # by table; an empty one is the position
    turns: dict[str, bool] = field(default_factory=dict)  # by table


@dataclass
class Split:
    """All that the widget shows and sends. It is filled in as far as the work gets."""

    sources: list[Source] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)  # the columns that each role can take
    roles: dict[str, Any] = field(default_factory=dict)  # as they apply to this data
    target_is_numeric: bool = False
    event_values: tuple[str, ...] = ()
    asks_for_day: bool = False  # whether the dates can be read in two ways
    annotations: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)  # the columns that are in no view on purpose
    absent: list[str] = field(default_factory=list)  # unticked columns that this data lacks
    respellings: Respellings = field(default_factory=lambda: ({}, {}))
    proposal: Proposal = field(default_factory=dict)
    views: Proposal = field(default_factory=dict)  # the proposal with the edits
    views_of: Proposal = field(default_factory=dict)  # each column's
    table: Table | None = None
    summary: Table | None = None
    warnings: dict[str, str] = field(default_factory=dict)  # by the name of the widget's message
    remarks: list[str] = field(default_factory=list)
    error: str | None = None  # a fault that the user can correct here, so the rest is still shown


def split(
    tables: list[Table], choices: Choices, progress: Progress, details: Table | None = None
) -> Iterator[Split]:
    """Yields the proposal as soon as there is one, and then the whole result."""
    result = Split()
    try:
        data = _joined(result, tables, details, choices)
        _add_roles(result, data, choices)
        progress(0.2)
        _add_views(result, data, choices)
        yield replace(result)
        progress(0.5)
        _add_table(result, data, choices)
    except ValueError as error:
        result.error = str(error)
        result.asks_for_day |= isinstance(error, AmbiguousDatesError)
    yield result


def _joined(result: Split, tables: list[Table], details: Table | None, choices: Choices) -> Table:
    every = tables if details is None else [*tables, details]
    names = numbered(table.name or (DETAILS if table is details else "table") for table in every)
    if len(every) == 1:
        result.sources = [Source(names[0], turned=choices.turns.get(names[0], False))]
        return turned(names[0], tables[0]) if result.sources[0].turned else tables[0]
    keys = {
        name: key
        for name in names
        if (key := choices.keys.get(name, choices.keys.get(EVERY_TABLE))) is not None
    }
    joiner = Joiner(
        dict(zip(names, every, strict=True)), None if details is None else names[-1], keys, choices.turns
    )
    try:
        data = joiner.join()
    finally:
        result.sources = [*joiner.sources.values()]
    result.warnings["unmatched"] = " ".join(joiner.notes)
    result.remarks += joiner.remarks
    return data


def _add_roles(result: Split, data: Table, choices: Choices) -> None:
    names = role_columns(data, choices.roles)
    result.options, result.roles = role_options(data), names | {"as_classes": False}
    result.annotations = sorted(
        {str(key) for variable in data.domain.attributes for key in variable.attributes}
    )
    check_present(data, names)
    if names["target"]:
        target = data.domain[names["target"]]
        guess = likely_classes(data, target)
        result.roles["as_classes"] = (
            choices.roles.get("as_classes", guess) if choices.roles.get("target") else guess
        )
        result.target_is_numeric = target.is_continuous or is_misread(data, target)
    if (event := names["event"]) and can_be_event(data, data.domain[event]):
        result.event_values = event_values(data, event)
        chosen = choices.roles.get("event_value") if choices.roles.get("event") else None
        result.roles["event_value"] = likely_value(data, event) if chosen is None else chosen
    written = bool(names["time"]) and not data.domain[names["time"]].is_continuous
    result.asks_for_day = written and "day_first" in choices.roles


def _add_views(result: Split, data: Table, choices: Choices) -> None:
    reserved = reserved_columns(data, _marks(result), _target(result))
    variables = [v for v in candidates(data) + details_of(data) if v.name not in reserved]
    result.columns = [variable.name for variable in variables]
    result.left_out = {variable.name for variable in variables if is_left_out(variable)}
    usable = [name for name in result.columns if name not in result.left_out]
    marked = marks_of(data.domain).views if choices.source == "names" else {}
    result.proposal = marked or propose(data, usable, choices.source, choices.argument)
    if choices.source == "names" and not marked and (finer := finer_views(result.proposal)):
        result.remarks.append(f"Views from the first two words would be {quoted(finer)}.")

    edits, present = choices.edits, [v.name for v in data.domain.variables + data.domain.metas]
    result.respellings = edits.respellings(result.proposal, present)
    edits.respell(result.respellings)
    result.absent = [
        column for column, views in edits.moved.items() if not views and column not in data.domain
    ]
    result.left_out |= edits.left_out(result.proposal)
    result.views = edits.apply(result.proposal, result.columns)
    result.views_of = views_by_column(result.views)


def _target(result: Split) -> TargetNames:
    roles = result.roles
    return roles["target"] or both_columns(roles["duration"], roles["event"], roles.get("event_value"))


def _marks(result: Split) -> Marks:
    return Marks(result.views, result.roles["group"], result.roles["time"])


def _add_table(result: Split, data: Table, choices: Choices) -> None:
    if result.absent:
        raise ValueError(
            f"The data lacks columns that were unticked: {quoted(result.absent)}. If they have new names, "
            "untick those. Then press Forget Absent Columns."
        )
    if not result.views:
        from_names = choices.source == "names" and not result.proposal
        result.warnings["no_views"] = why_no_views(data) if from_names else "There are no views."
        return
    table = with_marks(
        data,
        _marks(result),
        _target(result),
        result.roles["as_classes"],
        day_first=choices.roles.get("day_first"),
        left_out=result.left_out,
    )
    table.domain.index(0)  # Orange builds a domain's index on first use, which must not be on the GUI thread
    expected = [column for column in result.columns if column not in result.left_out]
    if result.roles["event"]:
        events = int(np.count_nonzero(table.get_column(result.roles["event"]) == 1))
        result.remarks.append(f"{events} of {len(table)} rows have the event.")
    result.warnings["suspects"] = " ".join(suspect_columns(table))
    result.warnings["coverage"] = " ".join(coverage_notes(result.views, expected))
    if not _target(result):
        result.warnings["no_target"] = "Pick the target column, unless this data is only to be predicted."
    result.table, result.summary = table, summarise_views(table)
