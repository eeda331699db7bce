"""A sensor's samples, and the windows that are cut from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

#: Times that differ by less than this many seconds are the same: dates are no finer as floats.
TOLERANCE = 1e-6
VALUES_PER_BATCH = 100_000


class Timeline:
    """The sorted times of a sensor's samples, in seconds, and where the sensor is silent.

    Attributes
    ----------
    longest_gap
        A longer time without a sample is a silence.
    rate
        The samples per second, outside the silences.
    first, last
        For each unbroken run of samples, when it begins and ends.
    """

    def __init__(self, times: np.ndarray, size: float) -> None:
        steps = np.diff(times)
        rising = steps[steps > 0]
        if not len(rising) and len(times) > 1:
            raise ValueError("All its samples have the same time.")
        # A high quantile, because wireless sensors send their samples in bursts.
        usual = 0.0
        if len(rising):
            rank = int(0.9 * (len(rising) - 1))
            usual = float(np.partition(rising, rank)[rank])
        self.longest_gap = max(min(0.25, size / 4), size / 10, 2.5 * usual)
        breaks = np.flatnonzero(steps > self.longest_gap + TOLERANCE)
        if len(rising) < len(steps):
            times = _without_ties(times, steps, usual)
        self.times = times
        self.first, last = times[np.append(0, breaks + 1)], times[np.append(breaks, len(times) - 1)]
        covered = float(np.sum(last - self.first))
        self.rate = (len(times) - len(self.first)) / covered if covered else 1 / size
        self.last = last + 1 / self.rate
        self.is_even = bool((np.abs(np.delete(steps, breaks) * self.rate - 1) < 0.1).all())

    def heard(self, starts: np.ndarray, size: float) -> np.ndarray:
        """Return a mask of the windows that lie within one run of samples, and hold some."""
        slack = max(1 / self.rate, min(self.longest_gap, size / 10))
        run = np.maximum(np.searchsorted(self.first, starts + slack, side="right") - 1, 0)
        low, high = self.bounds(starts, size)
        return (self.first[run] <= starts + slack) & (starts + size <= self.last[run] + slack) & (high > low)

    def bounds(self, starts: np.ndarray, size: float) -> tuple[np.ndarray, np.ndarray]:
        """Return each window's first sample, and the one after its last."""
        return self.times.searchsorted(starts - TOLERANCE), self.times.searchsorted(starts + size - TOLERANCE)


def _without_ties(times: np.ndarray, steps: np.ndarray, usual: float) -> np.ndarray:
    """Spread samples that share a time, as a coarse clock makes them, evenly up to the next time."""
    firsts = np.flatnonzero(np.append(True, steps > 0))
    counts = np.diff(firsts, append=len(times))
    room = np.minimum(np.diff(times[firsts], append=np.inf), usual)
    return times + (np.arange(len(times)) - np.repeat(firsts, counts)) * np.repeat(room / counts, counts)


@dataclass(frozen=True)
class Stream:
    """One sensor in one recording. For sound, the channels describe short frames of it."""

    name: str
    timeline: Timeline
    channels: dict[str, np.ndarray]
    is_sound: bool = False

    def windows(self, starts: np.ndarray, size: float) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield positions in `starts`, and evenly spaced values of shape (n_channels, n_windows, n_samples).

        Windows in which the sensor is silent are passed over. No value comes from outside its window.
        """
        timeline, times = self.timeline, self.timeline.times
        length = max(1, int(size * timeline.rate + 0.25))
        heard = np.flatnonzero(timeline.heard(starts, size))
        per_batch = max(1, VALUES_PER_BATCH // (length * len(self.channels)))
        for begin in range(0, len(heard), per_batch):
            rows = heard[begin : begin + per_batch]
            low, high = timeline.bounds(starts[rows], size)
            if timeline.is_even:
                samples = np.minimum(low[:, None] + np.arange(length), high[:, None] - 1)
                yield rows, np.stack([values[samples] for values in self.channels.values()])
                continue
            grid = np.minimum(times[low, None] + np.arange(length) / timeline.rate, times[high - 1, None])
            near = slice(low[0], high[-1])
            yield (
                rows,
                np.stack([np.interp(grid, times[near], each[near]) for each in self.channels.values()]),
            )


def stretches(streams: Sequence[Stream]) -> tuple[np.ndarray, np.ndarray]:
    """Return the beginnings and ends of the stretches between pauses, in which all sensors are silent."""
    first = np.concatenate([stream.timeline.first for stream in streams])
    order = np.argsort(first)
    first = first[order]
    reach = np.maximum.accumulate(np.concatenate([stream.timeline.last for stream in streams])[order])
    pauses = np.flatnonzero(first[1:] > reach[:-1])
    return first[np.append(0, pauses + 1)], reach[np.append(pauses, len(reach) - 1)]


def count_windows(streams: Sequence[Stream], size: float, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Return where each stretch begins, and how many whole windows it holds."""
    first, last = stretches(streams)
    rounding = 0.5 / max(stream.timeline.rate for stream in streams)
    return first, np.maximum(np.floor((last - first - size + rounding) / step) + 1, 0)


def window_starts(first: np.ndarray, counts: np.ndarray, step: float) -> np.ndarray:
    """Return the start of every window, from the results of `count_windows`."""
    counts = counts.astype(int)
    within = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    return np.repeat(first, counts) + step * within
