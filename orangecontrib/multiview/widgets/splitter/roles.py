"""The roles that a column can have in View Splitter, and which column has each."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from Orange.data import Table, Variable

from ...core.data.dates import look_like_dates
from ...core.data.text import match_spellings
from ...learners.data.cells import is_misread, values_of
from ...learners.data.id_subjects import IdSubjects
from ...learners.data.roles import likely_group, likely_target, likely_time
from ...learners.views.assignment import detect_views
from ...learners.views.marks import marks_of
from ...learners.views.survival import can_be_duration, can_be_event, likely_pair

Names = dict[str, Any]  # from a role to its column's name, or to None


@dataclass(frozen=True)
class Role:
    """A role's label and tip, the columns that can take it, and a guess that knows the roles before it."""

    title: str
    tip: str
    guess: Callable[[Table, Names], str | None]
    accepts: Callable[[Table, Variable], bool] = lambda _data, _variable: True


def _guess_target(data: Table, names: Names) -> str | None:
    return None if names.get("duration") or names.get("event") else likely_target(data)


def _guess_group(data: Table, names: Names) -> str | None:
    marks = marks_of(data.domain)
    return marks.group or likely_group(
        data, names["target"] or names["duration"], marks.views or detect_views(data, {})
    )


def _guess_time(data: Table, names: Names) -> str | None:
    # A subject takes precedence, so beside one a doubtful date is not worth a question.
    return marks_of(data.domain).time or likely_time(data, certain=bool(names["group"]))


def _can_be_time(data: Table, variable: Variable) -> bool:
    if variable.is_continuous:
        return True
    if variable.is_discrete:
        return len(variable.values) > 2 and look_like_dates(variable.values)
    return look_like_dates(values_of(data, variable)) or is_misread(data, variable)


ROLES = {
    "target": Role("Target", "The column to predict.", _guess_target),
    "duration": Role(
        "Duration",
        "For survival, in place of a target: how long each row was followed.",
        lambda data, names: None if names["target"] else likely_pair(data, None, names.get("event"))[0],
        can_be_duration,
    ),
    "event": Role(
        "Event",
        "For survival: whether the event, such as death, happened at the end of the duration.",
        lambda data, names: names["duration"] and likely_pair(data, names["duration"])[1],
        # Looking at the values of every numeric column would take long on wide data.
        lambda data, v: not v.is_time and (v.is_continuous or can_be_event(data, v)),
    ),
    "group": Role(
        "Subject",
        "The person, animal or site that a row comes from.\n"
        "One subject's rows are never split between training and testing.",
        _guess_group,
    ),
    "time": Role(
        "Time",
        "When a row was measured. In testing, rows are then predicted only from earlier ones.\n"
        "If there is a subject too, the rows are split by subject instead.",
        _guess_time,
        _can_be_time,
    ),
}


def role_options(data: Table) -> dict[str, list[str]]:
    """The columns that each role can take."""
    variables = data.domain.class_vars + data.domain.metas + data.domain.attributes
    return {name: [v.name for v in variables if role.accepts(data, v)] for name, role in ROLES.items()}


def role_columns(data: Table, chosen: Mapping[str, Any]) -> Names:
    """Each role's column: the chosen one, as this data spells it if it has it, or else a guess."""
    picked = {role: name or None for role, name in chosen.items() if role in ROLES}
    if absent := [name for name in picked.values() if name and name not in data.domain]:
        spelling = match_spellings(absent, [v.name for v in data.domain.variables + data.domain.metas])
        picked = {role: spelling.get(name or "", name) for role, name in picked.items()}
    names: Names = dict(picked)
    for name, role in ROLES.items():
        if name not in picked:
            present = {
                other: column if column and column in data.domain else None for other, column in names.items()
            }
            guess = role.guess(data, present)
            names[name] = None if guess in names.values() else guess
    return names


def with_subject_from_ids(
    data: Table, inside: IdSubjects, names: Names, chosen: Mapping[str, Any]
) -> tuple[Table, str]:
    """Propose the subjects inside the IDs if no column holds any, and add their column if it is used.

    Returns the data, and what to tell the user.
    """
    if not names["group"] and "group" not in chosen:
        target = names["target"] if names["target"] and names["target"] in data.domain else None
        if not inside.are_classes_of(data, target):
            if not inside.is_likely:
                return data, inside.hint
            names["group"] = inside.name
    return (inside.added_to(data), inside.note) if names["group"] == inside.name else (data, "")


def check_present(data: Table, names: Names) -> None:
    """Another column must not take the place of one that the user chose."""
    for name, role in ROLES.items():
        if names[name] and names[name] not in data.domain:
            raise ValueError(
                f"The data has no column '{names[name]}', which was chosen as the {role.title.lower()}. "
                "Choose another column under Column roles, or (none)."
            )
