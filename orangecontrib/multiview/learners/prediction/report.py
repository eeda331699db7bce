"""All that Multi-View Predictions shows. The model predicts once, and any coverage is then quick."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table, Variable
from Orange.evaluation import Results

from ...core.evaluation.sentences import without_rounding
from ...core.exceptions import numbered
from ...core.prediction.conformal import Conformal, distinct_rows
from ...core.prediction.profile import dead_view_notes, unusual_views
from ...core.stacking.inspection import predict_per_view
from ...core.views.missing import rows_having
from ..data.formulas import as_text
from ..data.predictions import with_predictions
from ..data.tables import labelled_table, rearranged
from ..stacking.model import MultiViewStackingModel
from .notes import UNCHECKED, notes_on_empty_rows, notes_on_targets, notes_on_unusual
from .summary import Match

#: A new column's name, its kind of variable, and its cells.
Column = tuple[str, Any, np.ndarray]


class Answers(NamedTuple):
    """The results at one coverage."""

    table: Table  # the data, with `added` and `per_view` as further metas
    added: dict[str, Variable]  # by their usual names; in the table, a name that was taken has a number
    per_view: tuple[Variable, ...]  # what each view said
    scores: Table | None
    notes: list[str]


def stack_model(model: Any) -> MultiViewStackingModel:
    """Return the model if it is a stack, and refuse it otherwise."""
    if not isinstance(model, MultiViewStackingModel):
        raise ValueError(
            f"There is no stack on the input: '{model.name}' is another kind of model. "
            "Connect the Model output of Multi-View Stacking."
        )
    return model


def absent_choice(model: MultiViewStackingModel, chosen: str) -> str:
    """Return what to do with absent columns. The model's own choice holds unless another is made."""
    return model.absent if chosen == "error" else chosen


class PredictionReport:
    """A stack's predictions for a table, with what each view said and what was wrong with it."""

    def __init__(self, model: MultiViewStackingModel, data: Table, absent: str = "error") -> None:
        self.model, self.data, stack = stack_model(model), data, model.stack
        self.target = stack.held_out.data.target
        if not len(data):
            raise ValueError("The data has no rows.")
        absent = absent_choice(model, absent)
        self.aligned = model.align(data, absent)
        features, views = model.features_of(self.aligned), stack.needs.views
        members = stack.predict_needed(features)
        self.predictions, self.present = stack.combine(members, features), ~np.isnan(members[:, :, 0])
        self.members, self.passed = members, features.select(stack.pass_through)
        self.per_view = predict_per_view(stack, members, self.passed)

        having = dict(zip(views, rows_having(features, list(views.values())), strict=True))
        dead = {} if stack.profile is None else stack.profile.dead_rows(features)
        lacks_some, spare = ~self.present[stack.combinations.needed].all(axis=0), stack.needs.spare
        self.used = {
            view: rows & ~dead.get(view, np.False_) & (lacks_some | (view not in spare))
            for view, rows in having.items()
        }
        self.unusual = None if stack.profile is None else unusual_views(stack.profile, views, features)
        match = Match.of(model, data)
        self.matching = match.notes(features.names, views, absent)
        self.warnings = [
            *dead_view_notes(dead),
            *notes_on_empty_rows(self.without_views),
            *notes_on_unusual(self.unusual, dead),
            *self._notes_on_targets(),
        ]
        counts = {
            "Columns": [len(columns) for columns in views.values()],
            "Absent columns": [len(match.lacking.intersection(columns)) for columns in views.values()],
            "Rows used": [rows.sum() for rows in self.used.values()],
            "Rows without it": [(~rows).sum() for rows in having.values()],
        }
        if self.unusual is not None:
            counts["Unusual rows"] = [rows.sum() for rows in self.unusual.values()]
        numbers = np.transpose(list(counts.values()))
        self.summary = labelled_table("Views", list(counts), numbers, {"View": list(views)}, decimals=0)

    @cached_property
    def conformal(self) -> Conformal:
        """The calibration, which keeps its work from one coverage to the next."""
        return Conformal(self.model.stack)

    @property
    def without_views(self) -> np.ndarray:
        """A mask of the rows of which no view says anything."""
        return ~self.present.any(axis=0)

    def _notes_on_targets(self) -> list[str]:
        return notes_on_targets(self.model, self.aligned)

    @property
    def caveat(self) -> str:
        """A sentence to show with the scores if the model has no training rows to compare with, or ''."""
        return UNCHECKED if self.model.original_data is None and len(self.scored_rows) else ""

    @property
    def scored_rows(self) -> np.ndarray:
        """The rows whose target is known, and is one that the model can predict."""
        if self.aligned.domain.class_var is None:
            return np.arange(0)
        return np.flatnonzero((len(self.target.labels) or np.inf) > self.aligned.Y)

    def answers(self, coverage: float, by_class: bool = False) -> Answers:
        """Return the predictions with their sets or intervals, and the scores if there are targets."""
        by_class = by_class and bool(len(self.target.labels))
        regions, notes = self.conformal.regions(self.predictions, self.present, coverage, by_class)
        columns = self.target.choose(classes=self._class_columns, numbers=self._number_columns)(regions)
        return self._answers(columns, self._scores(regions), notes)

    def _answers(self, columns: list[Column], scores: Table | None, notes: list[str]) -> Answers:
        columns.append(("Views used", StringVariable, listed(self.used)))
        if self.unusual is not None:
            columns.append(("Unusual views", StringVariable, listed(self.unusual)))
        domain = self.data.domain
        taken = [variable.name for variable in domain.variables + domain.metas]
        names = numbered([*taken, *(name for name, _, _ in columns)])[len(taken) :]
        added = {title: kind(name) for name, (title, kind, _) in zip(names, columns, strict=True)}
        cells = {name: values for name, (_, _, values) in zip(names, columns, strict=True)}
        metas = [*domain.metas, *added.values()]
        table = rearranged(self.data, Domain(domain.attributes, domain.class_vars, metas), cells)
        table = with_predictions(table, self.model.domain.class_var, self.per_view)
        return Answers(table, added, table.domain.metas[len(metas) :], scores, notes)

    def _class_columns(self, sets: np.ndarray) -> list[Column]:
        labels, best = [*map(as_text, self.target.labels.tolist())], self.predictions.argmax(axis=1)
        return [
            ("Prediction", partial(DiscreteVariable, values=labels), best),
            ("Confidence", _with_decimals(3), self.predictions.max(axis=1)),
            ("Set", StringVariable, listed(dict(zip(labels, sets.T, strict=True)))),
            ("Set size", _with_decimals(0), sets.sum(axis=1)),
            *self._verdict("Correct", lambda y: best == y),
            *self._verdict("Covered", lambda y: (sets & (y[:, None] == np.arange(len(labels)))).any(axis=1)),
            *(
                (f"P({name})", _with_decimals(3), p)
                for name, p in zip(labels, self.predictions.T, strict=True)
            ),
        ]

    def _number_columns(self, intervals: np.ndarray) -> list[Column]:
        columns = {"Prediction": self.predictions[:, 0], "Lower": intervals[:, 0], "Upper": intervals[:, 1]}
        # Orange's tables hold no infinity.
        return [
            *((name, ContinuousVariable, np.where(np.isinf(v), np.nan, v)) for name, v in columns.items()),
            *self._verdict("Covered", lambda y: (intervals[:, 0] <= y) & (y <= intervals[:, 1])),
        ]

    def _verdict(self, title: str, is_right: Callable[[np.ndarray], np.ndarray]) -> list[Column]:
        """A column that says whether each answer was right, if the data has the target."""
        if self.aligned.domain.class_var is None or np.isnan(y := self.aligned.Y).all():
            return []
        cells = np.where(np.isnan(y), np.nan, is_right(y))
        return [(title, partial(DiscreteVariable, values=("no", "yes")), cells)]

    def _scores(self, regions: np.ndarray) -> Table | None:
        if not len(rows := self.scored_rows):
            return None
        y = self.aligned.Y[rows].astype(self.model.stack.held_out.data.y.dtype)
        scores = self.target.choose(classes=self._set_scores, numbers=_interval_scores)(regions[rows], y)
        with np.errstate(divide="ignore", invalid="ignore"):  # some scores need two classes
            values = zip(self.target.all_scores, self.target.scores(self.predictions[rows], y), strict=True)
        own = {score.name: without_rounding(value, score, value) for score, value in values if score.listed}
        scores = dict(list(scores.items())[:2]) | own | scores
        return labelled_table(
            "Scores", list(scores), np.array([[*scores.values()]]), {"Model": [self.model.name]}
        )

    def _set_scores(self, sets: np.ndarray, y: np.ndarray) -> dict[str, float]:
        covered = sets[np.arange(len(y)), y]
        by_class = {f"Coverage of {self.target.labels[c]}": covered[y == c].mean() for c in np.unique(y)}
        return {"Coverage": covered.mean(), "Set size": sets.sum(axis=1).mean(), **by_class}

    def results(self) -> Results | None:
        """Return the scored rows as Confusion Matrix and ROC Analysis take them, if there are any."""
        if not len(rows := self.scored_rows):
            return None
        domain, predictions = self.aligned.domain, self.predictions[rows]
        data = self.aligned[rows].transform(
            Domain(domain.attributes, self.model.domain.class_var, domain.metas)
        )
        results = Results(data, store_data=True, row_indices=np.arange(len(rows)), actual=data.Y, folds=[...])
        results.learner_names, results.failed = [self.model.name], [False]
        if len(self.target.labels):
            results.predicted, results.probabilities = (
                predictions.argmax(axis=1)[None] * 1.0,
                predictions[None],
            )
        else:
            results.predicted = predictions.T
        return results


def _interval_scores(intervals: np.ndarray, y: np.ndarray) -> dict[str, float]:
    covered, width = (intervals[:, 0] <= y) & (y <= intervals[:, 1]), np.diff(intervals).mean()
    return {"Coverage": covered.mean(), "Interval width": width if np.isfinite(width) else np.nan}


def _with_decimals(count: int) -> Any:
    return lambda name: ContinuousVariable(name, number_of_decimals=count)


def listed(masks: dict[str, np.ndarray]) -> np.ndarray:
    """Return a text for each row, which lists the names whose masks hold that row."""
    names = np.array(list(masks), dtype=object)
    patterns, pattern_of_row = distinct_rows(np.column_stack(list(masks.values())))
    texts = [as_text(", ".join(names[pattern])) for pattern in patterns]
    return np.array(texts, dtype=object)[pattern_of_row]
