"""Several tables as the views of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.data import Table, Variable

from ...core.data.column_names import names_subject
from ...core.data.doubts import warn_of
from ...core.exceptions import counted, numbered, quoted
from ...core.joining.rows import Matching, by_position, match_rows
from ..data.cells import blank_rows, summary_rows
from ..data.matching import with_spelling
from ..data.roles import likely_group, likely_outcome, likely_target, likely_time
from ..data.suspects import doubts_about
from ..views.assignment import with_marks
from ..views.marks import Marks, marks_of
from ..views.survival import marked_columns
from .combining import Combination
from .keys import check_header, key_columns, own_spellings, possible_keys
from .orientation import check_shift, find_turned
from .turning import turned

DETAILS = "details"


def join_views(tables: Mapping[str, Table], on: Any = None, *, details: Table | None = None) -> Table:
    """Join tables into one marked table, in which each is a view.

    Rows are matched by a key that is found by its values, whatever its header. A table whose header holds
    the others' IDs is turned, and one with a row for each subject is repeated for the subject's rows.
    A column that the tables share, such as the target, is kept once and in no view.

    Parameters
    ----------
    tables : mapping of str to Table
        Each view's name and its table.
    on : str, list of str, or mapping, optional
        The key: a column, a list of columns, or a mapping from a table's name to either, in which the
        details are called "details". An empty list matches rows by position.
    details : Table, optional
        The samples' target, subject and the like. Its other columns become metas, until `assign_views`
        puts them into a view.

    Returns
    -------
    Table
        A row for each sample that a view has. A `ViewWarning` names the samples that a table lacks.

    Raises
    ------
    ValueError
        If there is any doubt about which rows belong together.

    Examples
    --------
    >>> import pandas as pd
    >>> from Orange.data import table_from_frame
    >>> rna = pd.DataFrame({"sample": ["S-1", "S-2", "S-3"], "TP53": [0.1, 0.2, 0.3]})
    >>> lipid = pd.DataFrame({"barcode": ["S-3", "S-1", "S-2"], "LDL": [3.5, 1.5, 2.5]})
    >>> join_views({"rna": table_from_frame(rna), "lipid": table_from_frame(lipid)}).X.tolist()
    [[0.1, 1.5], [0.2, 2.5], [0.3, 3.5]]
    """
    if not isinstance(tables, Mapping):
        raise ValueError("The tables must be a mapping from each view's name to its table.")
    name = None if details is None else numbered([*tables, DETAILS])[-1]
    every = {**tables, name: details} if name else dict(tables)
    if isinstance(on, Mapping) and (unknown := [table for table in on if table not in every]):
        raise ValueError(f"The key is given for {quoted(unknown)}, but the tables are {quoted(every)}.")
    given = on if isinstance(on, Mapping) else dict.fromkeys(every, on)
    keys = {
        table: [str(key)] if isinstance(key, str | Variable | int) else [*map(str, key)]
        for table, key in given.items()
        if key is not None
    }
    joiner = Joiner(every, name, keys)
    table = joiner.join()
    warn_of(joiner.notes + doubts_about(table))
    return table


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
        matching = self._match()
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
                self.notes.append(f"'{name}' has no rows, so it is no view.")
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

    def _match(self) -> Matching:
        lengths = {name: len(table) for name, table in self.tables.items()}
        if [] in self.keys.values():
            return by_position(lengths)
        columns = {name: key_columns(name, table, self.keys.get(name)) for name, table in self.tables.items()}
        matching = match_rows(columns, lengths)
        if len(self.tables) == 1:
            matching.keys = {name: [c.name for c in some if c.chosen] for name, some in columns.items()}
        elif not matching.keys:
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
                f"No view has {counted(len(unused), 'ID')} of '{self.details}': {quoted(unused)}."
            )
            matching.keep(np.flatnonzero(~(alone & present[self.details])))
        for name in self.tables:
            if len(lacking := np.flatnonzero(matching.rows[name] < 0)):
                ids = dict.fromkeys(matching.ids(name, lacking))
                self.notes.append(f"'{name}' lacks {counted(len(ids), 'ID')}: {quoted(ids)}.")
        self.remarks += [
            f"IDs were matched across spellings, such as '{one}' and '{other}'."
            for one, other in [*matching.respelled.values()][:1]
        ] + [
            f"Each row of '{name}' serves all rows with its {quoted(matching.keys[name])}."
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
            raise ValueError(f"The tables have conflicting targets: {quoted(targets)}. Keep one.")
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
            f"'{name}' has no features of its own, so it is no view."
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
