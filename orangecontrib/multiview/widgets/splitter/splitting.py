"""View Splitter's work: the joined table, the proposed views, the user's edits of them, and the marks."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.data import Table

from ...core.data.dates import AmbiguousDatesError
from ...core.data.text import StrayCellError
from ...core.exceptions import quoted
from ...core.parallel import Progress
from ...core.views.detection import Proposal, finer_views
from ...core.views.selection import coverage_notes
from ...learners.data.cells import is_misread
from ...learners.data.id_subjects import id_subjects
from ...learners.data.roles import likely_classes
from ...learners.data.stray_words import without_words
from ...learners.data.suspects import suspect_columns
from ...learners.joining.joiner import Joiner, Source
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
from ..common.messages import ADVICE_FOR_SCRIPTS
from .edits import Edits, Respellings
from .roles import check_present, role_columns, role_options, with_subject_from_ids
from .uses import DETAILS, EVERY_TABLE, VIEW, Inputs, remarks_on_uses


@dataclass(frozen=True)
class Choices:
    """What the user chose. A role that is absent is guessed, and one that is "" is left unset."""

    roles: dict[str, Any]  # each role's column, and also as_classes, event_value and day_first
    source: str
    argument: Any
    edits: Edits
    keys: dict[str, list[str]] = field(default_factory=dict)  # by table; an empty one is the position
    turns: dict[str, bool] = field(default_factory=dict)  # by table
    missing_words: tuple[str, ...] = ()  # in a column of numbers, these count as missing


@dataclass
class Split:
    """All that the widget shows and sends. It is filled in as far as the work gets."""

    sources: list[Source] = field(default_factory=list)
    options: dict[str, list[str]] = field(default_factory=dict)  # the columns that each role can take
    roles: dict[str, Any] = field(default_factory=dict)  # as they apply to this data
    target_is_numeric: bool = False
    event_values: tuple[str, ...] = ()
    asks_for_day: bool = False  # whether the dates can be read in two ways
    stray_words: tuple[str, ...] = ()  # those that stopped the work, in a column of numbers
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


def split(inputs: Inputs, choices: Choices, progress: Progress) -> Iterator[Split]:
    """Yields the proposal as soon as there is one, and then the whole result."""
    result = Split()
    try:
        data = _add_roles(result, _joined(result, inputs, choices), choices)
        progress(0.2)
        _add_views(result, data, choices)
        yield replace(result)
        progress(0.5)
        _add_table(result, data, choices)
        result.remarks += remarks_on_uses(inputs, data, result.roles, result.views)
    except ValueError as error:
        result.error = str(error)
        result.asks_for_day |= isinstance(error, AmbiguousDatesError)
        if isinstance(error, StrayCellError) and error.words:
            result.stray_words = error.words
            result.error = (
                f"{error.finding} To go on, tick Count as missing.\n"
                "Or correct the value in the file, or leave the column out."
            )
    yield result


def _lines(notes: list[str]) -> str:
    """One line for each note, without its advice for scripts."""
    return "\n".join(note.partition(ADVICE_FOR_SCRIPTS)[0] for note in notes)


def _joined(result: Split, inputs: Inputs, choices: Choices) -> Table:
    details = inputs.used_as(DETAILS)
    tables = {
        name: without_words(table, choices.missing_words)
        for name, table in (inputs.used_as(VIEW) | details).items()
    }
    if len(tables) == 1:
        ((name, table),) = tables.items()
        result.sources = [Source(name, turned=choices.turns.get(name, False))]
        return turned(name, table) if result.sources[0].turned else table
    keys = {
        name: key
        for name in tables
        if (key := choices.keys.get(name, choices.keys.get(EVERY_TABLE))) is not None
    }
    joiner = Joiner(tables, next(iter(details), None), keys, choices.turns)
    try:
        data = joiner.join()
    finally:
        result.sources = [*joiner.sources.values()]
    result.warnings["unmatched"] = _lines(joiner.notes)
    result.remarks += joiner.remarks
    return data


def _add_roles(result: Split, data: Table, choices: Choices) -> Table:
    """Returns the data, with a column of subjects if they are read from the IDs."""
    names, result.options = role_columns(data, choices.roles), role_options(data)
    if inside := id_subjects(data):
        data, remark = with_subject_from_ids(data, inside, names, choices.roles)
        result.options["group"].insert(0, inside.name)
        result.remarks += [remark] if remark else []
    result.roles = names | {"as_classes": False}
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
    return data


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
    result.warnings["suspects"] = _lines(suspect_columns(table))
    result.warnings["coverage"] = " ".join(coverage_notes(result.views, expected))
    if not _target(result):
        result.warnings["no_target"] = "Choose the Target, unless you only want predictions for this data."
    result.table, result.summary = table, summarise_views(table)
