"""From the files that belong together to recordings, whose sensors share one clock."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..exceptions import quoted
from ..parallel import Progress, no_progress, part_of
from .clocks import to_seconds
from .labels import Track
from .names import sensors_of
from .parts import Part, parts_of, unit_of
from .patterns import Fields
from .settings import Settings
from .sound import read_sound
from .sources import blaming
from .streams import Stream, Timeline
from .survey import SIGNALS, SOUND, Entry, Survey


@dataclass
class Recording:
    """Sensors that ran together. Their times are seconds since `origin`, which is on the files' clock."""

    subject: str
    own_name: str  # may recur in other subjects
    name: str
    files: list[str]
    origin: float = 0.0
    units: list[str] = field(default_factory=list)
    streams: list[Stream] = field(default_factory=list)
    tracks: list[Track] = field(default_factory=list)
    clocks: dict[str, str] = field(default_factory=dict)  # for each file, where its times came from
    sensors: dict[str, list[str]] = field(default_factory=dict)  # for each file
    devices: dict[str, str] = field(default_factory=dict)  # for each sensor; empty where none is named

    @property
    def end(self) -> float:
        """When the last sensor stops."""
        return max(float(stream.timeline.last[-1]) for stream in self.streams)


def files_together(survey: Survey) -> list[list[Entry]]:
    """Return the groups of files whose names differ only in the sensor."""
    groups: dict[Fields, list[Entry]] = {}
    for entry in survey.of_kind(SIGNALS, SOUND):
        groups.setdefault(replace(entry.fields, sensor=""), []).append(entry)
    return list(groups.values())


def read_recordings(
    entries: Sequence[Entry], settings: Settings, progress: Progress = no_progress
) -> Iterator[tuple[Recording, float]]:
    """Yield the recordings in one group of files, each with its share of the group. Long tables hold many."""
    grouped: dict[tuple[str, str], list[Part]] = {}
    for number, entry in enumerate(entries):
        reading = part_of(progress, number / len(entries), (number + 1) / len(entries))
        with blaming(entry.source.name):
            is_sound = entry.kind == SOUND
            for part in [_sound(entry, reading)] if is_sound else parts_of(entry, settings.columns, reading):
                grouped.setdefault((part.subject, part.recording), []).append(part)
    if len(grouped) == 2:
        _join_unnamed(grouped, entries[0].fields)
    count = len(grouped)
    for key in list(grouped):
        yield _recording(*key, entries[0].fields.label, grouped.pop(key), settings), 1 / count


def _join_unnamed(grouped: dict[tuple[str, str], list[Part]], fields: Fields) -> None:
    """Sound has no columns, so it belongs to the one recording that the table beside it names."""
    if unnamed := grouped.pop((fields.subject, fields.recording), None):
        next(iter(grouped.values())).extend(unnamed)


def _sound(entry: Entry, progress: Progress) -> Part:
    assert isinstance(entry.source.content, Path)
    times, channels = read_sound(entry.source.content, progress)
    fields = entry.fields
    return Part(entry, fields.subject, fields.recording, fields.sensor or "audio", channels, own_times=times)


def _recording(subject: str, own_name: str, label: str, parts: list[Part], settings: Settings) -> Recording:
    files = list(dict.fromkeys(part.file for part in parts))
    name = " ".join(dict.fromkeys(filter(None, [subject, label, own_name]))) or files[0]
    recording = Recording(subject, own_name, name, files)
    units = unit_of(parts, settings.unit)
    recording.units = list(dict.fromkeys(unit for unit in units if unit))
    seconds = [_seconds(part, unit, settings) for part, unit in zip(parts, units, strict=True)]
    timed = [times[0] for times, unit in zip(seconds, units, strict=True) if unit]
    lengths = [times[-1] for times, unit in zip(seconds, units, strict=True) if not unit]
    # A file without a clock begins with the others, or at zero if their clock counts from there.
    from_zero = not timed or (bool(lengths) and 0 <= min(timed) < max(lengths) / 2)
    recording.origin = 0.0 if from_zero else float(min(timed))
    owners: dict[str, str] = {}
    for part, unit in zip(parts, units, strict=True):
        times = seconds.pop(0)
        with blaming(part.file):
            _add(recording, part, np.round(times - recording.origin, 6) if unit else times, unit, settings)
            for stream in recording.streams[len(owners) :]:
                if stream.name in owners:
                    raise ValueError(
                        f"This file and '{owners[stream.name]}' both hold the sensor '{stream.name}' of the "
                        "same recording. Tell them apart with {sensor} or {recording} in the Pattern."
                    )
                owners[stream.name] = part.file
    if not recording.streams:
        raise ValueError(f"There are no measurements in {quoted(files)}. Check the roles under Columns.")
    _check_clocks(recording.streams, owners)
    if label:
        recording.tracks = [Track.of_intervals(np.zeros(1), np.full(1, np.inf), [label], recording.end)]
    return recording


def _seconds(part: Part, unit: str | None, settings: Settings) -> np.ndarray:
    if part.own_times is not None:
        return part.own_times
    if unit:
        with blaming(part.file):
            return to_seconds(part.times, unit)
    rate = settings.rate.get(part.device) if isinstance(settings.rate, Mapping) else settings.rate
    if rate is None:
        raise ValueError(
            f"'{part.file}' has no time column. Set one to Time under Columns, or enter the Rate at which "
            "it was sampled. In a script, pass columns or rate."
        )
    return np.arange(len(part)) / rate


def _add(recording: Recording, part: Part, times: np.ndarray, unit: str | None, settings: Settings) -> None:
    timeline, is_sound = Timeline(times, settings.size), part.own_times is not None
    source = f"'{part.clock}' in {unit}" if unit else "the stated rate"
    recording.clocks[part.file] = "sound" if is_sound else f"{source}, {timeline.rate:.4g} Hz"
    if part.labels is not None:
        recording.tracks.append(_track(timeline, part.labels, only_labels=not part.channels))
    streams = [Stream(part.device, timeline, part.channels, True)] if is_sound else []
    for name, axes in (
        {} if is_sound or not part.channels else sensors_of([*part.channels], part.device).items()
    ):
        streams += _streams(
            name, {axis: part.channels[c] for axis, c in axes.items()}, timeline, settings.size
        )
    recording.streams += streams
    recording.devices |= {stream.name: part.device for stream in streams}
    recording.sensors.setdefault(part.file, []).extend(stream.name for stream in streams)


def _track(timeline: Timeline, labels: pd.Categorical | np.ndarray, only_labels: bool) -> Track:
    if (
        isinstance(labels, np.ndarray)
        or not only_labels
        or len(labels) > 10 * np.count_nonzero(np.diff(labels.codes)) + 10
    ):
        return Track.of_samples(timeline, labels)
    # A list of the moments at which the label changes.
    ends = np.append(timeline.times[1:], timeline.times[-1] + 1e7)
    return Track.of_categories(timeline.times, ends, labels)


def _streams(name: str, channels: dict[str, Any], timeline: Timeline, size: float) -> list[Stream]:
    """A sensor has the rows in which all its channels have values; it is silent in the others."""
    missing = {axis: np.isnan(values) for axis, values in channels.items()}
    missing = {axis: mask for axis, mask in missing.items() if not mask.all()}
    if not missing:
        return []
    whole = ~np.logical_or.reduce(list(missing.values()))
    if whole.all():
        return [Stream(name, timeline, {axis: channels[axis] for axis in missing})]
    if 2 * whole.sum() < max((~mask).sum() for mask in missing.values()):  # they have rates of their own
        return [
            s for axis in missing for s in _streams(f"{name}_{axis}", {"": channels[axis]}, timeline, size)
        ]
    kept = {axis: channels[axis][whole] for axis in missing}
    return [Stream(name, Timeline(timeline.times[whole], size), kept)]


def _check_clocks(streams: list[Stream], owners: dict[str, str]) -> None:
    spans: dict[str, list[float]] = {}
    for stream in streams:
        spans.setdefault(owners[stream.name], []).extend([stream.timeline.first[0], stream.timeline.last[-1]])
    files = sorted(spans, key=lambda file: min(spans[file]))
    for count in range(1, len(files)):
        last = max(files[:count], key=lambda file: max(spans[file]))
        if (gap := min(spans[files[count]]) - max(spans[last])) >= 0:
            raise ValueError(
                f"'{last}' shares no moment with {quoted(files[count:])}, though they were taken for one "
                f"recording: it ends {gap:,.0f} s earlier. Put their times on one clock and time zone, "
                "or tell them apart with {recording} in the Pattern."
            )
