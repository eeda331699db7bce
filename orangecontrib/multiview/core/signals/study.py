"""Cuts every recording of a study into windows, one recording at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np

from ..exceptions import counted, quoted
from ..limits import check_limit, check_views
from ..parallel import Progress, no_progress, part_of, single_threaded_blas
from . import sound
from .columns import with_role
from .features import feature_names, features
from .label_tables import LabelTable
from .labels import WindowLabels, label_windows
from .preview import Preview, preview_of
from .recordings import Recording, files_together, read_recordings
from .settings import MOST_OUTPUT_CELLS, Settings
from .sources import blaming
from .streams import Stream, count_windows, window_starts
from .survey import LABELS, LEFT_OUT, NO_RECORDING, SIGNALS, Entry, Survey
from .training import check_known_sensors

#: Reading a file takes about this share of the time.
READING = 0.5


@dataclass
class Cut:
    """A recording's windows, without its samples."""

    subject: str
    name: str
    entries: Sequence[Entry]
    clocks: dict[str, str]
    sensors: dict[str, list[str]]
    origin: float
    starts: np.ndarray  # in seconds since the origin
    labels: WindowLabels
    #: For each view, the names of its features, and their values with shape (n_windows, n_features).
    blocks: dict[str, tuple[tuple[str, ...], np.ndarray]]


@dataclass
class Study:
    """All recordings' windows, and sentences on whatever was not used."""

    cuts: list[Cut] = field(default_factory=list)
    views: dict[str, dict[str, None]] = field(default_factory=dict)  # each sensor's features, in order
    devices: dict[str, str] = field(default_factory=dict)  # of each of those sensors
    label_name: str = "label"
    label_source: str = ""
    warnings: list[str] = field(default_factory=list)
    n_windows: int = 0
    preview: Preview | None = None  # of the first recording

    def take_features(self) -> np.ndarray:
        """Return the features of all windows, and free those of the cuts. A silent sensor's are NaN."""
        columns = [(view, name) for view, names in self.views.items() for name in names]
        place = {column: position for position, column in enumerate(columns)}
        matrix, row = np.empty((self.n_windows, len(columns))), 0
        for cut in self.cuts:
            rows = matrix[row : (row := row + len(cut.starts))]
            rows[:] = np.nan
            while cut.blocks:
                view, (names, values) = cut.blocks.popitem()
                rows[:, [place[view, name] for name in names]] = values
        return matrix


def cut_study(survey: Survey, settings: Settings, progress: Progress = no_progress) -> Study:
    """Read the surveyed files, and compute the features and labels of their windows."""
    survey.check()
    study, groups, tables = Study(), files_together(survey), label_tables(survey)
    with single_threaded_blas():
        for number, entries in enumerate(groups):
            group = part_of(progress, number / len(groups), (number + 1) / len(groups))
            done = READING
            for recording, share in read_recordings(entries, settings, part_of(group, 0, READING)):
                computing = part_of(group, done, done := done + share * (1 - READING))
                with blaming(recording.name):
                    apply_tables(recording, tables)
                    study.cuts.append(_cut(recording, entries, study, settings, computing))
                del recording  # or it would stay while the next is read
    if not study.n_windows:
        file, clock = next(iter(study.cuts[0].clocks.items()))
        raise ValueError(
            f"No recording has {settings.size:g} s without a pause. Choose a smaller Size, or check the Unit "
            f"of time. The times of '{file}' were taken from {clock}."
        )
    used = {view for cut in study.cuts for view in cut.blocks}
    study.views = {view: study.views[view] for view in sorted(used)}
    study.devices = {view: study.devices[view] for view in study.views}
    study.warnings += check_known_sensors(study.devices, settings.known_sensors)
    _check_sensors(study)
    _describe(study, survey, tables)
    return study


def read_preview(cut: Cut, settings: Settings, progress: Progress) -> Preview:
    """Read a recording again, since the study keeps no samples, and return its preview."""
    for recording, _ in read_recordings(cut.entries, settings, progress):
        if recording.name == cut.name:
            return preview_of(recording, cut.starts, settings.size, cut.labels.classes)
    raise ValueError(f"'{cut.name}' is no longer in its file. Reload the folder.")


def label_tables(survey: Survey) -> list[LabelTable]:
    """Read the survey's tables of labels."""
    entries = survey.of_kind(LABELS)
    return [LabelTable(entry.source, len(entries) > 1) for entry in entries]


def apply_tables(recording: Recording, tables: Sequence[LabelTable]) -> None:
    """Give the recording the labels of the tables, if there are any, in place of its own."""
    if tables:
        recording.tracks = [track for table in tables if (track := table.track(recording))]


def _cut(
    recording: Recording, entries: Sequence[Entry], study: Study, settings: Settings, progress: Progress
) -> Cut:
    streams, size = recording.streams, settings.size
    if (rate := max(stream.timeline.rate for stream in streams)) * size < 1.99 and recording.end > size:
        raise ValueError(
            f"It has one sample every {1 / rate:.3g} s, which is too few for windows of {size:g} s. "
            "Choose a larger Size, or check the Unit of time."
        )
    names = {stream.name: _names(stream, size) for stream in streams}
    for view, some in names.items():
        study.views.setdefault(view, {}).update(dict.fromkeys(some))
    study.devices |= recording.devices
    check_views(study.views)
    first, counts = count_windows(streams, size, settings.step)
    cells = (study.n_windows + int(counts.sum())) * sum(map(len, study.views.values()))
    check_limit("The table would have {} cells or more", cells, MOST_OUTPUT_CELLS, "Choose a longer Step.")
    starts = window_starts(first, counts, settings.step)
    starts = starts[np.logical_or.reduce([stream.timeline.heard(starts, size) for stream in streams])]
    study.n_windows += len(starts)
    blocks = {}
    for number, stream in enumerate(streams):
        values = np.full((len(starts), len(names[stream.name])), np.nan)
        for rows, samples in stream.windows(starts, size):
            progress((number + rows[0] / len(starts)) / len(streams))
            values[rows] = (
                sound.sound_features(samples)
                if stream.is_sound
                else features(samples, list(stream.channels), stream.timeline.rate, size)
            )
        if len(starts):
            blocks[stream.name] = names[stream.name], values
    labels = label_windows(recording.tracks, starts, size, settings.purity)
    study.preview = study.preview or preview_of(recording, starts, size, labels.classes)
    facts = recording.subject, recording.name, entries, recording.clocks, recording.sensors, recording.origin
    return Cut(*facts, starts, labels, blocks)


def _names(stream: Stream, size: float) -> tuple[str, ...]:
    return sound.FEATURE_NAMES if stream.is_sound else feature_names(tuple(stream.channels), size)


def _check_sensors(study: Study) -> None:
    """Name the sensors that a wrong reading of the files would leave apart."""
    wearers = {view: {cut.subject for cut in study.cuts if view in cut.blocks} for view in study.views}
    if len(set().union(*wearers.values())) > 2 and all(len(some) == 1 for some in wearers.values()):
        raise ValueError(
            f"No two subjects have the same sensor, so a model could not predict a new subject: "
            f"{quoted(wearers)}. If these names hold a serial number, take it out of {{sensor}} in the "
            "Pattern, or set its column to Ignored under Columns."
        )
    together = _heard_with_first(study)
    if apart := [view for view in study.views if view not in together]:
        study.warnings.append(
            f"No window has one of {quoted(sorted(together))} together with one of {quoted(apart)}. If they "
            "were recorded together, their files' names must differ only in the Pattern's {sensor}, and "
            "their times must come from one clock."
        )


def _heard_with_first(study: Study) -> set[str]:
    """The sensors that share a window with the first, directly or through others."""
    companies = set()
    for cut in (cut for cut in study.cuts if cut.blocks):
        heard = np.column_stack([~np.isnan(values[:, 0]) for _, values in cut.blocks.values()])
        changes = np.append(True, (heard[1:] != heard[:-1]).any(axis=1))
        companies |= {frozenset(compress(cut.blocks, row)) for row in heard[changes]}
    together = {next(iter(study.views))}
    while more := {view for company in companies if company & together for view in company} - together:
        together |= more
    return together


def _describe(study: Study, survey: Survey, tables: Sequence[LabelTable]) -> None:
    columns = [name for entry in survey.of_kind(SIGNALS) for name in with_role(entry.roles, "label")]
    if tables:
        readings = " or ".join(sorted({reading for table in tables for reading in table.readings}))
        study.label_name = tables[0].column
        study.label_source = quoted(t.name for t in tables) + (
            f", with times in {readings}" if readings else ""
        )
    elif any(entry.fields.label for entry in survey.entries):
        study.label_source = "the names of the files"
    elif columns:
        is_one_hot = any(len(with_role(entry.roles, "label")) > 1 for entry in survey.of_kind(SIGNALS))
        study.label_name = "label" if is_one_hot else columns[0]
        study.label_source = f"the column{'s' * (len(set(columns)) > 1)} {quoted(dict.fromkeys(columns))}"

    causes: dict[str, list[str]] = {}
    for entry in survey.of_kind(LEFT_OUT):
        is_data = entry.source.suffix in (".tsv", ".txt", ".dat", ".xlsx", ".xls", ".mp3", ".flac", ".gz")
        if entry.remark != NO_RECORDING or (is_data and "readme" not in entry.source.name.lower()):
            causes.setdefault(entry.remark, []).append(entry.source.name)
    study.warnings += [f"Left out: {quoted(files)}. {cause}" for cause, files in causes.items()]
    if short := [cut.name for cut in study.cuts if not len(cut.starts)]:
        study.warnings.append(f"Too short for one window, and so left out: {quoted(short)}.")
    if mute := [file for cut in study.cuts for file, some in cut.sensors.items() if not some]:
        roles = {entry.source.name: entry.roles for entry in survey.entries}
        if mute := [file for file in mute if with_role(roles[file], "signal")]:
            study.warnings.append(f"The signals are empty in {quoted(dict.fromkeys(mute))}.")
    if study.label_source and (bare := [cut.name for cut in study.cuts if not cut.labels.seen]):
        if tables and len(bare) == len(study.cuts):
            raise ValueError(
                f"No row of {quoted(table.name for table in tables)} has the names and times of a "
                f"recording. The recordings are {quoted(bare)}."
            )
        study.warnings.append(f"There are no labels for {quoted(bare)}.")
    for table in tables:
        table.check_use()
        if unused := sum(not takers for takers in table.takers):
            study.warnings.append(f"In '{table.name}', no recording fits {counted(unused, 'row')}.")
