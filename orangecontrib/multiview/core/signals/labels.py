"""Labels as intervals of time, and the label of each window."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from ..limits import MOST_CLASSES
from .streams import Timeline

#: Whole numbers are class codes if there are no more different ones than this.
MOST_CODES = 30


@dataclass(frozen=True)
class Track:
    """Intervals with labels. The label "" stands for time that has none."""

    starts: np.ndarray
    ends: np.ndarray
    codes: np.ndarray
    texts: np.ndarray  # only those that occur; floats where the labels are measurements

    @classmethod
    def of_categories(cls, starts: np.ndarray, ends: np.ndarray, labels: pd.Categorical) -> Self:
        """A long table's categories are those of all its recordings, so the others are dropped."""
        used, codes = np.unique(labels.codes, return_inverse=True)
        return cls(starts, ends, codes, labels.categories.to_numpy()[used])

    @classmethod
    def of_samples(cls, timeline: Timeline, labels: pd.Categorical | np.ndarray) -> Self:
        """Each sample's label lasts until the next sample, or until the sensor falls silent."""
        times, values = timeline.times, labels if isinstance(labels, np.ndarray) else labels.codes
        is_first = np.append(True, values[1:] != values[:-1])
        is_first[times.searchsorted(timeline.first)] = True
        starts = times[is_first]
        run_ends = timeline.last[timeline.first.searchsorted(starts, side="right") - 1]
        ends = np.minimum(np.append(starts[1:], np.inf), run_ends)
        if isinstance(labels, np.ndarray):
            return cls(starts, ends, np.arange(len(starts)), labels[is_first])
        return cls.of_categories(starts, ends, labels[is_first])

    @classmethod
    def of_intervals(cls, starts: np.ndarray, ends: np.ndarray, texts: Sequence[str], end: float) -> Self:
        """The time from 0 to `end` that no interval covers has no label."""
        starts, ends = np.clip(starts, 0, end), np.clip(ends, 0, end)
        order = np.argsort(starts)
        after, before = np.append(0, np.maximum.accumulate(ends[order])), np.append(starts[order], end)
        free = before > after
        codes, distinct = pd.factorize(np.array([*texts, *[""] * free.sum()], dtype=object))
        return cls(np.append(starts, after[free]), np.append(ends, before[free]), codes, distinct)

    def integral(self, rows: np.ndarray, heights: np.ndarray, starts: np.ndarray, size: float) -> np.ndarray:
        """Return, for each window, the sum of the chosen intervals' heights times their time in it."""
        if not len(rows):
            return np.zeros(len(starts))
        first, last = self.starts[rows], self.ends[rows]
        if (first[1:] >= last[:-1]).all():  # as samples are: no sorting is needed
            totals = np.append(0, np.cumsum(heights * (last - first)))

            def until(moments: np.ndarray) -> np.ndarray:
                row = np.maximum(first.searchsorted(moments, side="right") - 1, 0)
                return totals[row] + heights[row] * (np.clip(moments, first[row], last[row]) - first[row])

            return until(starts + size) - until(starts)
        edges = np.concatenate([first, last])
        order = np.argsort(edges, kind="stable")
        edges, levels = edges[order], np.cumsum(np.concatenate([heights, -heights])[order])
        totals = np.append(0, np.cumsum(levels[:-1] * np.diff(edges)))
        return np.interp(starts + size, edges, totals) - np.interp(starts, edges, totals)


@dataclass(frozen=True)
class WindowLabels:
    """The labels of a recording's windows, both as classes and as numbers: the whole study decides which."""

    classes: np.ndarray | None  # "" where there is none; None for measurements, or for too many to be classes
    numbers: np.ndarray | None  # None where a label is no number
    seen: frozenset[str]  # the labels that occur; only some of them where `classes` is None


def label_windows(tracks: Sequence[Track], starts: np.ndarray, size: float, purity: float) -> WindowLabels:
    """Return each window's commonest label, if it fills a share of `purity`; and its mean label."""
    measured = [track.texts for track in tracks if track.texts.dtype.kind == "f"]
    known = sorted({text for track in tracks if track.texts.dtype.kind != "f" for text in track.texts} - {""})
    known += [str(value) for values in measured for value in values[~np.isnan(values)][: MOST_CODES + 1]]
    covered = np.zeros(len(starts))
    for track in tracks:
        covered += track.integral(np.arange(len(track.codes)), np.ones(len(track.codes)), starts, size)
    needed = np.maximum(purity * covered - 1e-6 * size, 1e-6 * size)
    numbers = None
    if np.isfinite(_as_numbers(known)).all():
        numbers = _means(tracks, starts, size, np.maximum(needed, covered / 2 - 1e-6 * size))
    classes = None
    if not measured and len(known) <= (MOST_CLASSES if numbers is None else 10 * MOST_CODES):
        classes, longest = _commonest(tracks, [*known, ""], starts, size)
        classes[longest < needed] = ""
        if numbers is None:
            _check_agreement(tracks, known, starts, size, longest < 0.6 * covered)
    return WindowLabels(classes, numbers, frozenset(known[: MOST_CODES + 1] if classes is None else known))


def _as_numbers(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    return np.asarray(pd.to_numeric(texts, errors="coerce"), dtype=float)


def _commonest(
    tracks: Sequence[Track], texts: list[str], starts: np.ndarray, size: float
) -> tuple[np.ndarray, np.ndarray]:
    """A tie goes to the first of `texts`."""
    best, longest = np.full(len(starts), "", dtype=object), np.zeros(len(starts))
    for text in texts:
        time = np.zeros(len(starts))
        for track in tracks:
            rows = np.flatnonzero((track.texts == text)[track.codes])
            time += track.integral(rows, np.ones(len(rows)), starts, size)
        wins = time > longest + 1e-6 * size
        best[wins], longest[wins] = text, time[wins]
    return best, longest


def _means(tracks: Sequence[Track], starts: np.ndarray, size: float, needed: np.ndarray) -> np.ndarray:
    total, time = np.zeros(len(starts)), np.zeros(len(starts))
    for track in tracks:
        values = _as_numbers(track.texts)[track.codes]
        rows = np.flatnonzero(~np.isnan(values))
        total += track.integral(rows, values[rows], starts, size)
        time += track.integral(rows, np.ones(len(rows)), starts, size)
    return np.divide(total, time, out=np.full(len(starts), np.nan), where=time >= needed)


def _check_agreement(
    tracks: Sequence[Track], texts: list[str], starts: np.ndarray, size: float, mixed: np.ndarray
) -> None:
    if len(tracks) < 2 or not len(starts) or mixed.mean() < 0.5:
        return
    said = np.array([_commonest([track], texts, starts, size)[0] for track in tracks])
    if np.mean([len(set(window) - {""}) > 1 for window in said.T]) >= 0.5:
        raise ValueError(
            "Its sensors have different labels most of the time, so they seem to be separate recordings. "
            "In the Pattern, use {recording} in place of {sensor}."
        )


def are_classes(labels: Sequence[WindowLabels]) -> bool:
    """Return whether a study's labels are classes: words, or a few different whole numbers."""
    if any(each.numbers is None for each in labels):
        return True
    if any(each.classes is None for each in labels):
        return False
    seen = frozenset().union(*(each.seen for each in labels))
    return len(seen) <= MOST_CODES and not (_as_numbers(list(seen)) % 1).any()
