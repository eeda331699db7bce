"""What each file of a folder is taken for, from its name and its first rows."""

import filecmp
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..exceptions import quoted
from ..limits import check_limit
from ..parallel import Progress, no_progress
from . import names
from .clocks import epoch_unit, seconds_of_dates
from .columns import Roles, find_roles, interval_columns, with_role
from .one_hot import is_binary
from .patterns import Fields, Pattern
from .proposal import Evidence, propose_pattern
from .settings import MOST_BYTES, MOST_CHANNELS, UNITS, Settings
from .sources import EMPTY, HEAD_ROWS, Source, blaming
from .training import pattern_as_in_training

SIGNALS, SOUND, LABELS, LEFT_OUT, BAD = "signals", "sound", "labels", "left out", "bad"
NO_RECORDING = "It is neither a CSV nor a WAV file."
_ABOUT_THE_STUDY = re.compile(
    r"subjects|participants|patients|users|people|demograph\w*|meta|metadata|info\w*|readme|codebook|summary"
    r"|notes"
)
_COPY = re.compile(r"( ?\(\d+\)|( -)? copy( \(?\d+\)?)?)(?=\.\w+$)", re.I)
#: Recording apps write these beside the signals, with the time of the recording in them.
_METADATA = re.compile(r"(^|/)meta(data)?(/|\.csv$)", re.I)


@dataclass(frozen=True)
class Entry:
    """A file or table, and what it is taken for."""

    source: Source
    kind: str
    roles: Roles = field(default_factory=dict)
    fields: Fields = field(default_factory=Fields)
    remark: str = ""  # why it is left out, or bad
    measured: bool = False  # its labels are fractions, and so are read as numbers and not as text
    binary: frozenset[str] = frozenset()  # the columns whose first rows hold only 0 and 1


@dataclass(frozen=True)
class Survey:
    """All the files, and the pattern that their names were read by."""

    entries: list[Entry]
    pattern: str
    is_from_model: bool = False  # said of the pattern

    def of_kind(self, *kinds: str) -> list[Entry]:
        """Return the entries of the given kinds."""
        return [entry for entry in self.entries if entry.kind in kinds]

    @property
    def roles(self) -> Roles:
        """The role of every column of the recordings."""
        return {name: role for entry in self.of_kind(SIGNALS) for name, role in entry.roles.items()}

    def check(self) -> None:
        """Refuse a folder with bad files, or with no recordings."""
        if bad := self.of_kind(BAD):
            others = f"\nThese cannot be read either: {quoted(e.source.name for e in bad[1:])}."
            raise ValueError(bad[0].remark + (others if bad[1:] else ""))
        if not self.of_kind(SIGNALS, SOUND):
            found = "".join(f" '{entry.source.name}': {entry.remark}" for entry in self.entries[:3])
            raise ValueError(f"There are no recordings.{found}")


def survey(
    sources: Sequence[Source], settings: Settings, labels: Source | None, progress: Progress = no_progress
) -> Survey:
    """Look at every file. One that cannot be read is listed as bad, with its cause."""
    chosen = Pattern(settings.pattern) if settings.pattern else None
    known: dict[Any, Entry] = {}
    entries = []
    for number, source in enumerate(sources):
        progress(number / len(sources))
        if labels is None or not source.suffix or not labels.suffix or not _same_file(source, labels):
            entries.append(_entry(source, settings, chosen, known))
    entries = _without_side_tables(_without_copies(entries), has_labels=labels is not None)
    if labels is not None:
        entries.append(Entry(labels, LABELS))
    recordings = [entry for entry in entries if entry.kind in (SIGNALS, SOUND)]
    has_label_table = any(entry.kind == LABELS for entry in entries)
    propose = cache(lambda: _proposed(recordings, has_label_table))
    paths = [entry.source.name for entry in recordings]
    from_model = None if chosen else pattern_as_in_training(paths, settings, propose)
    text = settings.pattern or from_model or propose()
    pattern = chosen or Pattern(text)
    entries = [_matched(entry, pattern, text, chosen is not None) for entry in entries]
    return Survey(_with_sensors_spelled_alike(entries), text, bool(from_model))


def _without_copies(entries: list[Entry]) -> list[Entry]:
    """A file's copy would count as another recording, and could be tested after training on the original."""
    paths = {e.source.name: e.source.content for e in entries if isinstance(e.source.content, Path)}
    result = []
    for entry in entries:
        name, original = entry.source.name, _COPY.sub("", entry.source.name)
        is_named_so = entry.kind in (SIGNALS, SOUND) and original != name and {name, original} <= paths.keys()
        if is_named_so and filecmp.cmp(paths[name], paths[original], shallow=False):
            entry = replace(entry, kind=LEFT_OUT, remark=f"It is a copy of '{original}'.")
        result.append(entry)
    return result


def _with_sensors_spelled_alike(entries: list[Entry]) -> list[Entry]:
    """One subject's "ACC" and another's "acc" are one view."""
    first = {entry.fields.sensor.lower(): entry.fields.sensor for entry in reversed(entries)}
    return [replace(e, fields=replace(e.fields, sensor=first[e.fields.sensor.lower()])) for e in entries]


def _same_file(one: Any, other: Any) -> bool:
    return one.content.resolve() == other.content.resolve()


def _entry(source: Source, settings: Settings, chosen: Pattern | None, known: dict[Any, Entry]) -> Entry:
    is_known = isinstance(source.content, pd.DataFrame) or source.suffix in (".csv", ".wav")
    if not is_known and not (chosen and chosen.match(source.name) and source.suffix in (".txt", ".dat")):
        return Entry(source, LEFT_OUT, remark=NO_RECORDING)
    try:
        with blaming(source.name):
            check_limit("It has {} bytes", source.n_bytes, MOST_BYTES, "Split it into parts.")
            if source.suffix == ".wav":
                return Entry(source, SOUND)
            if (header := source.header) not in known:
                known[header] = _by_first_rows(source, settings)
    except ValueError as error:
        return Entry(source, BAD, remark=str(error))
    return replace(known[header], source=source)


def _by_first_rows(source: Source, settings: Settings) -> Entry:
    head = source.head()
    if head.empty:
        raise ValueError("It has a header, but no rows.")
    roles = find_roles(head, settings.columns)
    bounds = interval_columns(list(roles))
    channels = [name for name in with_role(roles, "signal") if name not in (bounds or ())]
    if bounds and len(channels) <= 1:
        return Entry(source, LABELS, roles)
    check_limit("It has {} signals", len(channels), MOST_CHANNELS, "Each row must be one moment in time.")
    keys = with_role(roles, "subject") + with_role(roles, "recording")
    if not keys and not with_role(roles, "time") and roles[first := head.columns[0]] != "signal":
        keys = [first] if names.words(first) == ("id",) or head[first].dtype.kind == "O" else []
    if keys and 1 < len(head) < HEAD_ROWS and not head.duplicated(keys).any():
        return Entry(
            source,
            LEFT_OUT,
            roles,
            remark="It has one row for each subject or recording, so it holds no signals.",
        )
    labels = [head[name] for name in with_role(roles, "label")]
    fractions = any(cells.dtype.kind == "f" and (cells.dropna() % 1).any() for cells in labels)
    binary = frozenset(name for name in roles if is_binary(head[name]))
    return Entry(source, SIGNALS, roles, measured=fractions and settings.target != "classes", binary=binary)


def _without_side_tables(entries: list[Entry], has_labels: bool) -> list[Entry]:
    """Set aside the tables that lie beside the recordings, and use one of labels if no other is at hand."""
    recordings = [entry for entry in entries if entry.kind in (SIGNALS, SOUND)]
    has_labels |= any(with_role(e.roles, "label") and with_role(e.roles, "signal") for e in recordings)
    has_others = not all(map(_describes_study, recordings))
    result = []
    for entry in entries:
        name = entry.source.name.rpartition("/")[2]
        untimed = not with_role(entry.roles, "time")
        if has_others and _describes_study(entry):
            entry = replace(
                entry,
                kind=LEFT_OUT,
                remark="Its name says that it describes the study and is not a recording.",
            )
        elif entry.kind == BAD and entry.remark.endswith(EMPTY) and _names_only_labels(name):
            entry = replace(entry, kind=LEFT_OUT, remark="It is an empty table of labels.")
        elif entry.kind == LEFT_OUT and {"subject", "recording"} & set(entry.roles.values()):
            entry = replace(entry, kind=LABELS) if names.LABEL_WORDS & set(names.words(name)) else entry
        elif entry.kind == SIGNALS and untimed and not with_role(entry.roles, "signal"):
            entry = replace(entry, kind=LEFT_OUT, remark="It has neither times nor signals.")
        if entry.kind == LABELS and has_labels:
            entry = replace(
                entry, kind=LEFT_OUT, remark="It is a table of labels, but other labels are used."
            )
        result.append(entry)
    return result


def _describes_study(entry: Entry) -> bool:
    if entry.kind not in (SIGNALS, BAD):
        return False
    is_named_so = any(map(_ABOUT_THE_STUDY.fullmatch, names.words(entry.source.name.rpartition("/")[2])))
    return bool(_METADATA.search(entry.source.name)) or (is_named_so and not with_role(entry.roles, "time"))


def _names_only_labels(name: str) -> bool:
    return set(names.words(name)) <= names.LABEL_WORDS | {"csv"}


def _proposed(recordings: list[Entry], has_label_table: bool) -> str:
    by_name = {entry.source.name: entry for entry in recordings}
    given = {role for entry in recordings for role in entry.roles.values()}
    evidence = Evidence(
        given | ({"label"} if has_label_table else set()),
        start=lambda name: _first_date(by_name[name]),
        header=lambda name: set(with_role(by_name[name].roles, "signal")),
        label=cache(lambda name: _first_label(by_name[name])),
    )
    return propose_pattern(list(by_name), evidence, all(entry.source.suffix for entry in recordings))


def _first_label(entry: Entry) -> str:
    with blaming(entry.source.name):
        return "".join(str(v) for name in with_role(entry.roles, "label") for v in entry.source.head(1)[name])


def _first_date(entry: Entry) -> float | None:
    for name in with_role(entry.roles, "time"):
        with blaming(entry.source.name):
            cells = entry.source.head(5)[name].dropna()
            times = cells.to_numpy() if cells.dtype.kind in "iuf" else seconds_of_dates(cells, name)
        if len(times) and (unit := epoch_unit(np.min(times))):
            return np.min(times) / UNITS[unit]
    return None


def _matched(entry: Entry, pattern: Pattern, text: str, is_chosen: bool) -> Entry:
    if entry.kind not in (SIGNALS, SOUND, BAD):
        return entry
    if fields := pattern.match(entry.source.name):
        return replace(entry, fields=fields)
    if is_chosen:
        return replace(entry, kind=LEFT_OUT, remark=f"It does not fit the pattern '{text}'.")
    remark = entry.remark or f"'{entry.source.name}' is named unlike the other files. Edit the Pattern."
    return replace(entry, kind=BAD, remark=remark)
