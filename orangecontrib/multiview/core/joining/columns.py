"""Columns that may be a key, and which values of two of them are the same."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from ..data.column_names import names_key, names_row_number, names_time, names_timestamp, names_visit
from ..data.dates import look_like_dates
from ..data.text import match_spellings, spelling_key
from .moments import match_dates

#: With a larger share of distinct values, repeats are slips and not repeated measures.
MOSTLY_DISTINCT = 0.75
#: Fewer numbers can be distinct, or the same in two columns, by chance.
FEWEST_NUMBERS = 10
#: R puts an X before a column's name that starts with a digit.
_PREFIX_OF_R = re.compile(r"^X(?=\d)")
#: The zeros of S007, once it is in small letters and without punctuation.
_PADDING = re.compile(r"(?<=[^\W\d])0+(?=\d)")
_PADDED = re.compile(r"[X0]\d")
_NUMBER = re.compile(r"X?-?\d+(\.\d+)?")


@dataclass(frozen=True, eq=False)
class Column:
    """A column as labels. It may stand for the same column of several joined tables."""

    name: str
    codes: np.ndarray  # each row's position in `values`, or -1
    values: pd.Index
    sources: dict[str, str] = field(default_factory=dict)  # its name in each table that has it
    is_date: bool = False
    chosen: bool = False  # by the user, as the key
    may_repeat: bool = False  # it is a subject, and another column tells the subject's rows apart

    @classmethod
    def of(cls, table: str, name: str, labels: np.ndarray, is_date: bool = False) -> Self:
        """From a label for each row, which is empty where it is missing."""
        labels = np.asarray(labels, dtype=object)
        codes, values = pd.factorize(np.where(labels == "", np.array(None), labels))
        return cls(name, codes, pd.Index(values, dtype=object), {table: name}, is_date)

    def take(self, rows: np.ndarray) -> Self:
        """The given rows, in which -1 gives a missing value."""
        return replace(self, codes=np.append(self.codes, -1)[rows])

    @property
    def labels(self) -> np.ndarray:
        """Each row's label."""
        return np.append(self.values.to_numpy(), "")[self.codes]

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """The distinct values, if nearly all are numbers. A stray word does not make them names."""
        if self.is_date or np.mean([bool(_NUMBER.fullmatch(text)) for text in self.values[:50]]) < 0.8:
            return None
        numbers = pd.to_numeric(np.array([text.lstrip("X") for text in self.values]), errors="coerce")
        return numbers[np.isfinite(numbers)].astype(float)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it holds numbers in their one spelling, and not as text such as 007 or X7."""
        return self.numbers is not None and not any(map(_PADDED.match, self.values.tolist()))

    @cached_property
    def share_distinct(self) -> float:
        """1 where no value repeats."""
        return len(self.values) / np.count_nonzero(self.codes >= 0)

    @cached_property
    def is_time(self) -> bool:
        """Whether it holds dates or is named like a time."""
        return self.is_date or names_time(self.name)

    @cached_property
    def holds_dates(self) -> bool:
        """Whether it holds dates, which a reader may have left as text."""
        return self.is_date or (self.numbers is None and look_like_dates(self.values[:5].to_numpy()))

    @cached_property
    def is_row_number(self) -> bool:
        """Whether it holds numbers under no header, or under one such as "index"."""
        return not self.chosen and names_row_number(self.name) and self.numbers is not None

    @cached_property
    def is_named(self) -> bool:
        """Whether the header or the user says that it is a key or a part of one."""
        row_names = names_row_number(self.name) and self.numbers is None
        return self.chosen or self.is_date or row_names or names_key(self.name)

    @property
    def counts_rows(self) -> bool:
        """Whether it goes 0, 1, 2 or 1, 2, 3 down the table."""
        numbers = self.numbers
        if numbers is None or len(numbers) != len(self.codes):
            return False
        return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())

    @cached_property
    def is_consecutive(self) -> bool:
        """Whether it has most of the whole numbers in its range, as IDs do and measurements do not."""
        numbers = self.numbers
        return numbers is not None and len(numbers) >= max(FEWEST_NUMBERS, np.ptp(numbers) / 2)

    @cached_property
    def chance(self) -> float:
        """The probability that an unrelated number of the same size is among the values."""
        numbers = self.numbers
        assert numbers is not None
        low, middle, high = np.percentile(numbers, [25, 50, 75])
        # Any two counts from 1 coincide, but two runs that both start at 1001 are no accident.
        span = abs(middle) if self.is_consecutive else high - low
        return float(min(1, len(numbers) / 2 / max(span, 1)))

    @property
    def is_like_key(self) -> bool:
        """Whether the table's rows seem to be named by it, so that their order cannot be trusted."""
        if self.share_distinct <= MOSTLY_DISTINCT or names_visit(self.name):
            return False
        if self.is_time and self.numbers is not None and not (self.chosen or names_timestamp(self.name)):
            return bool((np.diff(self.numbers) > 0).all())  # otherwise it is a duration
        if self.is_named:
            return True
        if self.numbers is None:
            return len(self.values) >= FEWEST_NUMBERS
        return (self.is_row_number or self.is_consecutive) and not self.counts_rows

    @cached_property
    def outlines(self) -> pd.Index:
        """The values' letters and digits: a quick way to rule out that two values are spelled alike."""
        text = "\n" + "\n".join([value.replace("\n", "") for value in self.values])
        text = re.sub(r"[^\w\n]|_", "", unicodedata.normalize("NFKC", text).casefold())
        return pd.Index(re.sub(r"\n[x0]+", "\n", _PADDING.sub("", text)).split("\n")[1:], dtype=object)


@dataclass(frozen=True, eq=False)
class Pair:
    """Two columns, and the values that they share."""

    left: Column
    right: Column
    places: np.ndarray  # for each of the right values, the same one's position among the left, or -1
    respelled: tuple[str, str] | None = None  # an example of two spellings that were taken for one
    clash: tuple[str, ...] = ()  # values that cannot be told apart once their spelling is ignored
    is_ambiguous: bool = False  # dates that match in one way with the day first, and in another without

    @classmethod
    def of(cls, left: Column, right: Column) -> Self:
        """Match the values: as they are, or else whatever their capitals and punctuation."""
        places = left.values.get_indexer(right.values)
        exact = np.count_nonzero(places >= 0)
        if exact == min(len(left.values), len(right.values)) or (left.is_plain and right.is_plain):
            return cls(left, right, places)
        if left.holds_dates and right.holds_dates and not (left.is_date and right.is_date):
            by_date = match_dates(left.values, right.values, places)
            if by_date is None:
                return cls(left, right, places, clash=(left.values[0], right.values[0]), is_ambiguous=True)
            if by_date is not places:
                return cls(left, right, by_date)
        spare = np.ones(len(left.values), dtype=bool)
        spare[places[places >= 0]] = False
        alike = left.outlines[spare].intersection(right.outlines[places < 0])
        if alike.empty:
            return cls(left, right, places)
        wanted, given = (column.values[column.outlines.isin(alike)] for column in (left, right))
        matches = match_spellings(given.tolist(), wanted.tolist(), _id_key)
        places[right.values.get_indexer(list(matches))] = left.values.get_indexer(list(matches.values()))
        example = next(((new, old) for old, new in matches.items() if old != new), None)
        return cls(left, right, places, example, _twins(left) or _twins(right))

    @cached_property
    def shared(self) -> int:
        """The number of distinct values in both."""
        return int(np.count_nonzero(self.places >= 0))

    @property
    def overlap(self) -> float:
        """The share of the smaller set of values that the other has too."""
        return self.shared / min(len(self.left.values), len(self.right.values))

    @cached_property
    def are_namesakes(self) -> bool:
        """Whether they have the same header. A header that a program made up does not count."""
        same = spelling_key(self.left.name) == spelling_key(self.right.name)
        return same and not names_row_number(self.left.name)

    @property
    def right_codes(self) -> np.ndarray:
        """The right rows in the left column's codes, with further codes for the values that it lacks."""
        new = len(self.left.values) + np.cumsum(self.places < 0) - 1
        return np.append(np.where(self.places < 0, new, self.places), -1)[self.right.codes]

    def merged(self, left_rows: np.ndarray, right_rows: np.ndarray) -> Column:
        """One column for the joined rows, spelled as on the left."""
        codes = self.left.take(left_rows).codes
        return replace(
            self.left,
            name=self.right.name if names_row_number(self.left.name) else self.left.name,
            codes=np.where(codes < 0, np.append(self.right_codes, -1)[right_rows], codes),
            values=pd.Index([*self.left.values, *self.right.values[self.places < 0]], dtype=object),
            sources=self.left.sources | self.right.sources,
            chosen=self.left.chosen or self.right.chosen,
            may_repeat=self.left.may_repeat or self.right.may_repeat,
        )


def _id_key(text: str) -> str:
    return _PADDING.sub("", spelling_key(_PREFIX_OF_R.sub("", text)))


def _twins(column: Column) -> tuple[str, ...]:
    """Two values that differ only in their spelling, which shows that spelling matters in this column."""
    seen: dict[str, str] = {}
    for value in column.values[column.outlines.duplicated(keep=False)]:
        if (twin := seen.setdefault(_id_key(value), value)) != value:
            return twin, value
    return ()
