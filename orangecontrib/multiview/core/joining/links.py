"""Finds the columns on which two tables match, or says why none can be trusted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from ..data.column_names import names_subject, names_visit
from ..exceptions import quoted
from .columns import FEWEST_NUMBERS, MOSTLY_DISTINCT, Column, Pair
from .trust import Trust, trust_in

PICK_THE_KEY = "Choose the columns to match rows by."
MOST_PARTS, MOST_CANDIDATE_PARTS = 4, 8


@dataclass(frozen=True, eq=False)
class Link:
    """A way to match rows: those that agree in all of `pairs` belong together."""

    pairs: tuple[Pair, ...]
    trust: Trust

    @cached_property
    def codes(self) -> tuple[np.ndarray, np.ndarray]:
        """A number for each left and each right row's key, or -1 where a part of it is missing."""
        parts = [np.concatenate([pair.left.codes, pair.right_codes]) for pair in self.pairs]
        codes = parts[0]
        for part in parts[1:]:
            combined = pd.factorize(codes * (part.max() + 1) + part)[0]
            codes = np.where((codes < 0) | (part < 0), -1, combined)
        length = len(self.pairs[0].left.codes)
        return codes[:length], codes[length:]

    @cached_property
    def _counts(self) -> np.ndarray:
        """How often each key occurs on either side, shape (2, n_keys)."""
        size = max(codes.max() for codes in self.codes) + 1
        return np.array([np.bincount(codes[codes >= 0], minlength=size) for codes in self.codes])

    @cached_property
    def share_distinct(self) -> np.ndarray:
        """For either side; 1 where no key repeats."""
        return np.count_nonzero(self._counts, axis=1) / np.maximum(self._counts.sum(axis=1), 1)

    @cached_property
    def unique_sides(self) -> int:
        """2 for one row to one, 1 for one to many, and 0 for many to many."""
        return int(np.count_nonzero(self.share_distinct == 1))

    @cached_property
    def shared(self) -> int:
        """The number of keys on both sides."""
        return int(self._counts.all(axis=0).sum())

    @property
    def overlap(self) -> float:
        """The share of the smaller side's keys that the other has too."""
        return self.shared / max(np.count_nonzero(self._counts, axis=1).min(), 1)

    @property
    def is_named(self) -> bool:
        """Whether the headers of a part say on both sides that it is a key."""
        return any(pair.left.is_named and pair.right.is_named for pair in self.pairs)

    @property
    def is_time(self) -> bool:
        """Whether it matches by time alone."""
        return all(pair.left.is_time and pair.right.is_time for pair in self.pairs)

    @property
    def is_usable(self) -> bool:
        """Whether it is one to one, or one to many in a way that is no slip."""
        if self.unique_sides != 1:
            return self.unique_sides == 2
        repeating = [(pair.left, pair.right)[self.share_distinct.argmin()] for pair in self.pairs]
        return self.share_distinct.min() <= MOSTLY_DISTINCT or all(part.may_repeat for part in repeating)

    def partners(self, side: int = 0) -> np.ndarray:
        """For each row of one side, a row of the other with the same key, or -1."""
        rows = np.full(self._counts.shape[1] + 1, -1)
        rows[self.codes[1 - side]] = np.arange(len(self.codes[1 - side]))
        rows[-1] = -1
        return rows[self.codes[side]]

    def contradicts(self, other: "Link") -> bool:
        """Whether it matches two rows whose keys differ by the other link."""
        side = int(self.share_distinct.argmin())
        partners = self.partners(side)
        ours, theirs = other.codes[side], np.append(other.codes[1 - side], -1)[partners]
        return bool(((ours != theirs) & (ours >= 0) & (theirs >= 0)).any())

    def __str__(self) -> str:
        left, right = (
            " + ".join(f"'{getattr(p, side).name}'" for p in self.pairs) for side in ("left", "right")
        )
        return left if left == right else f"{right} with {left}"


def ranked_links(left: Sequence[Column], right: Sequence[Column]) -> list[Link]:
    """The ways in which two tables may match, the best first."""
    pairs = [Pair.of(*columns) for columns in product(left, right) if _worth_comparing(*columns)]
    # `patient_id` goes with `patient_id`, even if `sample_id` has the same numbers.
    taken = {column for p in pairs if p.are_namesakes and p.shared for column in (p.left, p.right)}
    pairs = [pair for pair in pairs if pair.are_namesakes or taken.isdisjoint((pair.left, pair.right))]
    singles = [Link((pair,), trust_in(pair)) for pair in pairs if pair.shared or pair.clash]
    if any(len(side) > 1 and all(column.chosen for column in side) for side in (left, right)):
        return _as_chosen(singles, left, right)
    links = [_as_key(link) for link in singles if link.trust]
    if not any(link.unique_sides == 2 and link.is_named and link.trust == Trust.FIRM for link in links):
        links += _composites(singles)
    links = [link for link in links if link.trust]
    links.sort(key=_merit, reverse=True)
    return [_refined(links[0], singles), *links[1:]] if links and links[0].is_usable else links


def _merit(link: Link) -> tuple[int, ...]:
    return link.trust, link.is_usable, link.unique_sides, link.is_named, not link.is_time, link.shared


def _worth_comparing(left: Column, right: Column) -> bool:
    """Measurements that repeat can only be a part of a key under the same header."""
    if left.name.casefold() == right.name.casefold():
        return True
    return all(
        side.is_named or side.numbers is None or side.share_distinct > MOSTLY_DISTINCT
        for side in (left, right)
    )


def _as_key(link: Link) -> Link:
    """The link, trusted as far as it can be the whole key."""
    pair = link.pairs[0]
    if link.unique_sides == 2 or link.share_distinct.min() > MOSTLY_DISTINCT:
        return link
    if pair.left.chosen or pair.right.chosen or (link.is_named and not names_visit(pair.left.name)):
        return link
    # Categories are a key only towards a table that has a row for each.
    is_lookup = link.unique_sides == 1 and pair.left.numbers is None and pair.shared > 2
    return Link(link.pairs, min(link.trust, Trust.WEAK if is_lookup else Trust.NONE))


def _composites(singles: list[Link]) -> Iterator[Link]:
    """Keys of several columns, in which each column helps to tell rows apart."""
    parts = [
        link
        for link in singles
        if link.unique_sides < 2 and (link.trust == Trust.FIRM or link.pairs[0].are_namesakes)
    ]
    parts.sort(key=lambda link: (link.is_named, link.trust, link.shared), reverse=True)
    del parts[MOST_CANDIDATE_PARTS:]
    sides = {frozenset([part]): part.unique_sides for part in parts}
    for size in range(2, MOST_PARTS + 1):
        for some in map(frozenset, combinations(parts, size)):
            before = max(sides[some - {part}] for part in some)
            sides[some] = before
            pairs = tuple(part.pairs[0] for part in parts if part in some)
            columns = {column for pair in pairs for column in (pair.left, pair.right)}
            if before == 2 or len(columns) < 2 * size:
                continue
            link = Link(pairs, Trust.FIRM)
            if not any(map(_names_things, pairs)) and not _is_grid(link):
                continue
            vouched = all(part.is_named for part in some)
            if link.unique_sides > before and link.shared and (vouched or link.overlap >= 0.8):
                sides[some] = link.unique_sides
                yield link if vouched or link.unique_sides == 2 else Link(pairs, Trust.DOUBTFUL)


def _names_things(pair: Pair) -> bool:
    return pair.left.is_named or (pair.left.numbers is None and pair.shared > 2)


def _is_grid(link: Link) -> bool:
    """Whether columns of numbers name every row on both sides, which features would not do by chance."""
    varied = max(pair.shared for pair in link.pairs) > 2
    return varied and link.unique_sides == 2 and link.shared >= FEWEST_NUMBERS


def _refined(link: Link, singles: list[Link]) -> Link:
    """A subject's rows from different visits do not belong together, nor do two subjects' at one time."""
    name = link.pairs[0].left.name
    if not link.is_time and not names_subject(name):
        return link
    is_part = names_subject if link.is_time else names_visit
    for single in singles:
        part = single.pairs[0]
        is_free = all(part.left is not old.left and part.right is not old.right for old in link.pairs)
        if is_free and single.trust == Trust.FIRM and is_part(part.left.name) and link.contradicts(single):
            link = Link(link.pairs + single.pairs, link.trust)
    return link


def _as_chosen(singles: list[Link], left: Sequence[Column], right: Sequence[Column]) -> list[Link]:
    """The one link that uses the user's key of several columns."""

    def merit(link: Link) -> tuple[float, ...]:
        pair = link.pairs[0]
        in_step = len(left) == len(right) and left.index(pair.left) == right.index(pair.right)
        return pair.are_namesakes, link.trust, in_step and pair.left.chosen == pair.right.chosen, pair.overlap

    pairs: list[Pair] = []
    for single in sorted(singles, key=merit, reverse=True):
        pair = single.pairs[0]
        is_free = all(pair.left is not old.left and pair.right is not old.right for old in pairs)
        if is_free and (single.trust >= Trust.WEAK or pair.are_namesakes):
            pairs.append(pair)
    all_chosen = all(column.chosen for column in (*left, *right))
    if len(pairs) < (min(len(left), len(right)) if all_chosen else 1):
        return []
    return [Link(tuple(sorted(pairs, key=lambda pair: right.index(pair.right))), Trust.FIRM)]


def check_rivals(links: list[Link], table: str) -> None:
    """Stop if another plausible key would match the rows differently from the best one."""
    best, *others = links
    for rival in others:
        repeats = rival.share_distinct.min() <= MOSTLY_DISTINCT
        if (repeats and not rival.unique_sides) or (rival.trust < best.trust and (best.is_named or repeats)):
            continue
        minor = not rival.is_named and (repeats or best.shared >= 2 * rival.shared)
        if best.is_named and not best.is_time and (minor or rival.is_time):
            continue
        if best.contradicts(rival):
            raise ValueError(
                f"The rows of '{table}' can be matched by {best} or by {rival}, and the two disagree. "
                + PICK_THE_KEY
            )


def check_spelling(link: Link, table: str) -> None:
    """Stop if IDs match only once respelled, and respelling makes two of them the same."""
    for pair in link.pairs:
        if pair.is_ambiguous:
            raise ValueError(
                f"The dates of '{pair.right.name}' in '{table}' match other rows with the day first than "
                "with the month first. Write them as year-month-day in all tables."
            )
        if pair.clash:
            raise ValueError(
                f"The values of '{pair.right.name}' in '{table}' are spelled differently in another table, "
                f"and without capitals and punctuation {quoted(pair.clash)} cannot be told apart. "
                "Spell the IDs alike in all tables."
            )
