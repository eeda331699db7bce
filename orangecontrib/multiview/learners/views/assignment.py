"""Puts a table's columns into views."""

from collections.abc import Iterable
from typing import Any

import scipy.sparse as sp
from Orange.data import Domain, Table, Variable

from ...core.data.text import respellings
from ...core.exceptions import quoted
from ...core.views.detection import propose_views
from ...core.views.selection import Columns, by_name, repeated, resolve_views
from ..data.cells import as_categories, as_numbers, is_misread
from ..data.roles import likely_target
from ..data.tables import rearranged
from ..joining.names import JOINER
from .marks import Marks, lineage, marked, marks_of, views_by_column


def assign_views(
    data: Table,
    views: Any = None,
    *,
    group: str | Variable | None = None,
    time: str | Variable | None = None,
    target: str | Variable | None = None,
    as_classes: bool = False,
) -> Table:
    """A copy of `data` whose columns are marked with their views.

    Parameters
    ----------
    views
        A mapping from each view's name to its columns (names, positions, or patterns such as "acc_*"),
        or a list of those. None detects the views from the column names.
    group, time
        The columns of each row's subject and time. They become metas. Marks that `data` has are kept.
    target
        The column to predict. By default the data's own, or else one named "target", "class" or "label".
    as_classes
        Whether a numeric target holds class labels.
    """
    old = marks_of(data.domain)
    target_name = _name(data, target, "target") or likely_target(data)
    roles = Marks({}, _name(data, group, "group") or old.group, _name(data, time, "time") or old.time)
    reserved = reserved_columns(data, roles, target_name)
    if views is None and not (views := detect_views(data, reserved)):
        raise ValueError(f"{why_no_views(data)} Pass views to say which columns belong together.")
    marks = Marks(named_views(data, views, reserved), roles.group, roles.time)
    return with_marks(data, marks, target_name, as_classes)


def reserved_columns(data: Table, marks: Marks, target: str | None = None) -> dict[str, str]:
    """The role of each column that cannot be in a view."""
    targets = [target] if target else [variable.name for variable in data.domain.class_vars]
    names = [name for name in (*targets, marks.group, marks.time) if name]
    if twice := repeated([names]):
        raise ValueError(
            f"Target, group and time must be different columns, but {quoted(twice)} is two of them."
        )
    return dict.fromkeys(targets, "target") | marks.roles


def candidates(data: Table) -> list[Variable]:
    """The columns that can be in a view: the features, and numbers that were read as text."""
    return [*data.domain.attributes, *(v for v in data.domain.metas if v.is_string and is_misread(data, v))]


def columns_of_table(variables: Iterable[Variable], reserved: dict[str, str]) -> Columns:
    """A finder of the given columns."""
    lineages = [[ancestor.name for ancestor in lineage(variable)] for variable in variables]
    return Columns([names[0] for names in lineages], lineages, reserved)


def detect_views(data: Table, reserved: dict[str, str]) -> dict[str, list[str]]:
    """The views that the column names suggest."""
    return propose_views([variable.name for variable in candidates(data) if variable.name not in reserved])


def why_no_views(data: Table) -> str:
    """The likely reason that the names showed no views."""
    return _title_row_hint(data) or "The column names show no views."


def _title_row_hint(data: Table) -> str:
    variables = data.domain.variables + data.domain.metas
    unnamed = sum(variable.name.startswith("Feature ") for variable in variables)
    if len(variables) == 1 or (unnamed > len(variables) / 2 and not data.domain.anonymous):
        return "The columns have no names. The likely cause is a title row above the header."
    return ""


def named_views(data: Table, views: Any, reserved: dict[str, str]) -> dict[str, list[str]]:
    """`views`, however it was written, as lists of column names."""
    columns = columns_of_table(candidates(data), reserved)
    return by_name(resolve_views(views, columns), columns.names)


def with_marks(data: Table, marks: Marks, target: str | None = None, as_classes: bool = False) -> Table:
    """The marked table: the views' columns hold numbers where they should, and the roles are in place."""
    views_of = views_by_column(marks.views)
    data = with_numbers(data, views_of)
    domain, roles = data.domain, marks.roles
    class_vars, new_columns = list(domain.class_vars), {}
    if target:
        _check_for_twins(target, views_of)
        variable, new_columns[target] = _target_column(data, domain[target], as_classes)
        class_vars = [variable]
    if marks.time and not domain[marks.time].is_continuous:
        raise ValueError(
            f"The time column '{marks.time}' must hold numbers or dates, not text or categories."
        )

    attributes = [v for v in domain.attributes if v.name != target and v.name not in roles]
    placed = {variable.name for variable in attributes + class_vars}
    metas = [v for v in domain.metas + domain.variables if v.name not in placed]
    if marks.group:
        # As categories, Test and Score offers it for "Cross validation by feature".
        variable, new_columns[marks.group] = as_categories(data, domain[marks.group])
        metas = [variable if meta.name == marks.group else meta for meta in metas]
    attributes, metas = (
        [marked(v, views_of.get(v.name, []), roles.get(v.name)) for v in part] for part in (attributes, metas)
    )
    for variable in attributes:
        variable.sparse = sp.issparse(data.X)
    return rearranged(data, Domain(attributes, class_vars, metas), new_columns)


def with_numbers(data: Table, names: Iterable[str]) -> Table:
    """The data with those of the named columns that were misread as text turned into numeric features."""
    domain = data.domain
    mended = {name: as_numbers(data, domain[name]) for name in names if is_misread(data, domain[name])}
    if not mended:
        return data
    attributes = [mended[v.name][0] if v.name in mended else v for v in domain.attributes]
    attributes += [mended[v.name][0] for v in domain.metas if v.name in mended]
    metas = [variable for variable in domain.metas if variable.name not in mended]
    new_columns = {name: column for name, (_, column) in mended.items()}
    return rearranged(data, Domain(attributes, domain.class_vars, metas), new_columns)


def _check_for_twins(target: str, features: Iterable[str]) -> None:
    """Joined tables keep a column that differs between them as "a: score" and "b: score"."""
    _, joined, name = target.partition(JOINER)
    if joined and (
        twins := [other for other in features if other != target and other.endswith(JOINER + name)]
    ):
        raise ValueError(
            f"The target '{target}' has another version among the features: {quoted(twins)}. "
            "The tables conflict on it: make them agree, or leave that column out."
        )


def _target_column(data: Table, variable: Variable, as_classes: bool) -> tuple[Variable, Any]:
    if as_classes or not (variable.is_continuous or is_misread(data, variable)):
        return as_categories(data, variable)
    return (variable, data.get_column(variable)) if variable.is_continuous else as_numbers(data, variable)


def _name(data: Table, column: str | Variable | None, role: str) -> str | None:
    if column is None or column in data.domain:
        return None if column is None else data.domain[column].name
    names = (variable.name for variable in data.domain.variables + data.domain.metas)
    if not (alike := respellings(names, [str(column)])):
        raise ValueError(f"The {role} column '{column}' does not exist. {_title_row_hint(data)}".strip())
    return next(iter(alike))
