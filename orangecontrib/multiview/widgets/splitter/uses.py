"""What each of View Splitter's tables is used as: a view, the samples' details, or the mapping.

A plain drag connects every file to Data or More Views, so the widget recognises the other two kinds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from Orange.data import Table

from ...core.data.column_names import may_name_details, names_details, names_features, without_file_type
from ...core.data.text import labels
from ...core.exceptions import numbered, quoted
from ...learners.data.cells import FIRST_ROWS, values_of
from ...learners.data.roles import likely_outcome, likely_target
from ...learners.views.assignment import details_of

VIEW, DETAILS, MAPPING = "view", "details", "mapping"
#: In place of a table's name, it stands for all tables that have no choice of their own.
EVERY_TABLE = ""
MOST_MAPPING_COLUMNS = 12
#: A table holds measurements if it has so many columns of numbers, and four of them for each category.
FEWEST_MEASUREMENTS = 5
#: If one of its columns is named like a target, it takes so many.
FEWEST_MEASUREMENTS_BESIDE_TARGET = 30
#: More columns of categories than this are measurements too, such as genotypes.
MOST_CATEGORIES = 100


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
    for use, fits in ((MAPPING, _is_like_mapping), (DETAILS, _is_like_details)):
        views = inputs.used_as(VIEW)
        if use not in given and len(views) > 1:
            picked = [name for name in views if chosen.get(name) == use]
            undecided = [name for name in views if name not in chosen and EVERY_TABLE not in chosen]
            if len(found := picked or [name for name in undecided if fits(name, views)]) == 1:
                inputs.uses[found[0]] = use
    return inputs


def remarks_on_uses(
    inputs: Inputs, data: Table, roles: Mapping[str, Any], views: Mapping[str, list[str]]
) -> list[str]:
    """Sentences on what a wrong use would cause: details among the features, or measurements left out."""
    remarks, tables, target = [], inputs.used_as(VIEW), roles["target"]
    details = inputs.used_as(DETAILS)
    owners = [name for name, table in (tables | details).items() if target and target in table.domain]
    used = {column for columns in views.values() for column in columns}
    if len(tables) > 1 and len(owners) == 1 and owners[0] in tables:
        beside = [v.name for v in tables[owners[0]].domain.attributes if v.name in used]
        if beside:
            remarks.append(
                f"The target '{target}' comes from '{owners[0]}', which is used as a View, so the model "
                f"predicts from its other columns: {quoted(beside)}. If they only describe the samples, set "
                "Use as to Details for that table."
            )
    used |= {name for name in roles.values() if isinstance(name, str)}
    unused = [v.name for v in details_of(data) if v.is_continuous and not v.is_time and v.name not in used]
    if details and unused:
        remarks.append(
            f"The model does not use these numbers from {quoted(details)}: {quoted(unused)}. To use some, "
            "select them and press New View."
        )
    return remarks


def _is_like_details(name: str, tables: Mapping[str, Table]) -> bool:
    """Whether no other table is more like the details."""
    likeness = {title: _likeness_to_details(title, table) for title, table in tables.items()}
    return likeness[name] == max(likeness.values()) > 0


def _likeness_to_details(name: str, table: Table) -> int:
    """From 0 to 3. A name like "metadata" is enough, but one like "patients" needs columns that fit."""
    if names_details(name):
        return 3
    if not may_name_details(name):
        return 0
    has_target = bool(likely_target(table) or likely_outcome(table))
    n_numbers = sum(variable.is_continuous for variable in table.domain.attributes)
    fewest = FEWEST_MEASUREMENTS_BESIDE_TARGET if has_target else FEWEST_MEASUREMENTS
    n_categories = len(table.domain.attributes) - n_numbers
    is_measured = n_numbers >= max(fewest, 4 * n_categories) or n_categories > MOST_CATEGORIES
    return 0 if is_measured else 1 + has_target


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
