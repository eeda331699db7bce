"""Columns that arrive as text: numbers with a stray cell among them, and labels spelled in several ways."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

#: Nobody names a class or a subject so.
MISSING_MARKERS = frozenset(
    ["", "?", "n/a", "n.a.", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
)
#: These can be labels ("Na", "none"), so they mean a missing value only among measurements.
MISSING_MARKERS_AMONG_NUMBERS = MISSING_MARKERS | {
    ".",
    "~",
    "-",
    "--",
    "na",
    "nan",
    "null",
    "none",
    "missing",
}
FEW_CATEGORIES = 10

#: A number as people write it: with any separators, a sign on either side, a currency or a unit.
_WRITTEN_NUMBER = re.compile(
    r"[-+\N{MINUS SIGN}<>(]?[$€£]?\s?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?(\D{1,5}\d?)?", re.I
)
_WHOLE_WITH_DECIMALS = re.compile(r"(-?\d+)\.0*")


def label(value: Any) -> str:
    """A value as text, in which 7, 7.0 and " 7" are the same. Empty where it is missing."""
    text = "" if pd.isna(value) else str(value).strip()
    whole = _WHOLE_WITH_DECIMALS.fullmatch(text)
    return whole[1] if whole else "" if text.lower() in MISSING_MARKERS else text


def labels(values: Any) -> pd.Series:
    """The `label` of each value."""
    codes, distinct = pd.factorize(np.asarray(values, dtype=object))
    return pd.Series(np.array([*map(label, distinct), ""], dtype=object)[codes])


def could_be_number(text: str) -> bool:
    """Whether a person might mean a number by this."""
    return bool(_WRITTEN_NUMBER.fullmatch(text.strip()))


def meant_as_numbers(cells: pd.Series) -> bool:
    """Whether these texts are measurements that a reader failed on, and not labels."""
    counts = cells.value_counts().drop("", errors="ignore")
    marks = counts.index.str.lower().isin(MISSING_MARKERS_AMONG_NUMBERS)
    known = counts[~marks]
    written = known[[could_be_number(text) for text in known.index]]
    if written.sum() <= known.sum() / 2:
        return False
    varied = len(written) > min(FEW_CATEGORIES, written.sum() / 2)
    stray = known[pd.to_numeric(known.index, errors="coerce").isna()].sum()
    if stray:  # doors "2", "4" and "more" are categories; one word among many numbers is a slip
        return bool(varied or stray <= max(1, known.sum() / 100))
    # Clean numbers in a column of text were put there on purpose.
    return bool(marks.any() and (varied or counts.index[marks].str.lower().isin(MISSING_MARKERS).all()))


def parsed_numbers(cells: pd.Series, name: str) -> np.ndarray:
    """Texts that are only numbers and marks for "missing", as floats."""
    missing = cells.str.lower().isin(MISSING_MARKERS_AMONG_NUMBERS)
    if len(offending := np.flatnonzero(pd.to_numeric(cells, errors="coerce").isna() & ~missing)):
        raise ValueError(
            f"Column '{name}' should hold numbers, but row {offending[0] + 1} has "
            f"'{cells.iloc[offending[0]]}'.\nCorrect the value, or leave the column out. For decimal commas "
            "and thousands separators, set them where the file is read (in Orange, with CSV File Import)."
        )
    return cells.mask(missing).to_numpy(dtype=float)


def stripped(values: Any) -> pd.Series:
    """Each value as text without surrounding spaces; empty where it is missing."""
    cells = pd.Series(np.asarray(values, dtype=object), dtype=object)
    return cells.astype(str).mask(cells.isna(), "").str.strip()


def respellings(given: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """For each given name that differs from a missing wanted one only in case or outer spaces, that name."""
    given, wanted = set(given), set(wanted)
    missing = {name.strip().casefold(): name for name in sorted(wanted - given)}
    others = sorted(given - wanted) if missing else []
    return {name: missing.pop(key) for name in others if (key := name.strip().casefold()) in missing}
