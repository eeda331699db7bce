"""Out-of-bag importance (Breiman, 2001): what each tree loses when a feature or a view is shuffled.

A shuffle changes a row's leaf only if its path meets a shuffled column whose new value goes the other
way. Only those rows are sent down again, and only from that node, so the cost does not grow with the columns.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..data.dataset import Dataset
from ..data.gaps import gaps_of
from ..data.matrices import Matrix
from ..parallel import Job, Progress, part_of, run_jobs
from ..splitters.rule import can_split, split_time
from .bagging import Bag, Bootstrap, batches
from .forward import ForwardBootstrap
from .trees import TreeColumns


class Importance(NamedTuple):
    """The mean and the standard deviation over the trees."""

    mean: np.ndarray
    spread: np.ndarray


def importances(
    forest: Bag, data: Dataset, views: Sequence[Sequence[int]], seed: int, progress: Progress
) -> tuple[Importance, Importance]:
    """Return the columns' and the views' importances, as accuracy points lost or squared error added."""
    if not can_split(data):
        raise ValueError(
            "All rows have the same subject or time, so none can be left out to test the trees. "
            "Add rows of other subjects or times."
        )
    bootstrap = (Bootstrap if split_time(data) is None else ForwardBootstrap).of(data, seed)
    fitted = forest.fit_samples(data, bootstrap, part_of(progress, 0, 0.8))
    columns = fitted.member.completion
    assert isinstance(columns, TreeColumns)
    width = len(data.features.names)
    labellings = [np.arange(width), *_labellings(views, width)]
    gaps = gaps_of(data.features.numbers)
    measure = partial(
        _measure,
        [predictor.model for predictor in fitted.predictors],
        bootstrap,
        None if gaps is None else gaps[:, columns.completion.sources],
        [labels[columns.completion.sources] for labels in labellings],
        width + len(views),
    )
    completed = replace(data, features=fitted.member.completed(data.features))
    jobs = [Job(partial(measure, numbers), completed) for numbers in batches(forest.size, len(data))]
    rises = [rise for some in run_jobs(jobs, forest.n_jobs, part_of(progress, 0.8, 1)) for rise in some]
    if not rises:
        raise ValueError("No tree left out any row, so none can be tested. Use more trees, or more rows.")
    scale = data.target.choose(classes=100, numbers=1)
    mean, spread = scale * np.mean(rises, axis=0), scale * np.std(rises, axis=0)
    return Importance(mean[:width], spread[:width]), Importance(mean[width:], spread[width:])


def _labellings(views: Sequence[Sequence[int]], width: int) -> list[np.ndarray]:
    """Each column's view, counted on from `width`, or -1. Views that overlap go in different labellings."""
    labellings: list[np.ndarray] = []
    for number, view in enumerate(map(list, views)):
        if (labels := next((each for each in labellings if (each[view] < 0).all()), None)) is None:
            labellings.append(labels := np.full(width, -1))
        labels[view] = width + number
    return labellings


def _measure(
    trees: Sequence[Any],
    bootstrap: Bootstrap,
    gaps: Matrix | None,
    labellings: Sequence[np.ndarray],
    n_labels: int,
    numbers: Sequence[int],
    data: Dataset,
) -> list[np.ndarray]:
    """For each of these trees that left rows out, the rise in its mean loss for each label."""
    rises = []
    for number in numbers:
        if len(rows := bootstrap.left_out(number)):
            order = np.random.default_rng([bootstrap.seed, number, 1]).permutation(len(rows))
            walk = _Walk(trees[number], data, _Shuffle(rows, order, gaps))
            rises.append(np.sum([walk.rises(labels, n_labels) for labels in labellings], axis=0))
    return rises


class _Shuffle(NamedTuple):
    """Shuffles each column among the rows that have a value in it, so that gaps stay where they are."""

    rows: np.ndarray
    order: np.ndarray  # a permutation of the places in `rows`
    gaps: Matrix | None

    def donors(self, places: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the rows from which those at `places` take their values in `columns`.

        A donor that lacks the value passes the request on to its own donor. That is still a permutation,
        and columns with the same gaps get the same donors.
        """
        if self.gaps is None or not len(places):
            return self.rows[self.order[places]]
        places = places.copy()
        asking = np.flatnonzero(~_cells_at(self.gaps, self.rows[places], columns))
        while len(asking):
            places[asking] = self.order[places[asking]]
            asking = asking[_cells_at(self.gaps, self.rows[places[asking]], columns[asking])]
        return self.rows[places]


def _cells_at(cells: Matrix, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray(cells[rows, columns]).ravel()


class _Walk:
    """One tree's out-of-bag rows on their way down. A shuffled row takes values from its donor."""

    def __init__(self, estimator: Any, data: Dataset, shuffle: _Shuffle) -> None:
        tree, rows = estimator.tree_, shuffle.rows
        self.left, self.right, self.column, self.threshold = (
            np.ascontiguousarray(part)
            for part in (tree.children_left, tree.children_right, tree.feature, tree.threshold)
        )
        self.classification = data.target.choose(classes=True, numbers=False)
        values = tree.value[:, 0]
        self.predicted = estimator.classes_[values.argmax(axis=1)] if self.classification else values[:, 0]
        self.cells: Matrix = data.features.native
        self.rows, self.donors, self.y = rows, shuffle.donors, data.y[rows]
        self.shares = data.unit_weights[rows] / data.unit_weights[rows].sum()

        leaves = np.zeros(len(rows), dtype=np.intp)
        steps = list(self._descend(leaves, lambda walkers, _columns: rows[walkers]))
        self.usual = self._losses(leaves, slice(None))
        walkers, nodes, children = np.hstack(steps) if steps else np.zeros((3, 0), dtype=np.intp)
        turns = self._child(nodes, self.donors(walkers, self.column[nodes])) != children
        #: The rows and nodes where a donor would go the other way, from the root down.
        self.turning, self.turns = walkers[turns], nodes[turns]

    def rises(self, labels: np.ndarray, n_labels: int) -> np.ndarray:
        """For each label, the rise in the mean loss when its columns are shuffled together."""
        label = labels[self.column[self.turns]]
        _, firsts = np.unique(label * len(self.rows) + self.turning, return_index=True)
        firsts = firsts[label[firsts] >= 0]
        label, places, nodes = label[firsts], self.turning[firsts], self.turns[firsts]

        def source(walkers: np.ndarray, columns: np.ndarray) -> np.ndarray:
            rows, shuffled = self.rows[places[walkers]], labels[columns] == label[walkers]
            rows[shuffled] = self.donors(places[walkers[shuffled]], columns[shuffled])
            return rows

        for _ in self._descend(nodes, source):
            pass
        rise = self._losses(nodes, places) - self.usual[places]
        return np.bincount(label, rise * self.shares[places], n_labels)

    def _descend(
        self, nodes: np.ndarray, source: Callable[[np.ndarray, np.ndarray], np.ndarray]
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Moves `nodes` down to leaves. Yields who moved at each level, from where, and to where."""
        walkers = np.arange(len(nodes))
        while len(walkers := walkers[self.left[nodes[walkers]] >= 0]):
            parents = nodes[walkers]
            nodes[walkers] = children = self._child(parents, source(walkers, self.column[parents]))
            yield walkers, parents, children

    def _child(self, nodes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if not len(nodes):
            return nodes
        values = _cells_at(self.cells, rows, self.column[nodes])
        return np.where(values <= self.threshold[nodes], self.left[nodes], self.right[nodes])

    def _losses(self, leaves: np.ndarray, places: Any) -> np.ndarray:
        errors = self.predicted[leaves] - self.y[places]
        return (errors != 0).astype(float) if self.classification else errors**2
