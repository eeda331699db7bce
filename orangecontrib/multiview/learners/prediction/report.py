"""All that Multi-View Predictions shows. The model predicts once, and any coverage is then quick."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table, Variable
from Orange.evaluation import Results

from ...core.exceptions import counted, numbered, quoted
from ...core.prediction.conformal import Conformal
from ...core.prediction.profile import dead_view_notes, needs_training_again, unusual_views
from ...core.stacking.inspection import predict_per_view
from ...core.views.missing import rows_having
from ..data.known_subjects import check_subjects
from ..data.predictions import with_predictions
from ..data.tables import labelled_table, rearranged
from ..stacking.model import MultiViewStackingModel
from .summary import Match

#: A new column's name, its kind of variable, and its cells.
Column = tuple[str, Any, np.ndarray]


class Answers(NamedTuple):
    """The results at one coverage."""

    table: Table  # the data, with `added` as further metas
    added: dict[str, Variable]  # by the names that they have unless the data has taken those
    scores: Table | None
    notes: list[str]


def stack_model(model: Any) -> MultiViewStackingModel:
    """Return the model if it is a stack, and refuse it otherwise."""
    if not isinstance(model, MultiViewStackingModel):
        raise ValueError(f"'{model.name}' is no stack of views. Connect a model of Multi-View Stacking.")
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
        self.warnings = dead_view_notes(dead) + self._notes_on_unusual(dead) + self._notes_on_targets()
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
        """It keeps its work from one coverage to the next."""
        return Conformal(self.model.stack)

    def _notes_on_unusual(self, dead: dict[str, np.ndarray]) -> list[str]:
        if self.unusual is None:
            return [str(needs_training_again("tell whether new rows are unusual"))]
        counts = {view: int((rows & ~dead.get(view, np.False_)).sum()) for view, rows in self.unusual.items()}
        return [
            f"View '{view}' is unlike any training row in {count} of {counted(len(self.data), 'row')}. "
            "Check its units and its scale, since the coverage does not hold there."
            for view, count in counts.items()
            if count
        ]

    def _notes_on_targets(self) -> list[str]:
        notes, training, variable = [], self.model.original_data, self.aligned.domain.class_var
        if not self.aligned.domain.class_vars:
            return []
        if training is not None and (seen := int(np.isin(self.data.ids, training.ids).sum())):
            notes.append(f"The model was trained on {seen} of these rows, so their scores flatter it.")
        elif training is not None and self._has_known_subjects(training):
            notes.append("The model was trained on some of these subjects, so their scores flatter it.")
        if variable is None or not variable.is_discrete:
            return notes
        codes = np.unique(self.aligned.Y[len(self.target.labels) <= self.aligned.Y])
        if len(codes):
            new = quoted(variable.values[int(code)] for code in codes)
            notes.append(f"The scores leave out the rows of classes that the model never saw: {new}.")
        return notes

    def _has_known_subjects(self, training: Table) -> bool:
        if not self.model.marks.group or self.model.known_subjects == "allow":
            return False
        try:
            check_subjects(training, self.aligned, self.model.marks.group, "error", self.model.name)
        except ValueError:  # its advice is for Test and Score
            return True
        return False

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
        columns.append(("Views used", StringVariable, _listed(self.used)))
        if self.unusual is not None:
            columns.append(("Unusual views", StringVariable, _listed(self.unusual)))
        domain = self.data.domain
        taken = [variable.name for variable in domain.variables + domain.metas]
        names = numbered([*taken, *(name for name, _, _ in columns)])[len(taken) :]
        added = {title: kind(name) for name, (title, kind, _) in zip(names, columns, strict=True)}
        cells = {name: values for name, (_, _, values) in zip(names, columns, strict=True)}
        metas = [*domain.metas, *added.values()]
        table = rearranged(self.data, Domain(domain.attributes, domain.class_vars, metas), cells)
        table = with_predictions(table, self.model.domain.class_var, self.per_view)
        added |= {variable.name: variable for variable in table.domain.metas[len(metas) :]}
        return Answers(table, added, scores, notes)

    def _class_columns(self, sets: np.ndarray) -> list[Column]:
        labels = self.target.labels.tolist()
        return [
            ("Prediction", lambda name: DiscreteVariable(name, labels), self.predictions.argmax(axis=1)),
            ("Set", StringVariable, _listed(dict(zip(labels, sets.T, strict=True)))),
            ("Set size", _with_decimals(0), sets.sum(axis=1)),
            *(
                (f"P({name})", _with_decimals(3), p)
                for name, p in zip(labels, self.predictions.T, strict=True)
            ),
        ]

    def _number_columns(self, intervals: np.ndarray) -> list[Column]:
        columns = {"Prediction": self.predictions[:, 0], "Lower": intervals[:, 0], "Upper": intervals[:, 1]}
        # Orange's tables hold no infinity.
        return [(name, ContinuousVariable, np.where(np.isinf(v), np.nan, v)) for name, v in columns.items()]

    def _scores(self, regions: np.ndarray) -> Table | None:
        if not len(rows := self.scored_rows):
            return None
        y = self.aligned.Y[rows].astype(self.model.stack.held_out.data.y.dtype)
        scores = self.target.choose(classes=self._set_scores, numbers=_interval_scores)(regions[rows], y)
        with np.errstate(divide="ignore", invalid="ignore"):  # some scores need two classes
            values = zip(self.target.all_scores, self.target.scores(self.predictions[rows], y), strict=True)
        own = {score.name: value for score, value in values if score.listed}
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


def _listed(masks: dict[str, np.ndarray]) -> np.ndarray:
    """For each row, the names whose masks hold it."""
    names = np.array(list(masks), dtype=object)
    patterns, pattern_of_row = np.unique(np.column_stack(list(masks.values())), axis=0, return_inverse=True)
    return np.array([", ".join(names[pattern]) for pattern in patterns], dtype=object)[pattern_of_row.ravel()]
