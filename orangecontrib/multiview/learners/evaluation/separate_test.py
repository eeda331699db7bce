"""Evaluation on a separate table of test rows."""

import warnings
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table

from ...core.data.dataset import Dataset, Features
from ...core.data.duplicates import mark_copies
from ...core.data.matrices import dense
from ...core.data.overlap import check_no_training_rows
from ...core.data.spellings import first_spellings
from ...core.data.text import labels
from ...core.evaluation.sentences import listed
from ...core.exceptions import ViewWarning, counted, quoted
from ...core.prediction.profile import Profile, dead_view_notes
from ...core.splitters import Fold
from ...core.splitters.rule import split_time
from ...core.stacking.stack import Stack
from ...core.survival.outcomes import as_outcomes
from ...core.views.absent import Needs
from ...core.views.missing import check_whole_views
from ...core.views.selection import VIEW_SEPARATOR
from ..data.cells import values_of
from ..data.id_subjects import with_subjects_like
from ..data.matching import matched, transformed, with_spelling
from ..data.survival import endpoints_of, outcome_columns
from ..data.tables import TableFeatures, rearranged
from ..stacking.learner import Task
from ..views.survival import with_endpoints_of


def with_test_data(task: Task, test_data: Table, absent: str) -> tuple[Task, Fold]:
    """One table of the training rows followed by the test rows."""
    domain, train = task.table.domain, task.data
    targets = {variable.name: "target" for variable in domain.class_vars}
    test_data = with_spelling(test_data, [*targets, *task.marks.roles])
    test_data = with_subjects_like(test_data, domain, task.marks.group)
    for name, role in (targets | task.marks.roles).items():
        if name not in test_data.domain:  # without its subjects and times, a leak could not be ruled out
            raise ValueError(f"The test data lacks the {role.replace('group', 'subject')} column '{name}'.")
    views = {str(member.view): member.columns for member in task.stack.members if not member.spans}
    needs = Needs(partial(check_whole_views, list(views.values())), views)
    used = [domain.attributes[position] for position in task.used]
    if endpoints := endpoints_of(domain):
        test_data, new_events = with_endpoints_of(test_data, endpoints)
        _refuse_new(new_events)
    match = partial(matched, test_data, used, domain.class_var, needs, known=domain.variables + domain.metas)
    n_given, test_data = len(test_data.domain.attributes), match(absent)
    # Only the choice "zero" adds the absent columns, which is how their names are found.
    filled = match("zero") if absent == "missing" else test_data
    notes = _on_absent_columns([v.name for v in filled.domain.attributes[n_given:]], test_data, task)
    test = transformed(test_data, domain, task.marks.views)
    for name in targets:
        given = labels(values_of(test_data, test_data.domain[name])).to_numpy()
        _refuse_new(np.unique(given[np.isnan(test.get_column(name)) & (given != "")]))
    if not len(rows := np.flatnonzero(~np.isnan(test.Y).reshape(len(test), -1).any(axis=1))):
        raise ValueError("The test data has no row with a known target.")
    test = test[rows]

    def extended(values: np.ndarray | None, more: np.ndarray) -> np.ndarray | None:
        return None if values is None else np.concatenate([values, more.astype(values.dtype)])

    table = Table.concatenate([_unweighted(task.table[task.rows]), _unweighted(test)])
    groups = np.arange(len(test))
    if task.marks.group:
        table, groups = _with_test_groups(task, table, test_data[rows])
    fresh = len(train) + np.arange(len(test))  # codes that no training row has
    data = replace(
        train,
        features=TableFeatures.of(table).select(task.used),
        y=as_outcomes(outcome_columns(table, endpoints)) if endpoints else table.Y.astype(train.y.dtype),
        weights=extended(train.weights, np.ones(len(test))),
        groups=extended(train.groups, len(train) + groups),
        time=extended(train.time, _test_times(task, test)),
        copies=extended(train.copies, fresh),
    )
    check_no_training_rows(data.features, table.ids, len(train))
    features, dead_notes = _without_dead_views(data.features, task)
    task = replace(
        task,
        data=replace(data, features=features),
        table=table,
        rows=np.arange(len(table)),
        test_notes=(*notes, *(f"In the test data: {note}" for note in dead_notes)),
    )
    return task, Fold(np.arange(len(train)), fresh)


def with_test_copies(data: Dataset, fold: Fold) -> Dataset:
    """Return the data for scoring, in which the copies of a test row count as one case.

    The models are fitted without these marks, since the test rows must not change how they are trained.
    """
    if (codes := mark_copies(data.take(fold.test)).copies) is None:
        return data
    trained = fold.train if data.copies is None else data.copies[fold.train]
    copies = np.arange(len(data))
    copies[fold.train], copies[fold.test] = trained, len(data) + codes
    return replace(data, copies=copies)


def _on_absent_columns(names: list[str], test_data: Table, task: Task) -> list[str]:
    """Say how many columns of each view the test data lacked, and what they were counted as."""
    # A category has no zero unless one of its values is named so.
    zeros = {n for n in names if n in test_data.domain and not np.isnan(test_data.get_column(n)).all()}
    notes = []
    for way, some in (("zero", zeros), ("missing", set(names) - zeros)):
        shares = [
            f"{count} of {len(columns)} in '{view}'"
            for view, columns in task.marks.views.items()
            if (count := len(some.intersection(columns)))
        ]
        if some:
            where = f" ({listed(shares)})" if shares else ""
            verb = "was" if len(some) == 1 else "were"
            notes.append(
                f"The test data lacked {counted(len(some), 'column')}{where}, which {verb} counted as {way}."
            )
    return notes


def _without_dead_views(features: Features, task: Task) -> tuple[Features, list[str]]:
    """Blank the test rows' views that the trained model would count as absent, and warn as it does."""
    profile = Profile.fit(task.data, _innermost_views(task.stack))
    if not (dead := profile.dead_rows(features)):
        return features, []
    for note in (notes := dead_view_notes(dead)):
        warnings.warn(note, ViewWarning, stacklevel=2)
    assert isinstance(features, TableFeatures)
    cells = np.array(dense(features.numbers))  # only dense training data has dead views
    for view, rows in dead.items():
        cells[np.ix_(rows, profile.never_zero[view])] = np.nan
    return replace(features, native=cells), notes


def _innermost_views(stack: Stack) -> dict[str, list[int]]:
    views = {}
    for member in (member for member in stack.members if not member.spans):
        if isinstance(member.trainer, Stack):
            for view, places in _innermost_views(member.trainer).items():
                views[f"{member.view}{VIEW_SEPARATOR}{view}"] = [member.columns[place] for place in places]
        else:
            views[str(member.view)] = list(member.columns)
    return views


def _refuse_new(values: Collection[str]) -> None:
    if len(values):
        raise ValueError(
            f"The test data has target values that the training data does not: {quoted(values)}."
        )


def _unweighted(table: Table) -> Table:
    return Table.from_numpy(table.domain, table.X, table.Y, table.metas, ids=table.ids)


def _with_test_groups(task: Task, both: Table, test: Table) -> tuple[Table, np.ndarray]:
    """Return the table with the test rows' subjects added to the subject column, and those rows' codes."""
    name, domain = task.marks.group, both.domain
    theirs, ours = (labels(values_of(table, table.domain[name])) for table in (test, task.table[task.rows]))
    subjects = [*dict.fromkeys([*ours, *theirs])]
    theirs = theirs.map(
        {name: subjects[i] for name, i in zip(subjects, first_spellings(subjects), strict=True)}
    )
    if shared := sorted(set(theirs) & set(ours)):
        raise ValueError(
            f"The test data shares values of '{name}' with the training data: {quoted(shared)}. "
            "Split the data by subject. To test on known subjects, unset the subject in View Splitter."
        )
    values, codes = np.unique(np.concatenate([ours, theirs]), return_inverse=True)
    variable = DiscreteVariable(name, [value or "?" for value in values])
    variable.attributes = dict(domain[name].attributes)
    attributes, metas = (
        [variable if v.name == name else v for v in part] for part in (domain.attributes, domain.metas)
    )
    return rearranged(
        both, Domain(attributes, domain.class_vars, metas), {variable.name: codes.astype(float)}
    ), codes[len(ours) :]


def _test_times(task: Task, test: Table) -> np.ndarray:
    if task.data.time is None:
        return np.zeros(len(test))
    times = test.get_column(task.marks.time)
    if split_time(task.data) is not None and (times <= task.data.time.max()).any():
        raise ValueError(
            f"Some test rows are not later in '{task.marks.time}' than all the training rows. Test on later "
            "rows, or unset the Time in View Splitter."
        )
    return np.nan_to_num(times, nan=np.inf)
