"""What each of View Splitter's tables is used as: a view, the samples' details, or the mapping.

A plain drag connects every file to Data or More Views, so the widget recognises the other two kinds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from Orange.data import Table

from ...core.data.column_names import names_details, names_features, without_file_type
from ...core.data.text import labels
from ...core.exceptions import numbered
from ...learners.data.cells import FIRST_ROWS, values_of

VIEW, DETAILS, MAPPING = "view", "details", "mapping"
#: In place of a table's name, it stands for all tables that have no choice of their own.
EVERY_TABLE = ""
MOST_MAPPING_COLUMNS = 12


@dataclass
class Inputs:
    """The connected tables and their uses, by name."""

    tables: dict[str, Table] = field(default_factory=dict)
    uses: dict[str, str] = field(default_factory=dict)
    linked: list[str] = field(default_factory=list)  # those whose use is given by their link

    def used_as(self, use: str) -> dict[str, Table]:
        """The tables with this use."""
        return {name: table for name, table in self.tables.items() if self.uses[name] == use}

    @property
    def mapping(self) -> Table | None:
        """The table that gives each feature's view."""
        return next(iter(self.used_as(MAPPING).values()), None)


def sorted_inputs(
    tables: Sequence[Table],
    linked: Mapping[str, Table | None],
    chosen: Mapping[str, str],
    keep_file_types: bool,
) -> Inputs:
    """Name the tables, and give each its use: that of its link, the chosen one, or else a guess."""
    given = {use: table for use, table in linked.items() if table is not None}
    titles = [table.name or "table" for table in tables] + [table.name or use for use, table in given.items()]
    names = numbered(titles if keep_file_types else map(without_file_type, titles))
    free, fixed = names[: len(tables)], names[len(tables) :]
    inputs = Inputs(
        dict(zip(names, [*tables, *given.values()], strict=True)),
        dict.fromkeys(free, VIEW) | dict(zip(fixed, given, strict=True)),
        fixed,
    )
    for use, fits in ((MAPPING, _is_like_mapping), (DETAILS, lambda name, _: names_details(name))):
        views = inputs.used_as(VIEW)
        if use not in given and len(views) > 1:
            picked = [name for name in views if chosen.get(name) == use]
            undecided = [name for name in views if name not in chosen and EVERY_TABLE not in chosen]
            if len(found := picked or [name for name in undecided if fits(name, views)]) == 1:
                inputs.uses[found[0]] = use
    return inputs


def _is_like_mapping(name: str, tables: Mapping[str, Table]) -> bool:
    """Whether it has only a few columns of text, and one of them lists another table's features."""
    table = tables[name]
    variables = table.domain.variables + table.domain.metas
    if not 2 <= len(variables) <= MOST_MAPPING_COLUMNS or any(v.is_continuous for v in variables):
        return False
    has_views = any(variable.name.casefold() == "view" for variable in variables)
    listed = {
        text
        for variable in variables
        if has_views or names_features(variable.name)
        for text in labels(values_of(table, variable))
    }
    return any(_lists_features(listed, other) for title, other in tables.items() if title != name)


def _lists_features(listed: set[str], table: Table) -> bool:
    """The table's features are named in its header or, if its samples are in columns, in a column of text."""
    places = [[variable.name for variable in table.domain.attributes[:FIRST_ROWS]]]
    places += [table.get_column(v)[:FIRST_ROWS].tolist() for v in table.domain.metas if v.is_string]
    return any(len(listed.intersection(names)) > len(names) / 2 for names in places)
