"""Several tables as the views of one."""

from collections.abc import Mapping
from typing import Any

from Orange.data import Table, Variable

from ...core.data.doubts import warn_of
from ...core.exceptions import numbered, quoted
from ..data.id_subjects import likely_id_subjects
from ..data.roles import likely_group, likely_target
from ..data.suspects import doubts_about
from ..views.marks import marks_of
from .joiner import Joiner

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
    marks, target = marks_of(table.domain), likely_target(table)
    inside = None if marks.group else likely_id_subjects(table, target)
    if inside and not likely_group(table, target, marks.views):
        table = inside.added_to(table)
        joiner.notes.append(f"{inside.note} In a script, assign_views can set another group.")
    warn_of(joiner.notes + doubts_about(table))
    return table
