"""Puts a table's columns into views."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ...core.data.doubts import warn_of
from ...core.data.text import match_spellings
from ...core.exceptions import quoted
from ...core.limits import check_views
from ...core.views.detection import Proposal, propose_views
from ...core.views.selection import Columns, by_name, repeated, resolve_views
from ..data import cells
from ..data.id_subjects import with_id_subjects
from ..data.roles import likely_target
from ..data.survival import ENDPOINT_KEY
from ..data.suspects import doubts_about
from ..data.tables import rearranged
from .marks import Marks, is_left_out, lineage, marked, marks_of, views_by_column
from .survival import SurvivalColumns, both_columns, likely_pair
from .targets import TargetNames, names_of, target_columns


def assign_views(
    data: Table,
    views: Any = None,
    *,
    group: str | Variable | None = None,
    time: str | Variable | None = None,
    target: str | Variable | None = None,
    as_classes: bool = False,
    day_first: bool | None = None,
    duration: str | Variable | None = None,
    event: str | Variable | None = None,
    event_value: Any = None,
) -> Table:
    """Return a copy of the data whose columns are marked with their views.

    Parameters
    ----------
    data : Table
        The data, which is left as it is.
    views : mapping or list, optional
        A mapping from each view's name to its columns (names, positions, or patterns such as "acc_*"),
        or a list of those. By default, the views that the data's marks or else its column names show.
    group, time : str or Variable, optional
        The columns of each row's subject and time. They become metas. Marks that `data` has are kept.
        If a column "ID" holds IDs such as "P3_V2", `group="ID (subject)"` takes the subjects from them.
    target : str or Variable, optional
        The column to predict. By default the data's own, or else one named "target", "class" or "label".
    as_classes : bool, default=False
        Whether a numeric target holds class labels.
    day_first : bool, optional
        Whether 01/02/2024 in the time column is in February. It is needed only if no date shows that.
    duration, event : str or Variable, optional
        For survival, in place of `target`: how long each row was followed, and whether that ended in the
        event. If the data has no target and `views` is not given, names such as "OS.time" and "OS" are found.
    event_value : str, number or list, optional
        The value of `event` that stands for the event. It is needed unless that is clearly 1, or "dead".

    Returns
    -------
    Table
        The marked table.

    Examples
    --------
    >>> from orangecontrib.multiview import views_of
    >>> views_of(assign_views(Table("iris"), {"length": "*length", "width": "*width"}))["width"]
    ['sepal width', 'petal width']
    """
    data = with_id_subjects(data, group)
    old = marks_of(data.domain)
    given = _name(data, duration, "duration"), _name(data, event, "event")
    if target is not None and any(given):
        raise ValueError("Give either a target, or a duration and an event, but not both.")
    target_name: TargetNames = None if any(given) else _name(data, target, "target") or likely_target(data)
    roles = Marks({}, _name(data, group, "subject") or old.group, _name(data, time, "time") or old.time)
    if not target_name and (any(given) or views is None or event_value is not None):
        pair = likely_pair(data, *given)
        if any(given) or roles.roles.keys().isdisjoint(pair):  # a mere guess gives way to the user's roles
            target_name = both_columns(*pair, event_value)
    reserved = reserved_columns(data, roles, target_name)
    if views is not None:
        views = named_views(data, views, reserved)
    elif not (views := _marked_views(old, reserved) or detect_views(data, reserved)):
        raise ValueError(
            f"{why_no_views(data)} Use View Splitter to say which columns belong together. "
            "In a script, pass views."
        )
    check_views(views)
    marks = Marks(views, roles.group, roles.time)
    table = with_marks(data, marks, target_name, as_classes, day_first=day_first)
    warn_of(doubts_about(table))
    return table


def _marked_views(marks: Marks, reserved: dict[str, str]) -> Proposal:
    views = {view: [name for name in names if name not in reserved] for view, names in marks.views.items()}
    return {view: names for view, names in views.items() if names}


def reserved_columns(data: Table, marks: Marks, target: TargetNames = None) -> dict[str, str]:
    """The role of each column that cannot be in a view."""
    targets = names_of(target) or [variable.name for variable in data.domain.class_vars]
    names = [name for name in (*targets, marks.group, marks.time) if name]
    if twice := repeated([names]):
        roles = "Duration, event" if isinstance(target, SurvivalColumns) else "Target"
        raise ValueError(
            f"{roles}, subject and time must be different columns, but {quoted(twice)} is two of them."
        )
    return dict.fromkeys(targets, "target") | marks.roles


def candidates(data: Table) -> list[Variable]:
    """The columns that can be in a view: the features, and numbers that were read as text."""
    return [
        *data.domain.attributes,
        *(v for v in data.domain.metas if v.is_string and cells.is_misread(data, v)),
    ]


def details_of(data: Table) -> list[Variable]:
    """The samples' details: metas that become features if the user puts them into a view."""
    return [variable for variable in data.domain.metas if variable.is_primitive() and is_left_out(variable)]


def columns_of_table(variables: Iterable[Variable], reserved: dict[str, str]) -> Columns:
    """A finder of the given columns."""
    lineages = [[ancestor.name for ancestor in lineage(variable)] for variable in variables]
    return Columns([names[0] for names in lineages], lineages, reserved)


def detect_views(data: Table, reserved: dict[str, str]) -> dict[str, list[str]]:
    """The views that the column names suggest."""
    names = [v.name for v in candidates(data) if v.name not in reserved and not is_left_out(v)]
    return views_from_names(data, names)


def views_from_names(data: Table, names: list[str]) -> Proposal:
    """The views that these columns' names suggest. Bag of Words' columns are one, whatever their words."""
    words = dict.fromkeys(v.name for v in data.domain.attributes if cells.is_word_count(v))
    views = propose_views([name for name in names if name not in words])
    if counts := [name for name in names if name in words]:
        views.setdefault("words", []).extend(counts)
    return views


def why_no_views(data: Table) -> str:
    """The likely reason that the names showed no views."""
    return _title_row_hint(data) or "The column names show no views."


def _title_row_hint(data: Table) -> str:
    if len(data.domain) == 1 or (cells.lacks_header(data) and not data.domain.anonymous):
        return "The columns have no names. The likely cause is a title row above the header."
    return ""


def named_views(data: Table, views: Any, reserved: dict[str, str]) -> dict[str, list[str]]:
    """`views`, however it was written, as lists of column names."""
    variables = candidates(data) + details_of(data)
    columns = _ColumnsAndDetails(variables, reserved, {v.name for v in data.domain.metas if is_left_out(v)})
    return by_name(resolve_views(views, columns), columns.names)


class _ColumnsAndDetails(Columns):
    """A pattern finds details only if it finds no feature, so that "*" takes no copy of the target along."""

    def __init__(self, variables: list[Variable], reserved: dict[str, str], details: set[str]) -> None:
        lineages = [[ancestor.name for ancestor in lineage(variable)] for variable in variables]
        super().__init__([names[0] for names in lineages], lineages, reserved)
        self.details = details

    def _matching(self, selector: Any, owner: str) -> list[int]:
        found = super()._matching(selector, owner)
        return [position for position in found if self.names[position] not in self.details] or found


def with_marks(
    data: Table,
    marks: Marks,
    target: TargetNames = None,
    as_classes: bool = False,
    *,
    day_first: bool | None = None,
    left_out: Collection[str] = (),
) -> Table:
    """The marked table: the views' columns hold numbers where they should, and the roles are in place."""
    views_of = views_by_column(marks.views)
    data = with_numbers(data, views_of)
    domain, roles = data.domain, marks.roles
    targets, changed = names_of(target), target_columns(data, target, as_classes, views_of)
    if marks.group:
        # As categories, Test and Score offers it for "Cross validation by feature".
        changed[marks.group] = cells.as_subjects(data, domain[marks.group])
    if (totals := cells.summary_rows(data, marks.group)).any():
        changed = {name: _without(totals, *column) for name, column in changed.items()}
    if marks.time and not domain[marks.time].is_continuous:
        changed[marks.time] = cells.as_times(data, domain[marks.time], day_first)

    class_vars = [changed[name][0] for name in targets] or list(domain.class_vars)
    attributes = [v for v in domain.attributes if v.name not in targets and v.name not in roles]
    attributes += [v for v in domain.metas if v.name in views_of]
    placed = {variable.name for variable in attributes + class_vars}
    metas = [changed.get(v.name, [v])[0] for v in domain.metas + domain.variables if v.name not in placed]
    attributes, metas = (
        [
            marked(v, views_of.get(v.name, []), roles.get(v.name), is_left_out(v) or v.name in left_out)
            for v in part
        ]
        for part in (attributes, metas)
    )
    for variable in attributes:
        variable.sparse = sp.issparse(data.X)
    new_columns = {name: column for name, (_, column) in changed.items()}
    return rearranged(data, Domain(attributes, class_vars, metas), new_columns)


def _without(rows: np.ndarray, variable: Variable, column: np.ndarray) -> tuple[Variable, np.ndarray]:
    """The column with these rows missing, and without the categories that only they have."""
    kept = np.where(rows, np.nan, column.astype(float))
    if not variable.is_discrete or ENDPOINT_KEY in variable.attributes:
        return variable, kept
    gone = np.setdiff1d(column[rows], kept)
    values = [value for code, value in enumerate(variable.values) if code not in gone]
    return DiscreteVariable(variable.name, values), kept - np.searchsorted(gone, kept)


def with_numbers(data: Table, names: Iterable[str]) -> Table:
    """The data with the named columns as numbers if they were misread as text, and with "n/a" as missing."""
    domain, mended = data.domain, {}
    for variable in map(domain.__getitem__, names):
        if cells.is_misread(data, variable):
            mended[variable.name] = cells.as_numbers(data, variable)
        elif cells.has_missing_marks(variable):
            mended[variable.name] = cells.as_categories(data, variable)
    if not mended:
        return data
    attributes = [mended[v.name][0] if v.name in mended else v for v in domain.attributes]
    attributes += [mended[v.name][0] for v in domain.metas if v.name in mended]
    metas = [variable for variable in domain.metas if variable.name not in mended]
    new_columns = {name: column for name, (_, column) in mended.items()}
    return rearranged(data, Domain(attributes, domain.class_vars, metas), new_columns)


def _name(data: Table, column: str | Variable | None, role: str) -> str | None:
    if column is None or column in data.domain:
        return None if column is None else data.domain[column].name
    names = (variable.name for variable in data.domain.variables + data.domain.metas)
    if not (alike := match_spellings([str(column)], names)):
        raise ValueError(f"The {role} column '{column}' does not exist. {_title_row_hint(data)}".strip())
    return alike[str(column)]
