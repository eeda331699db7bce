"""Times that are written as plain digits: 143059.5 is 14:30:59.5, and 20240131143059 has a date too."""

import numpy as np
import pandas as pd

#: For each way of writing, by how much the number changes in one second.
DIGIT_UNITS = {"hhmmss": 1, "hhmmssmmm": 1000}
_MINUTE, _HOUR, _MIDNIGHT, _DATE = 100, 10_000, 240_000, 1_000_000
#: The smallest number that starts with a date, as YYMMDD. Smaller ones have hours that count on past 24.
_WITH_DATE = 10_101 * _DATE
#: Most columns show within so many rows that they hold no such times.
_FIRST_ROWS = 1000


def seconds_of_digits(values: np.ndarray, unit: str) -> np.ndarray:
    """Return seconds since midnight, or since 1970 if the digits have a date. NaN marks an impossible time.

    Examples
    --------
    >>> seconds_of_digits(np.array([59.5, 100.0, 175.0]), "hhmmss").tolist()
    [59.5, 60.0, nan]
    """
    values = values / DIGIT_UNITS[unit]
    has_date = values >= _WITH_DATE
    hours, rest = np.divmod(np.where(has_date, values % _DATE, values), _HOUR)
    minutes, seconds = np.divmod(rest, _MINUTE)
    # After a date, a float is too coarse for 59.999 seconds, and rounds them up to 60.
    possible = (
        (values >= 0) & (minutes < 60) & np.where(has_date, (seconds <= 60) & (hours < 24), seconds < 60)
    )
    result = np.where(possible, 3600 * hours + 60 * minutes + seconds, np.nan)
    if has_date.any():
        day_of_row, days = pd.factorize(values[has_date] // _DATE)
        texts = [f"{day + 20_000_000 * (day < _DATE):.0f}" for day in days]
        dates = pd.to_datetime(pd.Series(texts), format="%Y%m%d", errors="coerce")
        dates = dates.where(dates.dt.year.between(1990, 2049))
        result[has_date] += (dates - pd.Timestamp(0)).dt.total_seconds().to_numpy()[day_of_row]
    return result


def fits_digits(values: np.ndarray, unit: str) -> bool:
    """Return whether every value is a possible time when it is read in this way."""
    return not any(np.isnan(seconds_of_digits(some, unit)).any() for some in (values[:_FIRST_ROWS], values))


def digit_unit(times: np.ndarray) -> str | None:
    """Return the way of writing, if sorted times show that they are digits of a clock and count nothing.

    They show it by a full date, or by leaping from 59 to 100 as if no time had passed.
    """
    longest_step = np.diff(times).max(initial=0)
    for unit, scale in DIGIT_UNITS.items():
        has_year = times[0] / scale >= 19_900_101 * _DATE
        if not (has_year or longest_step >= (_MINUTE - 60) * scale) or not fits_digits(times, unit):
            continue
        if has_year:
            return unit
        written, passed = np.diff(times) / scale, np.diff(seconds_of_digits(times, unit))
        for place in (_MINUTE, _HOUR):
            carries = np.diff(times / scale // place) > 0
            ordinary = ~carries & (written > 0)
            if not carries.any() or not ordinary.any():
                continue
            leaps = written[carries].min() > 2 * np.median(written[ordinary])
            if leaps and passed[carries].min() <= 2.5 * np.quantile(passed[ordinary], 0.9):
                return unit
    return None


def past_midnight(values: np.ndarray) -> np.ndarray:
    """Return the values, with the hours counting on past 24 wherever 235959 is followed by 000000."""
    steps = np.diff(values, prepend=values[:1])
    for unit, scale in DIGIT_UNITS.items():
        # Midnight passed if the clock went from the last minute of the day to the first.
        day = _MIDNIGHT * scale
        if not (steps < -0.98 * day).any():
            continue
        late, early = (values >= 235_900 * scale) & (values < day), values < _MINUTE * scale
        days = np.cumsum((late[:-1] & early[1:]).astype(int) - (early[:-1] & late[1:]))
        if days.any() and days.min() >= 0 and fits_digits(values[~np.isnan(values)], unit):
            return values + day * np.append(0, days)
    return values
