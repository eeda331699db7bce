"""The steps of a join: turn the tables, match their rows, and combine their columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from Orange.data import Table

from ...core.data.column_names import names_subject
from ...core.exceptions import counted, quoted
from ...core.joining.position import order_error
from ...core.joining.rows import Matching, by_position, match_rows
from ..data.cells import blank_rows, summary_rows
from ..data.matching import with_spelling
from ..data.roles import likely_group, likely_outcome, likely_target, likely_time
from ..views.assignment import with_marks
from ..views.marks import Marks, marks_of
from ..views.survival import marked_columns
from .combining import Combination
from .keys import check_header, key_columns, own_spellings, possible_keys, shared_decimals
from .orientation import check_shift, find_turned
from .turning import turned


@dataclass
class Source:
    """What became of one table, for showing to the user."""

    name: str
    options: list[str] = field(default_factory=list)  # the columns that could be its key
    turned: bool = False
    key: list[str] | None = None  # empty for the position, and None if the rows could not be matched
    n_rows: int = 0
    unmatched: list[str] = field(default_factory=list)  # the IDs of its rows that no other table has


@dataclass
class Joiner:
    """Joins tables. What it has found out stays in `sources`, even if it then has to stop."""

    tables: dict[str, Table]
    details: str | None = None  # the name of the table that is no view
    keys: dict[str, list[str]] = field(default_factory=dict)  # the user's; an empty one means by position
    turns: Mapping[str, bool] = field(default_factory=dict)  # the user's
    sources: dict[str, Source] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on what did not match
    remarks: list[str] = field(default_factory=list)  # on what did

    def join(self) -> Table:
        """The marked table."""
        if not self.tables.keys() - {self.details}:
            raise ValueError("There are no tables to join.")
        self.sources = {name: Source(name) for name in self.tables}
        self._drop_empty_rows()
        as_read = dict(self.tables)
        self._turn()
        for name, table in self.tables.items():
            self.sources[name].options = [variable.name for variable in possible_keys(table)]
            self.sources[name].n_rows = len(table)
        self.tables = dict(zip(self.tables, alike_in_spelling([*self.tables.values()]), strict=True))
        decimals = shared_decimals(self.tables)
        for *names, column in decimals:
            for options in (self.sources[name].options for name in names):
                options += [column] * (column not in options)
        matching = self._match(decimals)
        for name, table in as_read.items():
            if self.sources[name].turned:
                check_shift(name, table, matching)
        self._describe(matching)
        return self._combined(matching)

    def _drop_empty_rows(self) -> None:
        for name, table in list(self.tables.items()):
            if len(table) and self.keys.get(name) != [] and any(v.is_string for v in table.domain.metas):
                totals = summary_rows(table)
                if totals.any():
                    self.notes.append(
                        f"In '{name}', row {totals.argmax() + 1} is a total, so it is left out."
                    )
                if (unused := totals | blank_rows(table)).any():
                    self.tables[name] = table = table[~unused]
            check_header(name, table)
            if not len(table):
                self.notes.append(f"'{name}' has no rows, so it is left out.")
                del self.tables[name]
        if not self.tables.keys() - {self.details}:
            raise ValueError("The tables have no rows.")

    def _turn(self) -> None:
        self._turn_these([name for name in self.tables if self.turns.get(name)])
        if [] in self.keys.values() or len(self.tables) == 1:
            return
        undecided = [
            name
            for name, table in self.tables.items()
            if name not in self.turns and not own_spellings(table, self.keys.get(name, []))
        ]
        if undecided:
            found, notes = find_turned(self.tables, undecided, self.details)
            self.notes += notes
            self._turn_these([name for name in self.tables if name in found])

    def _turn_these(self, names: Sequence[str]) -> None:
        for name in names:
            self.sources[name].turned = True
            table = self.tables[name] = turned(name, self.tables[name])
            if (key := self.keys.get(name)) and not own_spellings(table, key):
                self.keys[name] = [table.domain.metas[0].name]

    def _match(self, decimals: list[tuple[str, str, str]]) -> Matching:
        lengths = {name: len(table) for name, table in self.tables.items()}
        if [] in self.keys.values():
            return by_position(lengths)
        columns = {name: key_columns(name, table, self.keys.get(name)) for name, table in self.tables.items()}
        matching = match_rows(columns, lengths)
        self.notes += matching.notes
        if len(self.tables) == 1:
            matching.keys = {name: [c.name for c in some if c.chosen] for name, some in columns.items()}
        elif not matching.keys:
            for one, other, shared in decimals:
                ours, theirs = (self.tables[name].get_column(shared).astype(float) for name in (one, other))
                if np.isin(ours[ours != theirs], theirs).any():
                    raise order_error(one, other, shared)
            self.notes.append("The tables have no IDs, so rows were matched by position.")
        for name in self.tables.keys() - {self.details}:
            for column in columns[name]:
                if column.name in matching.keys.get(name, ()) and (column.codes < 0).any():
                    raise ValueError(f"In '{name}', row {column.codes.argmin() + 1} has no '{column.name}'.")
        return matching

    def _describe(self, matching: Matching) -> None:
        """Note what did not match, and drop the details that no view has a row for."""
        present = {name: rows >= 0 for name, rows in matching.rows.items()}
        alone = np.sum([*present.values()], axis=0) == 1
        for name in self.tables:
            source = self.sources[name]
            source.key = matching.keys.get(name, [])
            if len(present) > 1:
                source.unmatched = [*dict.fromkeys(matching.ids(name, np.flatnonzero(alone & present[name])))]
        if self.details in present and (unused := self.sources[self.details].unmatched):
            self.notes.append(
                f"No view has {counted(len(unused), 'ID')} of '{self.details}': {quoted(unused)}. "
                "Those rows are left out."
            )
            matching.keep(np.flatnonzero(~(alone & present[self.details])))
        for name in self.tables:
            if len(lacking := np.flatnonzero(matching.rows[name] < 0)):
                ids = dict.fromkeys(matching.ids(name, lacking))
                self.notes.append(f"'{name}' lacks {counted(len(ids), 'ID')}: {quoted(ids)}.")
        self.remarks += [
            f"IDs were matched although they are spelled differently, such as '{one}' and '{other}'."
            for one, other in [*matching.respelled.values()][:1]
        ] + [
            f"Each row of '{name}' was copied to all rows with the same {quoted(matching.keys[name])}."
            for name in matching.repeated
        ]

    def _combined(self, matching: Matching) -> Table:
        details = self.tables.get(self.details or "")
        targets = sorted({name for table in self.tables.values() if (name := likely_target(table))})
        target = (
            None
            if details is None
            else likely_target(details) or (None if targets else likely_outcome(details))
        )
        if not target and len(targets) > 1:
            raise ValueError(
                f"The tables have conflicting targets: {quoted(targets)}. "
                "Make only one of them a target, in the File widgets."
            )
        target = target or next(iter(targets), None)
        marks = [marks_of(table.domain) for table in self.tables.values()]
        group = next((each.group for each in marks if each.group), None)
        time = next((each.time for each in marks if each.time), None)

        survival = None if target else next(filter(None, map(marked_columns, self.tables.values())), None)
        roles = {name for name in (*targets, target, group, time, *(survival or ())) if name}
        combination = Combination(self.tables, matching, self.details, roles)
        table = combination.table()
        table.name = " + ".join(name for name in self.tables if name != self.details)
        self.notes += [
            f"'{name}' has no features of its own, so it does not become a view."
            for name in self.tables
            if name not in combination.views and name != self.details
        ]
        found = Marks(combination.views, group, time)
        keys = [name for key in matching.keys.values() for name in key if name in table.domain]
        if not group and (details is not None or matching.repeated or any(map(names_subject, keys))):
            # A row that serves several must not be on both sides of a split.
            shared = [key[0] for name in matching.repeated if (key := matching.keys[name])[0] in table.domain]
            found = replace(found, group=likely_group(table, target, found.views) or next(iter(shared), None))
        if details is not None and not time and not found.group:
            found = replace(found, time=likely_time(table, certain=True))
        return with_marks(table, found, target or survival)


def alike_in_spelling(tables: list[Table]) -> list[Table]:
    """The tables, with each name spelled as the first table that has it spells it."""
    names: list[str] = []
    respelled = []
    for table in tables:
        respelled.append(with_spelling(table, names))
        names += [variable.name for variable in respelled[-1].domain.variables + respelled[-1].domain.metas]
    return respelled
