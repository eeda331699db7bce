"""Joining puts a table's name before the columns that another table has too: `gyro: mean`.

In new data the same column can be `mean`, since the other table is absent, or `gyro_feb: mean`.
"""

from collections.abc import Iterable

from Orange.data import Table, Variable

from ...core.data.column_names import without_file_type
from ...core.exceptions import quoted
from ..views.marks import views_of_column

JOINER = ": "


def renamings(data: Table, wanted: Iterable[Variable]) -> dict[str, str]:
    """For the data's columns that are `wanted` ones under another table's name, or none, the wanted name."""
    needed = {variable.name: variable for variable in wanted}
    missing = [variable for name, variable in needed.items() if name not in data.domain]
    if not missing:
        return {}
    spare = _by_own_name(v for v in data.domain.attributes + data.domain.metas if v.name not in needed)
    twins = _by_own_name(missing)  # two tables in one view cannot be told apart by it

    found: dict[str, str] = {}
    unfound: dict[str, list[str]] = {}
    for variable in missing:
        table, name = _parts(variable)
        namesakes = spare.get(name, [])
        same = [v for v in namesakes if _sources(v, data.name) & _sources(variable, "")]
        if (
            len(same) == 1
            and sum(bool(_sources(same[0], data.name) & _sources(v, "")) for v in twins[name]) == 1
        ):
            found[same[0].name] = variable.name
            namesakes.remove(same[0])
        elif table:
            unfound.setdefault(table, []).append(name)
    for table, names in unfound.items():
        if all(map(spare.get, names)):  # the view would pass for absent, and be ignored without a word
            raise ValueError(
                f"The data has columns like those of '{table}', such as {quoted(spare[names[0]])}, but "
                f"from a table of another name. If it is '{table}', give that name to the file, or to its "
                "view in View Splitter. If not, leave it out."
            )
    return found


def _by_own_name(variables: Iterable[Variable]) -> dict[str, list[Variable]]:
    groups: dict[str, list[Variable]] = {}
    for variable in variables:
        groups.setdefault(_parts(variable)[1], []).append(variable)
    return groups


def _parts(variable: Variable) -> tuple[str, str]:
    """The table's name, if there is one, and the column's own."""
    table, joined, name = variable.name.partition(JOINER)
    return (table, name.strip().casefold()) if joined else ("", table.strip().casefold())


def _sources(variable: Variable, lone_table: str) -> set[str]:
    """The names by which the column's table may be known."""
    table = _parts(variable)[0] or lone_table
    return {
        without_file_type(name.strip()).casefold() for name in (table, *views_of_column(variable)) if name
    }
