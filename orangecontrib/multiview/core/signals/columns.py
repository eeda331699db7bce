"""What each column of a file is taken for."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ..data.text import meant_as_numbers, stripped
from ..exceptions import quoted
from . import names
from .clocks import epoch_unit, named_unit, seconds_of_dates
from .names import bare_words, vocabulary
from .one_hot import is_binary, one_hot_columns

_TIME_WORDS = vocabulary(
    "time times timestamp timestamps datetime date utc elapsed unixtime uptime zeit tiempo hhmmss "
    "hhmmssmmm yyyymmddhhmmss"
)
#: These are times only if their values rise: "t" is a temperature too.
_MAYBE_TIME_WORDS = vocabulary("t ts epoch clock stamp tick ticks")
_QUALIFIERS = vocabulary("id no nr num number name code type encoded enc idx index int numeric")
#: A number whose name ends in one of these tells things apart, and measures nothing.
_IDENTIFIER_WORDS = vocabulary("id uid nr num number serial")
#: These name a label wherever they stand, as in "label_2".
_ONLY_LABEL_WORDS = vocabulary("label labels annotation annotations")
#: A date that is spread over several columns.
_CALENDAR_WORDS = vocabulary("year month week weekday day hour hours minute minutes second seconds ms")
_IGNORED_WORDS = vocabulary(
    "index idx unnamed row sample samples frame counter count packet seq sequence note notes comment "
    "comments marker event"
)
_ROLE_WORDS = {
    # In the names of files, these are more often classes, as of sounds.
    "subject": names.SUBJECT_WORDS | vocabulary("cow dog horse sheep goat"),
    "recording": names.RECORDING_WORDS,
    "sensor": names.SENSOR_WORDS,
    "label": names.LABEL_WORDS,
}
#: These name a role only by themselves: "pressure_sensor" and "battery_state" do not.
_ALONE = names.SENSOR_WORDS | vocabulary("state condition series run take")
#: Text under these names tells sensors apart.
_PLACE_WORDS = vocabulary("position location source stream type")
_START_WORDS, _END_WORDS = vocabulary("start begin onset from"), vocabulary("end stop offset to finish until")

Roles = dict[str, str]


def named_role(name: str) -> str | None:
    """Return "subject", "recording", "sensor" or "label" if a column is named so."""
    parts = [word for word in bare_words(name) if word not in _QUALIFIERS]
    if not parts or any(word.isdigit() or word in names.AXES for word in parts):
        return None
    for role, known in _ROLE_WORDS.items():
        if {parts[-1], parts[-1].removesuffix("id")} & known and (len(parts) == 1 or parts[-1] not in _ALONE):
            return role
    return None


def with_role(roles: Roles, role: str) -> list[str]:
    """Return the names of the columns that have a role."""
    return [name for name, its in roles.items() if its == role]


def interval_columns(columns: list[str]) -> tuple[str, str] | None:
    """Return the start column and the end or duration column, if these are a table of intervals."""

    def first(known: frozenset[str]) -> str | None:
        found = (name for name in columns if any(w.removesuffix("time") in known for w in bare_words(name)))
        return next(found, None)

    start, end = first(_START_WORDS), first(_END_WORDS) or first(vocabulary("duration"))
    return (start, end) if start and end and start != end else None


def find_roles(head: pd.DataFrame, chosen: Mapping[str, str]) -> Roles:
    """Return each column's role, from its name and its first rows. The `chosen` roles overrule."""
    likely = {name: _likely_role(name, head[name]) for name in head.columns}
    roles = {name: chosen.get(name) or role for name, role in likely.items()}
    for role in ("label", "subject", "time"):
        if any(chosen.get(name) == role for name in roles):
            roles |= {name: "ignored" for name in with_role(roles, role) if name not in chosen}
    if not with_role(roles, "label") and (name := _lone_y(head)) and name not in chosen:
        roles[name] = "label"
    free = [name for name in roles if name not in chosen]
    if not with_role(roles, "time") and free[:1] == [*roles][:1]:
        first = free[0]
        if roles[first] == "signal" and len(roles) > 1 and _ticks_evenly(head[first]):
            roles[first] = "time"
    one_hot = [name for name in one_hot_columns(head, likely) if name not in chosen]
    candidates = [name for name in roles if roles[name] == "label" or name in one_hot]
    kept = _label_columns(head, candidates, one_hot, chosen)
    roles |= {name: "label" if name in kept else "ignored" for name in candidates}
    if candidates and not with_role(roles, "subject"):
        roles |= {name: "subject" for name in with_role(roles, "text") if bare_words(name) == ("name",)}
    texts = with_role(roles, "text")
    is_label = len(texts) == 1 and not candidates
    return roles | dict.fromkeys(texts, "label" if is_label else "ignored")


def _label_columns(
    head: pd.DataFrame, candidates: list[str], one_hot: list[str], chosen: Mapping[str, str]
) -> list[str]:
    """Return the one column that holds the label, or the columns of 0 and 1 that spell it together."""
    if picked := [name for name in candidates if chosen.get(name) == "label"]:
        if len(picked) > 1 and not all(is_binary(head[name]) for name in picked):
            raise ValueError(
                f"Only one of {quoted(picked)} can be the label, since they are not all columns of 0 and 1. "
                "Set the others to Ignored under Columns."
            )
        return picked
    if not (whole := [name for name in candidates if name not in one_hot]):
        return one_hot
    return [
        max(
            whole,
            key=lambda n: (n.lower() in ("label", "target"), bool(named_role(n)), not _is_numeric(head[n])),
        )
    ]


def _likely_role(name: str, cells: pd.Series) -> str:
    parts, numeric = set(bare_words(name)), _is_numeric(cells)
    if parts & _TIME_WORDS or cells.dtype.kind in "mM":
        return "time"
    values = cells.dropna().to_numpy(dtype=float) if numeric else np.empty(0)
    steps = np.diff(values)
    rises = len(steps) > 1 and (steps >= 0).mean() > 0.9 and values[-1] > values[0]
    if rises and (parts & _MAYBE_TIME_WORDS or named_unit(" ".join(parts)) or epoch_unit(values[0])):
        return "time"
    if role := named_role(name):
        measures = numeric and role == "sensor" and len(np.unique(values)) > max(20, len(values) / 2)
        return "signal" if measures else role
    if parts == {"id"}:
        return "subject" if cells.duplicated().any() else "ignored"
    if "unnamed" in parts or (parts & _IGNORED_WORDS and parts <= _IGNORED_WORDS | _QUALIFIERS):
        return "ignored"
    if parts & _ONLY_LABEL_WORDS or (not numeric and named_role(name.rstrip("0123456789")) == "label"):
        return "label"
    if (parts and parts <= _CALENDAR_WORDS) or (numeric and _names_identifier(name)):
        return "ignored"
    if numeric:
        return "ignored" if len(steps) > 10 and (steps == 1).all() and not parts & names.AXES else "signal"
    if _holds_dates(cells):
        return "time"
    if meant_as_numbers(stripped(cells)):
        return "signal"
    if parts & _PLACE_WORDS or _names_sensors(cells):
        return "sensor"
    return "text"


def _names_identifier(name: str) -> bool:
    return any(word in _IDENTIFIER_WORDS for word in bare_words(name)[-1:])


def _names_sensors(cells: pd.Series) -> bool:
    texts = [str(text).lower() for text in cells.dropna().unique()]
    return len(texts) > 1 and all(map(names.SENSOR_NAME.fullmatch, texts))


def _lone_y(head: pd.DataFrame) -> str | None:
    """Return the column "y" if it holds a few codes and has no "x" beside it, and so is no axis."""
    names = {bare_words(name): name for name in head.columns}
    if (name := names.get(("y",))) is None or names.keys() & {("x",), ("z",)}:
        return None
    return name if head[name].dtype.kind in "iub" and head[name].nunique() <= len(head) / 20 else None


def _is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf"


def _ticks_evenly(cells: pd.Series) -> bool:
    steps = np.diff(cells.to_numpy(dtype=float)) if _is_numeric(cells) else np.empty(0)
    return len(steps) > 10 and bool((steps > 0).all()) and steps.std() < steps.mean() / 3


def _holds_dates(cells: pd.Series) -> bool:
    try:
        return bool(np.isfinite(seconds_of_dates(cells, "")).any())
    except ValueError:
        return False
