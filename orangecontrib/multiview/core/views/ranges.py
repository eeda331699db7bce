"""Views as ranges: of the columns' positions, or of the wavenumbers that name a spectrum's columns."""

import re
from collections.abc import Sequence

import numpy as np

from .detection import Proposal

_NUMBER = r"\d+(?:\.\d+)?"
_UNIT = r"nm|cm-1|cm\^-1|1/cm|/cm|cm⁻¹|[uµ]m|ppm|[kM]?Hz|m/z"
_RANGE = re.compile(
    rf"(?:(?P<view>.*):)?\s*(?P<hash>#)?\s*(?P<first>{_NUMBER})\s*"
    rf"(?:(?:-|\N{{EN DASH}}|\.\.|to)\s*(?P<last>{_NUMBER}))?\s*(?P<unit>{_UNIT})?"
)
_WAVENUMBER = re.compile(rf"X?({_NUMBER})[ _]?(?:{_UNIT})?")
_PREFIXED = re.compile(rf"[^\W\d]+[ .]?({_NUMBER})")


def by_ranges(names: Sequence[str], text: str) -> Proposal:
    """Views from text such as "audio: 1-36; motion: 37-52", or "amide: 1600-1700"."""
    parts = [part.strip() for part in re.split("[;,\n]", text) if part.strip()]
    ranges = []
    for part in parts:
        if not (match := _RANGE.fullmatch(part)):
            raise ValueError(f"'{part}' is not a range. Write ranges like this: audio: 1-36; motion: 37-52")
        ranges.append(match)
    wavenumbers, is_spectrum = _wavenumbers(names)
    counted = [_counted(names, each) for each in ranges]
    measured = [_measured(names, wavenumbers, each) for each in ranges]
    if any(each["hash"] for each in ranges) or np.isnan(wavenumbers).all():
        found, span = counted, f"must rise within 1-{len(names)}, as the data has {len(names)} columns"
    elif any(each["unit"] for each in ranges) or not all(counted):
        found = measured
        span = f"has no column: they go from {np.nanmin(wavenumbers):g} to {np.nanmax(wavenumbers):g}"
    elif is_spectrum and all(measured) and measured != counted:
        raise ValueError(
            f"'{parts[0]}' may count columns or give wavenumbers. Put # before a range that counts, "
            "as in #1-36, or a unit after wavenumbers, as in 1600-1700 cm-1."
        )
    else:
        found, span = counted, ""
    views: Proposal = {}
    for number, (match, columns) in enumerate(zip(ranges, found, strict=True), start=1):
        if not columns:
            raise ValueError(f"The range '{match[0]}' {span}.")
        views.setdefault((match["view"] or "").strip() or f"view {number}", []).extend(columns)
    return views


def as_positions(text: str) -> str:
    """The same ranges, written so that they count columns whatever those are named."""
    return re.sub(r"^([^:;,\n]*(?::[^:;,\n]*)*:)?(\s*)(?=\d)", r"\1\2#", text.lstrip(";,\n"), count=1)


def _wavenumbers(names: Sequence[str]) -> tuple[np.ndarray, bool]:
    """The number that names each column, and whether the names are nothing but numbers and units."""
    for pattern in (_WAVENUMBER, _PREFIXED):
        matches = [pattern.fullmatch(name.strip()) for name in names]
        numbers = np.array([float(match[1]) if match else np.nan for match in matches])
        known = numbers[~np.isnan(numbers)]
        if len(set(known)) == len(known) > len(names) / 2:
            return numbers, pattern is _WAVENUMBER and known.min() > 1
    return np.full(len(names), np.nan), False


def _ends(match: re.Match[str]) -> tuple[float, float]:
    return float(match["first"]), float(match["last"] or match["first"])


def _counted(names: Sequence[str], match: re.Match[str]) -> list[str]:
    first, last = _ends(match)
    fits = first.is_integer() and last.is_integer() and 1 <= first <= last <= len(names)
    return list(names[int(first) - 1 : int(last)]) if fits else []


def _measured(names: Sequence[str], wavenumbers: np.ndarray, match: re.Match[str]) -> list[str]:
    low, high = sorted(_ends(match))
    return [names[position] for position in np.flatnonzero((low <= wavenumbers) & (wavenumbers <= high))]
