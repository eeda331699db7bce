"""As much of one recording as a plot can show."""

from dataclasses import dataclass

import numpy as np

from .recordings import Recording
from .streams import Stream

COLUMNS, MOST_SENSORS, MOST_CHANNELS = 600, 12, 4


@dataclass(frozen=True)
class Preview:
    """For each sensor, lines of times and values with NaN where it is silent; and the windows."""

    name: str
    end: float
    lines: dict[str, list[tuple[np.ndarray, np.ndarray]]]
    starts: np.ndarray
    size: float
    labels: np.ndarray | None  # of the windows; None where there are too many to name


def preview_of(recording: Recording, starts: np.ndarray, size: float, labels: np.ndarray | None) -> Preview:
    """Return the preview of a recording with these windows."""
    lines = {stream.name: _lines(stream, recording.end) for stream in recording.streams[:MOST_SENSORS]}
    return Preview(recording.name, recording.end, lines, starts, size, labels)


def _lines(stream: Stream, end: float) -> list[tuple[np.ndarray, np.ndarray]]:
    """The lowest and the highest value in each column of the plot, so that no peak is lost."""
    timeline, times = stream.timeline, stream.timeline.times
    firsts = np.unique(times.searchsorted(np.linspace(0, end, COLUMNS, endpoint=False)))
    firsts = firsts[firsts < len(times)]
    silent = times[firsts[1:]] - times[firsts[1:] - 1] > timeline.longest_gap
    breaks = 2 * (np.flatnonzero(silent) + 1)
    channels = [stream.channels["level"]] if stream.is_sound else list(stream.channels.values())
    lines = []
    for values in channels[:MOST_CHANNELS]:
        extremes = np.column_stack([np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)])
        moments = np.repeat(times[firsts], 2)
        lines.append((np.insert(moments, breaks, np.nan), np.insert(extremes.ravel(), breaks, np.nan)))
    return lines
