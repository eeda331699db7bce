"""Whether the figures that Multi-View Stacking and Ensemble show as held out are honest."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import table_from_frame
from scipy.signal import lfilter
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    ForestLearner,
    MultiViewStackingLearner,
    assign_views,
    evaluate_views,
)

from ..apis import as_table
from .common import header, row, timed
from .explanation import with_wide_sets
from .survival import load_cohorts

RUNS = 100


class Noise(NamedTuple):
    """Two views that say nothing of the class. `cases` give `visits` rows each."""

    cases: int
    width: int = 10
    share: float = 0.5
    visits: int = 1
    role: str | None = None  # of the case's number

    @property
    def chance(self):
        return max(self.share, 1 - self.share)

    def draw(self, seed):
        generator = np.random.default_rng(seed)
        case = np.repeat(np.arange(self.cases), self.visits)
        y = generator.permutation(self.cases) < self.share * self.cases
        cells = generator.normal(size=(self.cases, 2 * self.width))[case]
        if self.role == "group":
            cells = 2 * cells + generator.normal(size=cells.shape)
        if self.role == "time":  # the features drift, and the class comes in spells that end at random
            cells = lfilter([0.3], [1, -0.95], cells, axis=0)
            y = generator.random(self.cases) < 0.5
            y = y[np.arange(self.cases) // 5]
        X = pd.DataFrame(cells, columns=[f"{view}_{i}" for view in "ab" for i in range(self.width)])
        roles = {self.role: "case"} if self.role else {}
        table = as_table(X.assign(case=case) if roles else X, np.where(y[case], "yes", "no"))
        return assign_views(table, {"a": "a_*", "b": "b_*"}, **roles)


DESIGNS = {
    "20 rows": Noise(20),
    "10 subjects": Noise(10, visits=10, role="group"),
    "2% positives of 300": Noise(300, share=0.02),
    "drift, 120 rows": Noise(120, role="time"),
    "30 rows, each 4 times": Noise(30, visits=4),
    "5000 columns, 40 rows": Noise(40, width=2500),
    "320 rows": Noise(320),
}
STACKS = {
    "Auto": MultiViewStackingLearner(n_jobs=1),
    "own learners": MultiViewStackingLearner([LogisticRegression(), KNeighborsClassifier(3)], k=5, n_jobs=1),
}
ENSEMBLES = {
    "Bagging": BaggedLearner(n_jobs=1),
    "Forest": ForestLearner(50, n_jobs=1),
    "Boosting": BoostedLearner(n_jobs=1),
}


def stack_figures(learner, data):
    """The mean of the views' held-out accuracies, and the accuracy of "Stack says"."""
    model = learner(data)
    explained = model.explain()
    return model.weights_table().X[:, 1].mean(), np.mean(explained.get_column("Stack says") == explained.Y)


def ensemble_figure(learner, data):
    """The accuracy on new data that the widget gives."""
    curve = learner(data).curve()
    error = learner.cross_validate(data, curve)
    return 1 - (curve.errors[-1] if error is None else error)


def _above_chance(figures, design):
    figures = np.reshape(figures, (len(figures), -1))
    errors = figures.std(axis=0) / np.sqrt(len(figures))
    return [
        f"{mean:+.3f} ± {error:.3f}"
        for mean, error in zip(figures.mean(axis=0) - design.chance, errors, strict=True)
    ]


def stacks_on_noise(runs=RUNS, stacks=STACKS):
    """Accuracy less that of chance, with its standard error."""
    header("Noise", *(f"{name}: {figure}" for name in stacks for figure in ("views", "stack")))
    for title, design in DESIGNS.items():
        tables = [design.draw(seed) for seed in range(runs)]
        figures = [[stack_figures(learner, data) for learner in stacks.values()] for data in tables]
        row(title, *_above_chance(figures, design))


def ensembles_on_noise(runs=RUNS):
    """The same for the figure that Ensemble gives for new data."""
    header("Noise", *ENSEMBLES)
    for title, design in DESIGNS.items():
        tables = [design.draw(seed) for seed in range(runs)]
        figures = [[ensemble_figure(learner, data) for learner in ENSEMBLES.values()] for data in tables]
        row(title, *_above_chance(figures, design))


def _by_view(evaluation, score):
    """The values, low ends and high ends of the views' scores, each on the rows that have the view."""
    found = evaluation.comparison
    present = {view: estimate for view, (_, estimate) in found.where_present.items()}
    return np.transpose([present.get(view, found.scores[view][score]) for view in evaluation.views])


def _marked_sets(sets, folder):
    """The name and the marked table of each set, and of the wide and the survival sets in the folder."""
    for each in with_wide_sets(sets, folder).values():
        X = each.X if each.groups is None else each.X.assign(subject=each.groups.astype(str))
        table = as_table(X, each.y if each.is_regression else each.y.astype(str))
        yield each.name, assign_views(table, group=None if each.groups is None else "subject")
    for name, X, y, views in load_cohorts(folder and folder / "survival"):
        X = X.replace("x", np.nan)  # one of gse4335's numbers
        table = table_from_frame(X.assign(duration=y["duration"], event=1.0 * y["event"]))
        yield name, assign_views(table, views, duration="duration", event="event")


def against_evaluation(sets, folder):
    """How many views' held-out scores lie within Per-View Evaluation's intervals, and what they cost."""
    header("Set", "Views within", "Largest gap", "in margins", "Fit, s", "Figures, s")
    for title, data in _marked_sets(sets, folder):
        model, fitting = timed(MultiViewStackingLearner(), data)
        (_, weights), scoring = timed(lambda model: (model.explain(), model.weights_table()), model)
        evaluation = evaluate_views(data)
        name = evaluation.comparison.scoring.target.headings[1]
        shown, (values, lows, highs) = weights.X[: len(evaluation.views), 1], _by_view(evaluation, name)
        gaps, margins = np.abs(shown - values), np.where(shown < values, values - lows, highs - values)
        within = f"{np.sum(gaps <= margins)} of {len(gaps)}"
        row(title, within, gaps.max(), np.max(gaps / np.maximum(margins, 1e-9)), fitting, scoring)


def held_out(sets, folder):
    for part in (stacks_on_noise, ensembles_on_noise, partial(against_evaluation, sets, folder)):
        part()
        print()
