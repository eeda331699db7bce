"""Dates as people write them."""

import calendar
import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from .text import labels

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_PART = r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"{_PART}[-/., ]+{_PART}[-/., ]+(\d{{1,4}})\.?(?:[t, ]+(\d.*))?"
)
_MONTH = re.compile(r"(\d{4})[-/](\d\d?)|(\d\d?|[a-z]{3,9})[-/. ]+(\d{4})")
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:z|utc|gmt|([-+])(\d\d):?(\d\d)?)?")
#: As in POSIX, the years 69 to 99 are of the last century.
_FIRST_SHORT_YEAR = 69


class AmbiguousDatesError(ValueError):
    """The dates can be read with the day first or with the month first."""


def look_like_dates(values: Sequence[str] | np.ndarray) -> bool:
    """Whether most of the first values are dates, or times of day."""
    texts = [text for text in labels(values[:50]) if text]
    dates = [text for text in texts if not np.isnan([_seconds(text, True), _seconds(text, False)]).all()]
    return len(dates) > len(texts) / 2


def parsed_dates(values: np.ndarray, name: str, day_first: bool | None = None) -> np.ndarray:
    """Seconds since 1970, with NaN where a value is missing. `day_first` settles 01/02/2024.

    Examples
    --------
    >>> parsed_dates(np.array(["13/01/1970", "2 Jan 1970 00:01"]), "date").tolist()
    [1036800.0, 86460.0]
    """
    codes, distinct = pd.factorize(labels(values))
    known = np.asarray(distinct != "")
    readings = readings_of(distinct)
    failures = [np.flatnonzero(np.isnan(reading) & known) for reading in readings]
    if all(map(len, failures)):
        bad = min(failures, key=len)[0]
        raise ValueError(
            f"The time column '{name}' must hold numbers or dates that are all written one way, "
            f"but row {np.argmax(codes == bad) + 1} has '{distinct[bad]}'."
        )
    if any(map(len, failures)):
        return readings[int(len(failures[0]) > 0)][codes]
    if day_first is None and (differ := (readings[0] != readings[1]) & known).any():
        raise AmbiguousDatesError(
            f"In '{name}', dates such as '{distinct[differ.argmax()]}' may have the day or the month first. "
            "Say which in View Splitter, below Time. In a script, pass day_first."
        )
    return readings[0 if day_first else 1][codes]


def readings_of(texts: Iterable[str]) -> list[np.ndarray]:
    """The texts in seconds, with the day first and with the month first. NaN where one is no such date."""
    texts = list(texts)
    return [np.array([_seconds(text, order) for text in texts]) for order in (True, False)]


def _seconds(text: str, day_first: bool) -> float:
    text = text.lower()
    if date := _DATE.fullmatch(text):
        first, second, year, clock = date.groups()
        if first.isdigit() and len(first) == 4:
            year, month, day = first, second, year
        elif first.isalpha() or (second.isdigit() and not day_first):
            month, day = first, second
        else:
            day, month = first, second
        return _midnight(year, month, day) + (_time_of_day(clock) if clock else 0)
    if month_only := _MONTH.fullmatch(text):
        return _midnight(month_only[1] or month_only[4], month_only[2] or month_only[3], "1")
    return _time_of_day(text)


def _midnight(year: str, month: str, day: str) -> float:
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1 if month[:3] in _MONTHS else 0
    if len(year) not in (2, 4) or not day.isdigit() or not 1 <= number <= 12:
        return np.nan
    full = int(year) + (0 if len(year) == 4 else 2000 if int(year) < _FIRST_SHORT_YEAR else 1900)
    if not full or not 1 <= int(day) <= calendar.monthrange(full, number)[1]:
        return np.nan
    return float(calendar.timegm((full, number, int(day), 0, 0, 0)))


def _time_of_day(text: str) -> float:
    if not (clock := _CLOCK.fullmatch(text)):
        return np.nan
    hours, minutes, seconds, half, sign, zone_hours, zone_minutes = clock.groups()
    hour = int(hours) % 12 + 12 * (half == "pm") if half else int(hours)
    zone = int(f"{sign}1") * (60 * int(zone_hours) + int(zone_minutes or 0)) if sign else 0
    return 60 * (60 * hour + int(minutes) - zone) + float((seconds or "0").replace(",", "."))
