"""Matches the rows of several tables, adding one table at a time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from ..data.column_names import names_row_number, names_visit, thing_named
from ..data.text import spelling_key
from ..exceptions import counted, quoted
from .columns import MOSTLY_DISTINCT, Column, Pair
from .errors import repeats_error, unmatched_error
from .links import PICK_THE_KEY, Link, check_rivals, check_spelling, ranked_links
from .numbering import check_numbering
from .position import check_order, is_same_everywhere
from .trust import Trust


@dataclass
class Matching:
    """The joined rows."""

    rows: dict[str, np.ndarray]  # for each table, its row behind each joined row, or -1
    columns: list[Column] = field(default_factory=list)  # those that may be a key, in the joined rows
    keys: dict[str, list[str]] = field(default_factory=dict)  # each table's; none if matched by position
    repeated: list[str] = field(default_factory=list)  # the tables whose rows each serve several
    respelled: dict[str, tuple[str, str]] = field(default_factory=dict)  # an example for each table
    notes: list[str] = field(default_factory=list)  # doubts about a key that the user chose

    def __len__(self) -> int:
        return len(next(iter(self.rows.values())))

    def key_of(self, table: str) -> list[Column]:
        """The table's key, with the values that the other tables add."""
        by_name = {column.sources.get(table): column for column in self.columns}
        return [by_name[name] for name in self.keys.get(table, [])]

    def ids(self, table: str, rows: np.ndarray) -> list[str]:
        """What to call some joined rows in a message about a table."""
        if not (key := self.key_of(table)):
            return [f"row {row + 1}" for row in rows]
        return [", ".join(parts) for parts in zip(*(column.take(rows).labels for column in key), strict=True)]

    def keep(self, rows: np.ndarray) -> None:
        """Keep these joined rows, in this order."""
        self.rows = {table: places[rows] for table, places in self.rows.items()}
        self.columns = [column.take(rows) for column in self.columns]

    def add(self, table: str, columns: Sequence[Column], link: Link) -> None:
        """Join a table in which the link's key does not repeat."""
        self.notes += check_numbering(link, table)
        partners = link.partners()
        unmatched = np.setdiff1d(np.arange(len(link.codes[1])), partners)
        old = np.concatenate([np.arange(len(self)), np.full(len(unmatched), -1)])
        new = np.concatenate([partners, unmatched])
        for pair in link.pairs:
            if pair.respelled:
                self.respelled[table] = pair.respelled
        for other in self.rows.keys() - self.keys.keys():
            self.keys[other] = [pair.left.sources[other] for pair in link.pairs]
        self.keys[table] = [pair.right.name for pair in link.pairs]
        if link.unique_sides == 1:
            self.repeated.append(table)

        pairs = [*link.pairs, *_agreeing_namesakes(self.columns, columns, link)]
        paired = {column for pair in pairs for column in (pair.left, pair.right)}
        self.columns = [
            *(pair.merged(old, new) for pair in pairs),
            *(column.take(old) for column in self.columns if column not in paired),
            *(column.take(new) for column in columns if column not in paired),
        ]
        self.rows = {name: np.append(rows, -1)[old] for name, rows in self.rows.items()} | {table: new}


def _agreeing_namesakes(left: Sequence[Column], right: Sequence[Column], link: Link) -> list[Pair]:
    """Columns beside the key that both sides have, such as the subject, by which a later table may match."""
    used = {column for pair in link.pairs for column in (pair.left, pair.right)}
    spare = {spelling_key(c.name): c for c in left if c not in used and not names_row_number(c.name)}
    pairs = [
        Pair.of(spare.pop(spelling_key(column.name)), column)
        for column in right
        if column not in used and spelling_key(column.name) in spare
    ]
    return [pair for pair in pairs if not link.contradicts(Link((pair,), Trust.NONE))]


def by_position(lengths: Mapping[str, int]) -> Matching:
    """Match the first rows, the second rows, and so on."""
    if len(set(lengths.values())) > 1:
        told = ", ".join(f"'{table}' has {counted(length, 'row')}" for table, length in lengths.items())
        raise ValueError(
            f"The tables differ in length, so rows cannot be matched without an ID column: {told}."
        )
    return Matching({table: np.arange(length) for table, length in lengths.items()})


def match_rows(tables: Mapping[str, Sequence[Column]], lengths: Mapping[str, int]) -> Matching:
    """Match the tables by the values of their columns, or by position if none has anything like a key."""
    starts = [max(tables, key=lengths.__getitem__)]
    while True:
        first = starts[-1]
        matching = Matching({first: np.arange(lengths[first])}, list(tables[first]))
        finer = None
        while not finer and (waiting := [table for table in tables if table not in matching.rows]):
            if not (found := _next_table(matching, tables, waiting)):
                return by_position(lengths)
            table, link = found
            if link.share_distinct[1] == 1:
                matching.add(table, tables[table], link)
            elif table in starts:
                raise repeats_error(link, table)
            else:
                finer = table
        if not finer:
            break
        starts.append(finer)  # the joined rows are those of the table with a row for each visit
    in_order = [matching.rows[table] for table in tables if table not in matching.repeated]
    matching.keep(np.lexsort([np.where(rows < 0, len(matching), rows) for rows in in_order[::-1]]))
    return matching


def _next_table(
    matching: Matching, tables: Mapping[str, Sequence[Column]], waiting: list[str]
) -> tuple[str, Link] | None:
    """The table to join next, with its link. None where rows can only be matched by position."""
    found: dict[str, list[Link]] = {}
    usable = []
    for table in waiting:
        links = found[table] = ranked_links(matching.columns, tables[table])
        if links and links[0].trust >= Trust.WEAK and links[0].is_usable and links[0].shared:
            usable.append(table)
            is_sure = links[0].unique_sides == 2 and links[0].is_named and links[0].trust == Trust.FIRM
            if is_sure and not _awaits_bridge(links[0], [tables[t] for t in waiting if t != table]):
                break
    if usable:
        usable = [
            table
            for table in usable
            if not _awaits_bridge(found[table][0], [tables[other] for other in usable if other != table])
        ] or usable
        # A table with a row for each subject comes last, when all of the subjects' rows are known.
        table = max(usable, key=lambda t: (found[t][0].trust, found[t][0].unique_sides, found[t][0].is_named))
        link = found[table][0]
        check_spelling(link, table)
        check_rivals(found[table], table)
        _check_for_unmatched_ids(link, table, matching.columns, tables[table])
        return table, link
    for table, links in found.items():
        _check_refusals(links, table)
    if len(matching.rows) > 1 or any(c.chosen for columns in tables.values() for c in columns):
        raise unmatched_error(tables, waiting[0])
    for table in [*waiting, *matching.rows]:
        keys = [column for column in tables[table] if column.is_like_key]
        if any(column.may_repeat for column in tables[table]):
            keys += [column for column in tables[table] if column.may_repeat or names_visit(column.name)]
        if not all(is_same_everywhere(column, tables) for column in keys):
            raise unmatched_error(tables, table)
    check_order(tables)
    return None


def _awaits_bridge(link: Link, others: Sequence[Sequence[Column]]) -> bool:
    """A table with both `rna_id` and `protein_id` says how they go together, even if they look alike."""
    pair = link.pairs[0]
    headers = {spelling_key(pair.left.name), spelling_key(pair.right.name)}
    return len(headers) == 2 and any(headers <= {spelling_key(c.name) for c in some} for some in others)


def _check_refusals(links: list[Link], table: str) -> None:
    """Name what is wrong with the best link, unless it says no more than the rows' order does."""
    for link in links:
        check_spelling(link, table)
        in_step = np.array_equal(*link.codes)
        if link.trust >= Trust.WEAK and not link.is_usable:
            chosen = any(pair.left.chosen or pair.right.chosen for pair in link.pairs)
            is_slip = link.share_distinct.max() > MOSTLY_DISTINCT and not link.is_time
            if chosen or not in_step or is_slip:
                raise repeats_error(link, table)
        elif not in_step:
            raise ValueError(
                f"The rows of '{table}' might be matched by {link}, but the values leave that in doubt. "
                + PICK_THE_KEY
            )


def _check_for_unmatched_ids(link: Link, table: str, *sides: Sequence[Column]) -> None:
    """A well, a date or a subject must not stand in for IDs that fail to match."""
    is_id = link.is_named and not link.is_time
    if is_id and (link.unique_sides == 2 or any(pair.left.chosen for pair in link.pairs)):
        return
    used = {column for pair in link.pairs for column in (pair.left, pair.right)}
    ids = [
        [c for c in side if c not in used and c.is_like_key and c.is_named and not c.is_time]
        for side in sides
    ]
    pairs = [
        Pair.of(left, right)
        for left, right in product(*ids)
        if not is_id or thing_named(left.name) == thing_named(right.name)
    ]
    if pairs and not any(pair.shared for pair in pairs):
        raise ValueError(
            f"The rows of '{table}' could be matched by {link}, but no value of its '{pairs[0].right.name}' "
            f"occurs in another table: {quoted(pairs[0].right.values[:3])}. {PICK_THE_KEY}"
        )
