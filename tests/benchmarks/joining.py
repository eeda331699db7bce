"""Joining long tables, and wide ones whose samples are in columns."""

import warnings

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table

from orangecontrib.multiview import ViewWarning, join_views
from orangecontrib.multiview.widgets.splitter.edits import Edits
from orangecontrib.multiview.widgets.splitter.splitting import Choices, split
from orangecontrib.multiview.widgets.splitter.uses import DETAILS, sorted_inputs

from .common import header, row, timed

RANDOM = np.random.default_rng(0)


def table(name, key, ids, columns):
    domain = Domain([*map(ContinuousVariable, columns)], metas=[StringVariable(key)])
    # Counts are the harder case, since whole numbers might be a key.
    cells = RANDOM.lognormal(8, 3, size=(len(ids), len(columns))).round()
    data = Table.from_numpy(domain, cells, metas=np.array(ids, dtype=object)[:, None])
    data.name = name
    return data


def long_tables(spelling):
    ids = [f"P-{i:06d}" for i in range(100_000)]
    others = [[spelling(each) for each in RANDOM.permutation(ids)[100:].tolist()] for _ in range(2)]
    views = [
        table(name, f"{name}_id", some, [f"{name}{j}" for j in range(20)])
        for name, some in zip("ab", others, strict=True)
    ]
    return views, table("details", "sample", ids, ["outcome"])


def wide_tables(count):
    ids, genes = [f"P-{i:03d}" for i in range(500)], [f"gene{j}" for j in range(60_000)]
    views = [table(name, "gene", genes, RANDOM.permutation(ids).tolist()) for name in "ab"[:count]]
    return views, table("details", "sample", ids, ["outcome"])


def in_the_splitter(views, details):
    inputs = sorted_inputs(views, {DETAILS: details}, {}, keep_file_types=False)
    *_, result = split(inputs, Choices({}, "names", None, Edits()), lambda _: None)
    assert result.table is not None, result.error


def main(_sets=None):
    warnings.simplefilter("ignore", ViewWarning)
    header("Tables", "`join_views`, s", "View Splitter's work, s", "Orange's Transpose alone, s")
    for title, make, argument in (
        ("3 of 100,000 rows", long_tables, str),
        ("The same with respelled IDs", long_tables, lambda text: text.lower().replace("-", ".")),
        ("500 samples by 60,000 turned columns", wide_tables, 1),
        ("Two such, of the same genes", wide_tables, 2),
    ):
        views, details = make(argument)
        _, script = timed(join_views, {view.name: view for view in views}, details=details)
        _, widget = timed(in_the_splitter, views, details)
        turning = (
            sum(timed(Table.transpose, view, "gene")[1] for view in views) if make is wide_tables else ""
        )
        row(title, script, widget, turning)


if __name__ == "__main__":
    main()
