"""Tables that give labels to intervals of time, or to whole recordings."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from ..data.text import labels, stripped
from ..exceptions import quoted
from . import names
from .clocks import DAY, epoch_unit, is_date, named_unit, seconds_of_dates, to_seconds
from .columns import interval_columns, named_role, with_role
from .digit_times import DIGIT_UNITS, fits_digits
from .labels import Track
from .one_hot import is_binary, merged_labels
from .recordings import Recording
from .settings import UNITS
from .sources import Source, blaming


class LabelTable:
    """A table with a label column; a start and an end, or a subject or recording, or all of those.

    A table that is `one_of_several` is for the recordings whose paths have the words of its own.
    """

    def __init__(self, source: Source, one_of_several: bool) -> None:
        self.name = source.name
        self.scope = _path_words(source.name) if one_of_several else Counter()
        with blaming(source.name):
            frame = source.head(None, dtype=str, keep_default_na=False)
            frame = frame[(frame.astype(str) != "").any(axis=1)]
            self.bounds = interval_columns(list(frame.columns))
            roles = {name: named_role(name) or "" for name in frame if name not in (self.bounds or ())}
            self.subjects, self.recordings = (
                _rows_by_value(frame, with_role(roles, role)) for role in ("subject", "recording")
            )
            self.column, self.texts = _labels(frame, roles)
            if self.bounds:
                self._read_times(frame, *self.bounds)
            elif not self.subjects and not self.recordings:
                raise ValueError("A table of labels needs a start and an end, or a subject or a recording.")
        self.takers: list[set[str]] = [set() for _ in self.texts]  # the recordings that each row went to
        self.readings: set[str] = set()  # how its times were understood

    def _read_times(self, frame: pd.DataFrame, start: str, end: str) -> None:
        self.starts, dated = _times(frame[start], start)
        self.unit = "s" if dated else named_unit(start) or epoch_unit(np.min(self.starts, initial=np.inf))
        self.ends = _times(frame[end], end)[0]  # or the durations
        self.has_durations, self.duration_unit = "duration" in names.words(end), named_unit(end)
        lengths = self.ends + 0 * self.starts if self.has_durations else self.ends - self.starts
        if len(wrong := np.flatnonzero(~(lengths >= 0))):
            raise ValueError(f"Row {frame.index[wrong[0]] + 1} lacks a time, or ends before it starts.")

    def _seconds(self, rows: np.ndarray, unit: str) -> tuple[np.ndarray, np.ndarray] | None:
        """The starts and the ends of these rows, or None if their times cannot be in this unit."""
        starts, ends = self.starts[rows], self.ends[rows]
        if unit in DIGIT_UNITS and not fits_digits(
            starts if self.has_durations else np.append(starts, ends), unit
        ):
            return None
        starts = to_seconds(starts, unit)
        if self.has_durations:
            return starts, starts + ends / UNITS.get(self.duration_unit or unit, 1)
        return starts, to_seconds(ends, unit)

    def track(self, recording: Recording) -> Track | None:
        """Return the labels of a recording, or None if no row is about it."""
        rows = self._rows_about(recording)
        if not len(rows):
            return None
        starts, ends = np.zeros(len(rows)), np.full(len(rows), recording.end)
        if self.bounds:
            starts, ends = self._on_clock_of(recording, rows)
        elif len(set(self.texts[rows])) > 1:
            raise ValueError(
                f"'{self.name}' gives this recording several labels: "
                f"{quoted(sorted(set(self.texts[rows])))}. Keep one, or give each a start and an end."
            )
        inside = (ends > 0) & (starts < recording.end)
        for row in rows[inside]:
            self.takers[row].add(recording.name)
        return Track.of_intervals(starts[inside], ends[inside], self.texts[rows[inside]], recording.end)

    def _rows_about(self, recording: Recording) -> np.ndarray:
        if self.scope and not any(self.scope <= _path_words(file) for file in recording.files):
            return np.empty(0, dtype=int)
        paths = [PurePosixPath(file) for file in recording.files]
        aliases = [recording.name, recording.own_name, *recording.files]
        aliases += [text for path in paths for text in (path.name, path.stem, str(path.with_suffix("")))]
        rows = np.arange(len(self.texts))
        if self.subjects and (recording.subject or not self.recordings):
            rows = _rows_named(self.subjects, [recording.subject] if recording.subject else aliases)
        return np.intersect1d(rows, _rows_named(self.recordings, aliases)) if self.recordings else rows

    def _on_clock_of(self, recording: Recording, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The times are on the files' clock, unless they fit far better when counted from the start."""
        origin, readings = recording.origin, []
        for unit in [self.unit] if self.unit else dict.fromkeys([*recording.units, "s", "ms"]):
            if (seconds := self._seconds(rows, unit)) is None:
                continue
            (starts, ends), zeros = seconds, {"on the files' clock": origin}
            if not is_date(starts.min()) and unit not in DIGIT_UNITS:
                zeros["from each recording's start"] = 0.0
                zeros |= {"since midnight (UTC)": origin % DAY} if is_date(origin) else {}
            for called, zero in zeros.items():
                first, last = starts.min() - zero, ends.max() - zero
                shared = max(0, min(last, recording.end) - max(first, 0))
                fit = shared / (max(last, recording.end) - min(first, 0))
                readings.append((fit, starts - zero, ends - zero, f"{unit} {called}"))
        best = max(fit for fit, *_ in readings)
        _, starts, ends, called = next(reading for reading in readings if reading[0] >= best / 4)
        if best:
            self.readings.add(called)
        return starts, ends

    def check_use(self) -> None:
        """Refuse a table whose intervals went to several recordings that it does not tell apart."""
        shared = next((takers for takers in self.takers if len(takers) > 1), None)
        if shared and self.bounds and not self.recordings and not is_date(self._first_second):
            raise ValueError(
                f"'{self.name}' does not say which recording an interval is in: {quoted(sorted(shared))}. "
                "Give it a column named 'recording'."
            )

    @property
    def _first_second(self) -> float:
        return self.starts.min() / UNITS[self.unit or "s"]


def _labels(frame: pd.DataFrame, roles: dict[str, str]) -> tuple[str, np.ndarray]:
    """The name of the label, and its value in each row."""
    others = with_role(roles, "label") or with_role(roles, "")
    if len(others) > 1 and all(is_binary(frame[name]) for name in others):
        columns = {name: pd.Categorical(labels(frame[name])) for name in others}
        return "label", np.asarray(merged_labels(columns, "Keep one of the columns."), dtype=object)
    candidates = with_role(roles, "label")[:1] or with_role(roles, "")
    if len(candidates) != 1:
        raise ValueError(
            f"It is not clear which of the columns {quoted(roles)} holds the labels. Name that one 'label'."
        )
    return candidates[0], labels(frame[candidates[0]]).to_numpy()


def _times(cells: pd.Series, name: str) -> tuple[np.ndarray, bool]:
    """Numbers, or else dates as seconds; and whether they were dates."""
    if cells.dtype.kind not in "mM":
        texts = stripped(cells)
        numbers = pd.to_numeric(texts, errors="coerce")
        if (numbers.notna() | (texts == "")).all():
            return numbers.to_numpy(dtype=float), False
    return seconds_of_dates(cells, name), True


def _key(text: str) -> tuple[str, ...]:
    """The same for "S01" and "s1"."""
    return tuple(word.lstrip("0") or "0" for word in names.words(text))


def _rows_by_value(frame: pd.DataFrame, columns: list[str]) -> dict[tuple[str, ...], list[int]]:
    rows: dict[tuple[str, ...], list[int]] = {}
    for row, cells in enumerate(zip(*(labels(frame[name]) for name in columns), strict=True)):
        rows.setdefault(_key("_".join(cells)), []).append(row)
    return rows


def _rows_named(rows: dict[tuple[str, ...], list[int]], aliases: Sequence[str]) -> np.ndarray:
    """A table may also have only the numbers of the names: 1 for "s01"."""
    keys = {_key(alias) for alias in aliases}
    if not keys & rows.keys():
        keys = {tuple(filter(str.isdigit, key)) for key in keys}
    return np.array(sorted(row for key in keys if key for row in rows.get(key, ())), dtype=int)


def _path_words(path: str) -> Counter[str]:
    parts = str(PurePosixPath(path).with_suffix("")).lower().replace("/", "_").replace("-", "_").split("_")
    about_labels = names.LABEL_WORDS | names.vocabulary("intervals events segments")
    return Counter(part for part in parts if part not in about_labels)
