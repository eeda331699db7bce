"""Splits a file into parts that each have one recording, one device and one clock."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..parallel import Progress
from .clocks import chosen_unit, epoch_unit, possible_units, restarts
from .columns import with_role
from .labels import MOST_CODES
from .names import AXES, bare_words
from .one_hot import merged_labels
from .sources import HEAD_ROWS, blaming, read_columns
from .survey import Entry

_KEYS = ("subject", "recording", "sensor")


@dataclass(frozen=True)
class Part:
    """Rows in the order of their times."""

    entry: Entry
    subject: str
    recording: str
    device: str
    channels: dict[str, np.ndarray]
    labels: pd.Categorical | np.ndarray | None = None
    clock: str | None = None  # the time column
    times: np.ndarray = field(default_factory=lambda: np.empty(0))  # in that column's unit
    is_dated: bool = False  # the column held dates, which are now seconds
    own_times: np.ndarray | None = None  # of sound, in seconds

    def __len__(self) -> int:
        return len(next(iter(self.channels.values()), self.times))

    @property
    def file(self) -> str:
        """The name of the file."""
        return self.entry.source.name


def parts_of(entry: Entry, chosen: Collection[str], progress: Progress) -> Iterator[Part]:
    """Read a file, and yield its parts. What its name says overrules its subject column.

    `chosen` names the columns whose roles the user has set.
    """
    roles, fields = entry.roles, entry.fields
    label, *more_labels = with_role(roles, "label") or [""]
    columns, dated = read_columns(
        entry.source, roles | ({label: "signal"} if label and entry.measured else {}), progress
    )
    if more_labels:
        advice = "Under Columns, choose the one Label to predict, or give this column another role."
        columns[label] = merged_labels({name: columns.pop(name) for name in (label, *more_labels)}, advice)
    keys = {role: with_role(roles, role) for role in _KEYS}
    if fields.subject:
        keys["subject"] = []
    if label and not entry.measured:
        _check_no_label_codes(columns, label, [n for n in with_role(roles, "signal") if n not in chosen])
    serials = [name for name in keys["sensor"] if name not in chosen and _is_serial(name, columns, keys)]
    keys["sensor"] = [name for name in keys["sensor"] if name not in serials]
    clocks = _channels_by_clock(with_role(roles, "signal"), with_role(roles, "time"), columns)
    groups = _rows_by_key(columns, [name for some in keys.values() for name in some])
    clock = next(iter(clocks))
    if (
        label
        and clock
        and not entry.measured
        and _restarts_with_label(groups, columns[clock], columns[label].codes)
    ):
        keys["recording"].append(label)
        groups = _rows_by_key(columns, [name for some in keys.values() for name in some])
    for values, rows in groups:
        named = ["_".join(filter(None, [getattr(fields, r), *map(values.get, keys[r])])) for r in _KEYS]
        if fields.sensor and [values[name].lower() for name in keys["sensor"]] == [fields.sensor.lower()]:
            named[2] = fields.sensor
        for clock, signals in clocks.items():
            used = rows if clock is None else _in_time_order(columns, clock, signals, rows)
            channels = {name: columns[name][used] for name in signals}
            labels = columns[label][used] if label else None
            times = columns[clock][used] if clock else np.empty(0)
            if len(times) or not clock:
                yield Part(
                    entry, named[0], named[1], named[2], channels, labels, clock, times, clock in dated
                )


def unit_of(parts: Sequence[Part], stated: str | None) -> list[str | None]:
    """Return the unit of each part's times, or None where it has no time column."""
    possible = [
        ["s"]
        if part.is_dated
        else [stated]
        if stated
        else possible_units(part.clock, part.times)
        if part.clock
        else []
        for part in parts
    ]
    settled = {units[0] for units in possible if len(units) == 1}
    chosen = []
    for part, units in zip(parts, possible, strict=True):
        with blaming(part.file):
            chosen.append(
                chosen_unit(part.clock, part.times, units, () if part.is_dated else settled)
                if part.clock
                else None
            )
    return chosen


def _check_no_label_codes(columns: dict[str, Any], label: str, signals: list[str]) -> None:
    """Refuse a signal of small whole numbers that follows from the label, such as the label's code."""
    codes = columns[label].codes
    for name in signals:
        values = columns[name]
        head = values[:HEAD_ROWS]
        if not (head == np.clip(head.round(), -1, MOST_CODES)).all():
            continue
        firsts = np.flatnonzero(np.append(True, (values[1:] != values[:-1]) | (codes[1:] != codes[:-1])))
        values, labels = values[firsts], codes[firsts]
        if len(np.unique(values)) > 1 and len(np.unique(labels)) == len({*zip(values, labels, strict=True)}):
            raise ValueError(
                f"Column '{name}' has one number for each value of '{label}', so it would give the label "
                "away. Under Columns, set it to Ignored, or choose Signal if it really is a measurement."
                " In a script, pass its role in columns."
            )


def _is_serial(name: str, columns: dict[str, Any], keys: dict[str, list[str]]) -> bool:
    """Whether a column holds serial numbers, which would give each subject a view of their own."""
    if "device" not in "".join(bare_words(name)):
        return False
    if not all(any(map(str.isdigit, text)) for text in columns[name].categories if text):
        return False
    groups = _rows_by_key(columns, keys["subject"] + keys["recording"])
    return all(np.ptp(columns[name].codes[rows]) == 0 for _, rows in groups)


def _channels_by_clock(
    signals: list[str], clocks: list[str], columns: dict[str, Any]
) -> dict[str | None, list[str]]:
    """A signal follows the time column that is named after its sensor, and else the best one."""
    if len(clocks) < 2:
        return {clocks[0] if clocks else None: signals}
    heads = {name: columns[name][~np.isnan(columns[name])][:10_000] for name in clocks}
    ticks = {name: len(np.unique(head)) for name, head in heads.items()}

    def merit(name: str) -> tuple[bool, bool]:
        # Dates align the files of a recording, which times from each file's own start cannot.
        # In a long table, one device may write dates where another writes the time since it was switched on.
        is_dated = ticks[name] and all(epoch_unit(end(columns[name])) for end in (np.nanmin, np.nanmax))
        return 4 * ticks[name] > max(ticks.values()), bool(is_dated)

    merits = {name: merit(name) for name in clocks}
    result: dict[str | None, list[str]] = {}
    for signal in signals:
        own = set(bare_words(signal)) - AXES
        clock = max(clocks, key=lambda name: (len(own & set(bare_words(name))), *merits[name]))
        result.setdefault(clock, []).append(signal)
    return result or {max(clocks, key=merit): []}


def _rows_by_key(columns: dict[str, Any], keys: list[str]) -> list[tuple[dict[str, str], Any]]:
    if not keys:
        return [({}, slice(None))]
    frame = pd.DataFrame({name: columns[name] for name in keys})
    groups = []
    for key, rows in frame.groupby(keys, observed=True, sort=False).indices.items():
        values = dict(zip(keys, key if isinstance(key, tuple) else [key], strict=True))
        if empty := [name for name, value in values.items() if not value]:
            if all(np.isnan(c[rows]).all() for c in columns.values() if isinstance(c, np.ndarray)):
                continue  # blank lines
            raise ValueError(f"Column '{empty[0]}' is empty in row {rows[0] + 1}.")
        groups.append((values, slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] < len(rows) else rows))
    return groups


def _restarts_with_label(groups: list[tuple[Any, Any]], times: np.ndarray, codes: np.ndarray) -> bool:
    """Whether each activity was recorded by itself, so that the clock starts again with each label."""
    changes = []
    for _, rows in groups:
        again = restarts(times[rows])
        changes += (codes[rows][again] != codes[rows][again - 1]).tolist()
    return bool(changes) and all(changes)


def _in_time_order(columns: dict[str, Any], clock: str, signals: list[str], rows: Any) -> Any:
    times = columns[clock][rows]
    if not np.isnan(times[0]) and (times[1:] >= times[:-1]).all():
        return rows
    rows, untimed = np.arange(len(columns[clock]))[rows], np.isnan(times)
    for name in signals:
        if len(stray := rows[untimed][~np.isnan(columns[name][rows[untimed]])]):
            raise ValueError(f"Row {stray[0] + 1} has a value in '{name}', but no time in '{clock}'.")
    rows, times = rows[~untimed], times[~untimed]
    if len(again := restarts(times)):
        raise ValueError(
            f"The time in '{clock}' starts again in row {rows[again[0]] + 1}. If the file holds several "
            "recordings or sensors, set the column that tells them apart to Recording or Sensor under "
            "Columns."
        )
    return rows[np.argsort(times, kind="stable")]
