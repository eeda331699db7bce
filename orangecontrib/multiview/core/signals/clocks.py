"""From a time column to seconds."""

import warnings
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from .digit_times import DIGIT_UNITS, digit_unit, fits_digits, seconds_of_digits
from .names import words
from .settings import UNITS

_UNIT_WORDS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], "s"),
    **dict.fromkeys(["ms", "msec", "milli", "millis", "millisecond", "milliseconds"], "ms"),
    **dict.fromkeys(["us", "µs", "μs", "usec", "micros", "microsecond", "microseconds"], "us"),
    **dict.fromkeys(["ns", "nsec", "nano", "nanos", "nanosecond", "nanoseconds"], "ns"),
    **dict.fromkeys(["min", "minutes"], "min"),
}
#: Seconds since 1970, from 1998 to 2049.
_EPOCH = (0.9e9, 2.5e9)
_LONGEST_STEP = 600
_DECIMAL_UNITS = ("s", "ms", "us", "ns")
DAY = 86_400


def named_unit(name: str) -> str | None:
    """Return the unit that a column's name states."""
    return next((_UNIT_WORDS[word] for word in words(name) if word in _UNIT_WORDS), None)


def to_seconds(times: np.ndarray, unit: str) -> np.ndarray:
    """Return times in any unit as seconds."""
    if unit not in DIGIT_UNITS:
        return times / UNITS[unit]
    seconds = seconds_of_digits(times, unit)
    if len(wrong := times[np.isnan(seconds)]):
        raise ValueError(
            f"The time {wrong[0]:.15g} is not a time of day written as {unit.upper()}. Choose another Unit."
        )
    return seconds


def is_date(seconds: float) -> bool:
    """Return whether a time is a plausible number of seconds since 1970."""
    return bool(_EPOCH[0] < seconds < _EPOCH[1])


def epoch_unit(value: float) -> str | None:
    """Return the unit in which a number is a plausible date."""
    return next((unit for unit in _DECIMAL_UNITS if is_date(value / UNITS[unit])), None)


def possible_units(name: str, times: np.ndarray) -> list[str]:
    """Return the units that sorted times may be in: one, or two where their steps leave it open.

    The first of these decides: the column's name, a size that makes the times dates, digits that run like a
    clock's, and a rate between 0.4 and 2500 Hz.
    """
    if unit := next((unit for unit in reversed(DIGIT_UNITS) if unit in "".join(words(name))), None):
        return [unit]
    if unit := named_unit(name):
        return [unit]
    steps = np.diff(times[:10_000])
    step = float(np.median(steps[steps > 0])) if steps.any() else 0.0
    if (unit := epoch_unit(times[0])) and step / UNITS[unit] <= _LONGEST_STEP:
        return [unit]
    if unit := digit_unit(times):
        return [unit]
    if not step:
        return ["s"]
    fitting = [unit for unit in _DECIMAL_UNITS if 1 / 2500 < step / UNITS[unit] < 2.5]
    return fitting or ["s" if step < 1 else "ns"]


def chosen_unit(name: str, times: np.ndarray, units: list[str], settled: Collection[str]) -> str:
    """Return the one possible unit, or the one that the recording's other sensors have `settled` on."""
    for unit in DIGIT_UNITS:  # within one minute, a clock's digits look like seconds
        if unit in settled and not named_unit(name) and not epoch_unit(times[0]) and fits_digits(times, unit):
            return unit
    agreeing = units if len(units) == 1 else [unit for unit in units if unit in settled]
    if len(agreeing) != 1:
        raise ValueError(
            f"The times in '{name}' could be in {' or in '.join(units)}. Choose their Unit. If they only "
            "count the rows, set that column to Ignored under Columns, and enter the Rate. "
            "In a script, pass unit, or columns and rate."
        )
    return agreeing[0]


def seconds_of_dates(cells: pd.Series, name: str) -> np.ndarray:
    """Return dates as seconds since 1970, and times of day as seconds since midnight."""
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds().to_numpy()
    if cells.dtype.kind == "M":
        return _since_1970(pd.to_datetime(cells, utc=True))
    cells = cells.astype(object)
    known, readings = cells.notna().to_numpy(), []
    if not known.any():
        return np.full(len(cells), np.nan)
    first = str(cells.iloc[known.argmax()]).strip()
    if first.partition(":")[0].isdigit() and ":" in first:
        readings.append(pd.to_timedelta(cells, errors="coerce").dt.total_seconds().to_numpy())
    elif first[:4].isdigit() and first[4:5] == "-":
        readings.append(_since_1970(pd.to_datetime(cells, format="ISO8601", utc=True, errors="coerce")))
    elif ":" in first:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # on the order of day and month: both are tried
            for order in (True, False):
                with suppress(ValueError):
                    readings.append(_since_1970(pd.to_datetime(cells, dayfirst=order, utc=True)))
    if whole := [seconds for seconds in readings if not np.isnan(seconds[known]).any()]:
        # Read in the wrong order, midnight is a leap of a month.
        return min(whole, key=lambda seconds: np.ptp(seconds[known]))
    row = (known & np.isnan(readings[0]) if readings else known).argmax()
    raise ValueError(
        f"Column '{name}' should hold times, but row {cells.index[row] + 1} has '{cells.iloc[row]}'. "
        "Write numbers with a decimal point, or dates such as 2024-01-31 09:30:00.25."
    )


def _since_1970(dates: pd.Series) -> np.ndarray:
    return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy()


def restarts(times: np.ndarray) -> np.ndarray:
    """Return the rows at which the clock starts again. Rows that are merely out of order do not count."""
    steps = np.diff(times)
    backwards = steps < 0
    if not backwards.any() or backwards.mean() > 0.1 or not (steps > 0).any():
        return np.empty(0, dtype=int)
    near = 20 * np.median(steps[steps > 0])
    jumps = np.flatnonzero(steps < -near) + 1
    edges = np.concatenate([[0], jumps])
    first, last = np.minimum.reduceat(times, edges), np.maximum.reduceat(times, edges)
    # A late packet falls into a gap, but a second recording covers the same time again.
    shared = np.minimum(last[1:], last[:-1]) - np.maximum(first[1:], first[:-1])
    together = np.maximum(last[1:], last[:-1]) - np.minimum(first[1:], first[:-1])
    lengths = last - first
    again = (shared > near) & (lengths[1:] + lengths[:-1] > together + near)
    return jumps[again & (times[jumps + np.minimum(20, len(times) - 1 - jumps)] < times[jumps - 1])]
