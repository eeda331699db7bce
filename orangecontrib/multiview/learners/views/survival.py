"""Finds a table's duration and event, and marks them as its targets."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

import numpy as np
from Orange.data import DiscreteVariable, Table, Variable

from ...core.data.spellings import match_categories
from ...core.data.text import FEW_CATEGORIES, label
from ...core.exceptions import quoted
from ...core.survival.names import (
    endpoint_pairs,
    is_about_survival,
    is_follow_up_name,
    is_follow_up_of,
    is_medical_event_name,
    likely_event_value,
    may_be_follow_up_of,
)
from ...core.survival.outcomes import check_durations
from ..data import cells
from ..data.matching import translated, with_columns
from ..data.survival import (
    ENDPOINT_KEY,
    EVENT_VALUE_KEY,
    Endpoints,
    endpoints_of,
    event_value,
    marked_event_value,
)

_OR = " or "  # between the values that were merged into one


class SurvivalColumns(NamedTuple):
    """The names of the two columns, and the value or values that stand for the event."""

    duration: str
    event: str
    value: Any = None


def can_be_duration(data: Table, variable: Variable) -> bool:
    """Return whether a column holds numbers that are no dates."""
    return not variable.is_time and (variable.is_continuous or cells.is_misread(data, variable))


def can_be_event(data: Table, variable: Variable) -> bool:
    """Return whether a column has few values, judged by its first rows if it is not categorical."""
    if variable.is_discrete:
        return len(variable.values) <= FEW_CATEGORIES
    start = data.get_column(variable)[: cells.FIRST_ROWS]
    if variable.is_string:
        return len(set(start)) <= FEW_CATEGORIES
    known = start[start == start].astype(float)
    return not variable.is_time and not (known % 1).any() and len(np.unique(known)) <= FEW_CATEGORIES


def named_pairs(data: Table) -> list[tuple[str, str]]:
    """Return the columns that are named like a duration and its event, the surest pair first."""
    domain = data.domain
    named = [
        v for v in domain.variables + domain.metas if is_about_survival(v.name) and not cells.is_word_count(v)
    ]
    durations = [v.name for v in named if can_be_duration(data, v)]
    return endpoint_pairs(durations, [v.name for v in named if can_be_event(data, v)])


def marked_columns(data: Table) -> SurvivalColumns | None:
    """Return the columns that are marked as the duration and the event, even if they are no targets now."""
    for variables in (data.domain.class_vars, data.domain.variables + data.domain.metas):
        marked = {v.name: str(v.attributes[ENDPOINT_KEY]) for v in variables if ENDPOINT_KEY in v.attributes}
        if sorted(marked.values()) == ["event", "time"]:
            return SurvivalColumns(*sorted(marked, key=marked.__getitem__, reverse=True))
    return None


def likely_pair(
    data: Table, duration: str | None = None, event: str | None = None
) -> tuple[str | None, str | None]:
    """Return the duration and the event, by the data's marks or else by names. Those that are given stay."""
    marked = [] if (columns := marked_columns(data)) is None else [columns[:2]]
    fitting = (
        pair
        for pair in marked + named_pairs(data)
        if duration in (None, pair[0]) and event in (None, pair[1])
    )
    return next(fitting, (duration, event))


def both_columns(duration: str | None, event: str | None, value: Any = None) -> SurvivalColumns | None:
    """Return the survival columns if there are any, and refuse half of them."""
    if duration and event:
        return SurvivalColumns(duration, event, value)
    if duration or event:
        raise ValueError(
            f"Survival needs a duration and an event. Choose the one that goes with '{duration or event}'."
        )
    return None


def event_values(data: Table, event: str) -> tuple[str, ...]:
    """Return the values that could stand for the event."""
    return cells.as_classes(data, data.domain[event])[0].values


def likely_value(data: Table, event: str) -> str | None:
    """Return the value that stands for the event, or None where only the user can know."""
    variable, values = data.domain[event], event_values(data, event)
    if (chosen := marked_event_value(variable)) is not None:
        return chosen
    if (likely := likely_event_value(event, values)) is not None:
        return likely
    return values[1] if variable.attributes.get(ENDPOINT_KEY) == "event" and len(values) == 2 else None


def endpoint_columns(data: Table, names: SurvivalColumns) -> dict[str, tuple[Variable, np.ndarray]]:
    """Return the marked duration and event. The event has two values, of which the second is the event."""
    duration = data.domain[names.duration]
    if not can_be_duration(data, duration):
        raise ValueError(f"The duration '{duration.name}' must be a number, such as the days of follow-up.")
    duration, durations = (
        (duration.copy(), data.get_column(duration).astype(float))
        if duration.is_continuous
        else cells.as_numbers(data, duration)
    )
    check_durations(durations)
    event, events = _event_column(data, names)
    duration.attributes[ENDPOINT_KEY] = "time"
    event.attributes = {ENDPOINT_KEY: "event", EVENT_VALUE_KEY: [event.values[1]]}
    return {duration.name: (duration, durations), event.name: (event, events)}


def _event_column(data: Table, names: SurvivalColumns) -> tuple[Variable, np.ndarray]:
    variable, codes = cells.as_classes(data, data.domain[names.event])
    if len(variable.values) > FEW_CATEGORIES:
        raise ValueError(
            f"The event '{names.event}' has {len(variable.values)} values, but it should only say whether "
            "the event happened. Is it the duration?"
        )
    given = likely_value(data, names.event) if names.value is None else names.value
    if given is None:
        raise ValueError(f"Choose which value of '{names.event}' is the event: {quoted(variable.values)}.")
    chosen = [label(value) for value in (given if isinstance(given, list | tuple) else [given])]
    if not chosen or not set(chosen) <= set(variable.values):
        raise ValueError(
            f"The event was chosen as {quoted(chosen)}, but '{names.event}' holds {quoted(variable.values)}."
        )
    happened = np.isin(codes, [variable.values.index(value) for value in chosen])
    others = [value for value in variable.values if value not in chosen]
    values = _OR.join(others) or f"not {chosen[0]}", _OR.join(chosen)
    return DiscreteVariable(names.event, values), np.where(np.isnan(codes), np.nan, happened)


def with_endpoints_of(data: Table, endpoints: Endpoints) -> tuple[Table, list[str]]:
    """Return new data with its outcomes coded as the endpoints are, and the event's values that are new.

    The data has columns of the endpoints' names. Rows with a new value get an unknown event.
    """
    duration, event = endpoints
    found, known = data.domain[event.name], getattr(event, "values", ("0", "1"))
    own, value = event_values(data, event.name), event_value(event) if event.is_discrete else "1"
    if ENDPOINT_KEY in found.attributes and (chosen := likely_value(data, event.name)) is not None:
        meanings = {each: each == chosen for each in own}
    else:
        meanings = {part: each == value for each in known for part in (each, *each.split(_OR))}
        meanings |= {each: meanings[match] for each, match in match_categories(own, [*meanings]).items()}
    code_of = {True: known.index(value), False: 1 - known.index(value), None: np.nan}
    codes = translated(cells.as_classes(data, found)[1], [code_of[meanings.get(each)] for each in own])
    found = data.domain[duration.name]
    durations = data.get_column(found) if found.is_continuous else cells.as_numbers(data, found)[1]
    table = with_columns(data, {duration.name: (duration, durations), event.name: (event, codes)})
    return table, [each for each in own if each not in meanings]


def check_follow_up(data: Table, group: str | None, time: str | None, features: Collection[str]) -> None:
    """Refuse an event as the target while its follow-up time is the rows' time or a feature.

    The follow-up ends with the event, so it is part of the outcome. Renaming the column overrules this.
    """
    target = data.domain.class_var
    if target is None:
        return
    for duration in _possible_follow_ups(data, (time, *features)):
        is_sure = is_follow_up_of(duration, target.name)
        is_likely = is_sure or is_medical_event_name(target.name)
        # With subjects, it can be the time of a visit. A log with a "time" and a "status" is in time order.
        is_paired = is_sure or bool(endpoint_pairs([duration], [target.name]))
        if duration == time and is_paired and not group and (is_likely or not _is_in_order(data, duration)):
            role, otherwise = "is set as the Time", "the date of each row"
        elif duration in features and is_sure:
            role, otherwise = "is a feature", "known before the outcome"
        else:
            continue
        raise ValueError(
            f"'{duration}' {role}, but it looks like the follow-up time of the target '{target.name}', so "
            f"the scores would mislead. In View Splitter, choose '{duration}' as the Duration and "
            f"'{target.name}' as the Event. If '{duration}' really is {otherwise}, give it another name in "
            "Edit Domain."
        )


def _possible_follow_ups(data: Table, names: Iterable[str | None]) -> list[str]:
    """Those of these columns that could be the follow-up time of the target, if that is an event."""
    target = data.domain.class_var
    if target is None or not can_be_event(data, target):
        return []
    found = [data.domain[name] for name in names if name and may_be_follow_up_of(name, target.name)]
    return sorted(v.name for v in found if can_be_duration(data, v) and not cells.is_word_count(v))


def _is_in_order(data: Table, name: str) -> bool:
    """Whether a column only rises, or only falls, down the file. The IDs undo any shuffling by a sampler."""
    steps = np.diff(data.get_column(name)[np.argsort(data.ids, kind="stable")].astype(float))
    return not ((steps > 0).any() and (steps < 0).any())


def notes_on_follow_up(data: Table, time: str | None, features: Collection[str]) -> list[str]:
    """Return sentences on a follow-up time, or another outcome, whose role makes the scores wrong."""
    targets = [variable.name for variable in data.domain.class_vars]
    used = [name for name in (time, *features) if name and is_about_survival(name)]
    possible = _possible_follow_ups(data, (time, *features))
    if not (used or possible or any(map(is_follow_up_name, targets))):
        return []
    pairs, notes = named_pairs(data), []
    suspects = set(filter(is_follow_up_name, used))
    suspects |= {name for name in possible if name == time or is_follow_up_of(name, targets[0])}
    if endpoints_of(data.domain):
        advice = ""
        suspects |= {event for _, event in pairs if event != time and is_about_survival(event, surely=True)}
    else:
        advice = " To predict survival, choose the Duration and the Event in View Splitter."
        if censored := [
            duration for duration, _ in pairs if duration in targets and is_follow_up_name(duration)
        ]:
            notes.append(f"The target '{censored[0]}' looks like a follow-up time, which may be censored.")
    if time in suspects:
        notes.append(
            f"'{time}' is set as the time, but looks like a follow-up time, so the scores would mislead."
        )
    if leaks := [name for name in features if name in suspects and name != time]:
        notes.append(f"A feature looks like a follow-up time or an outcome: {quoted(leaks)}.")
    notes = [*notes[:-1], notes[-1] + advice] if notes else []
    return notes + [
        f"The feature '{name}' may be the follow-up time of '{targets[0]}'. If it was known at the start, "
        "keep it. If not, the scores would mislead, so choose the two as the Duration and the Event in View "
        "Splitter."
        for name in possible
        if name not in suspects
    ]
