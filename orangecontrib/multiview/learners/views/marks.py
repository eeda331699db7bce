"""Views travel on the columns, as marks in `Variable.attributes`.

A feature's mark is a list of views' names: a list survives Save Data whatever the names are.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.exceptions import quoted
from ...core.views.missing import rows_having
from ...core.views.selection import repeated
from ...persistence import Saved
from ..data.tables import TableFeatures, labelled_table, rearranged

VIEWS_KEY = "multiview"
ROLE_KEY = "multiview_role"
#: How each role is written in a mark.
STORED_ROLES = {"subject": "group", "time": "time"}
#: On the time column of windows: how long each row lasts.
SPAN_KEY = "multiview_span"


@dataclass(frozen=True)
class Marks(Saved):
    """Each view's columns, and the group and time columns, by name."""

    views: dict[str, list[str]] = field(default_factory=dict)
    group: str | None = None
    time: str | None = None

    @property
    def roles(self) -> dict[str, str]:
        """From the names of the subject and time columns to their roles."""
        return {name: role for role, name in (("subject", self.group), ("time", self.time)) if name}


def views_of(data: Table | Domain) -> dict[str, list[str]]:
    """Return the features of each marked view.

    Parameters
    ----------
    data : Table or Domain
        The data, which may have been sampled or preprocessed since it was marked.

    Returns
    -------
    dict of str to list of str
        The names of each view's features. It is empty if the data has no marks.

    Examples
    --------
    >>> from orangecontrib.multiview import assign_views
    >>> views_of(assign_views(Table("iris")))["petal"]
    ['petal length', 'petal width']
    """
    return marks_of(data.domain if isinstance(data, Table) else data).views


def rows_lacking(data: Table, views: dict[str, list[str]] | None = None) -> dict[str, int]:
    """Count the rows that lack each view, which means that all of its cells are missing.

    Parameters
    ----------
    data : Table
        The data.
    views : dict of str to list of str, optional
        The names of each view's features. By default, the marked views.

    Returns
    -------
    dict of str to int
        The number of rows for each view.

    Examples
    --------
    >>> from orangecontrib.multiview import load_sample
    >>> rows_lacking(load_sample("liver"))["exam"]
    100
    """
    if not (views := views or views_of(data)):
        return {}
    place = {variable.name: position for position, variable in enumerate(data.domain.attributes)}
    having = rows_having(
        TableFeatures.of(data), [[place[name] for name in names] for names in views.values()]
    )
    return dict(zip(views, (~having).sum(axis=1).tolist(), strict=True))


def summarise_views(data: Table) -> Table:
    """Describe the marked views in a table.

    Parameters
    ----------
    data : Table
        A table whose views are marked.

    Returns
    -------
    Table
        A row for each view, with the meta "View" and the counts "Columns", "Rows missing" and
        "Shared columns", which are those that another view has too.

    Examples
    --------
    >>> from orangecontrib.multiview import assign_views
    >>> print(summarise_views(assign_views(Table("iris")))[0])
    [2, 0, 0] {sepal}
    """
    views = views_of(data)
    lacking = rows_lacking(data, views)
    shared = set(repeated(views.values()))
    numbers = [[len(names), lacking[view], len(shared.intersection(names))] for view, names in views.items()]
    columns = ["Columns", "Rows missing", "Shared columns"]
    return labelled_table("Views", columns, np.reshape(numbers, (-1, 3)), {"View": list(views)}, decimals=0)


def select_view(data: Table, view: str) -> Table:
    """Return the data with only one view's features.

    Parameters
    ----------
    data : Table
        A table whose views are marked.
    view : str
        The name of the view to keep.

    Returns
    -------
    Table
        The same rows, with their target and metas.

    Examples
    --------
    >>> from orangecontrib.multiview import assign_views
    >>> print(select_view(assign_views(Table("iris")), "petal").domain)
    [petal length, petal width | iris]
    """
    views = views_of(data)
    if view not in views:
        raise ValueError(f"There is no view '{view}'. There are {quoted(views)}.")
    return with_only(data, views[view])


def with_only(data: Table, names: list[str]) -> Table:
    """The data with only the named features."""
    wanted, domain = set(names), data.domain
    attributes = [variable for variable in domain.attributes if variable.name in wanted]
    return rearranged(data, Domain(attributes, domain.class_vars, domain.metas), {})


def marks_of(domain: Domain) -> Marks:
    """Read the marks, also from the columns that the domain's were computed from."""
    views: dict[str, list[str]] = {}
    for variable in domain.attributes:
        for view in views_of_column(variable):
            views.setdefault(view, []).append(variable.name)
    return Marks(views, _with_role(domain, "subject"), _with_role(domain, "time"))


def views_of_column(variable: Variable) -> list[str]:
    """The views that a column is marked with."""
    names = _nearest_mark(variable).get(VIEWS_KEY, [])
    return [*map(str, names if isinstance(names, list | tuple) else [names])]


def span_of(time: Variable) -> float:
    """How long each row lasts, in the unit of this time column; 0 for rows that are moments."""
    return float(time.attributes.get(SPAN_KEY, 0))


def is_left_out(variable: Variable) -> bool:
    """Whether the column is in no view on purpose: the user unticked it, or it is one of the details."""
    return _nearest_mark(variable).get(VIEWS_KEY) == []


def views_by_column(views: dict[str, list[str]]) -> dict[str, list[str]]:
    """The views that each column is in."""
    inverse: dict[str, list[str]] = {}
    for view, columns in views.items():
        for column in columns:
            inverse.setdefault(column, []).append(view)
    return inverse


def marked(variable: Variable, views: list[str], role: str | None, left_out: bool = False) -> Variable:
    """A copy with new marks. The original belongs to the table upstream."""
    copy = variable.copy()
    for key in (VIEWS_KEY, ROLE_KEY):
        copy.attributes.pop(key, None)
    if role:
        copy.attributes[ROLE_KEY] = STORED_ROLES[role]
    elif views or left_out or _nearest_mark(copy):  # an empty list hides an ancestor's mark
        copy.attributes[VIEWS_KEY] = views
    return copy


def lineage(variable: Variable) -> Iterator[Variable]:
    """The variable, the one it was computed from, and so on."""
    while isinstance(variable, Variable):
        yield variable
        variable = getattr(variable.compute_value, "variable", None)


def _nearest_mark(variable: Variable) -> dict[str, Any]:
    # Continuize, Discretize and Impute make new variables without the old ones' attributes.
    for ancestor in lineage(variable):
        if VIEWS_KEY in ancestor.attributes or ROLE_KEY in ancestor.attributes:
            return ancestor.attributes
    return {}


def _with_role(domain: Domain, role: str) -> str | None:
    stored = STORED_ROLES[role]
    names = [v.name for v in domain.attributes + domain.metas if _nearest_mark(v).get(ROLE_KEY) == stored]
    if len(names) > 1:
        raise ValueError(
            f"Several columns are marked as the {role}: {quoted(names)}. Remove all but one of them."
        )
    return names[0] if names else None
