"""The fitted stack as an Orange model."""

import warnings
from copy import copy
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
from Orange.data import Domain, Table

from ...core.exceptions import LearnerError, ViewWarning, numbered
from ...core.parallel import Progress, no_progress
from ...core.splitters.known_subjects import OF_KNOWN_SUBJECTS
from ...core.stacking import inspection
from ...core.stacking.build import COMBINERS
from ...core.stacking.combiners.balance import asking_for_weights
from ...core.stacking.combiners.learned import MetaLearner
from ...core.stacking.cross_validation import CrossValidation
from ...core.stacking.model import FittedStack
from ...core.stacking.stack import Stack
from ...core.views.absent import Needs
from ...core.views.selection import VIEW_SEPARATOR
from ..base import EngineModel
from ..data.predictions import with_predictions
from ..data.tables import TableFeatures, labelled_table
from ..data.training import Training
from ..explanation.model import Explaining
from ..prediction.model import Calibrating
from ..views.marks import marked


class MultiViewStackingModel(Explaining, Calibrating, EngineModel):
    """A fitted stack. It owns its views, and finds their columns by name in data with or without marks.

    Attributes
    ----------
    views, view_weights, view_models : dict
        Each view's columns, its share in the result, and a model of that view alone.
    members : list
        Each learner on each view, with its fitted model and its weight.
    meta_model : Model or None
        The fitted meta-learner; None for a built-in combiner.

    Examples
    --------
    >>> from Orange.data import Table
    >>> from orangecontrib.multiview import MultiViewStackingLearner, assign_views
    >>> iris = assign_views(Table("iris"), {"sepal": "sepal*", "petal": "petal*"})
    >>> model = MultiViewStackingLearner()(iris)
    >>> model.views["petal"]
    ['petal length', 'petal width']
    >>> len(model.explain(iris[:5])), len(model.meta_features()), len(model.weights_table())
    (5, 150, 3)
    """

    _combiners = COMBINERS  # those that suit the target
    _trainer: Stack | None = None
    #: The views' scores. They outlast the training rows, which it takes to compute them.
    _view_scores: dict[str, float] | None = None

    def __init__(self, stack: FittedStack, training: Training, trainer: Stack | None = None) -> None:
        super().__init__(stack, training)
        self._training_rows, self._trainer = training.rows, trainer

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        return {name: value for name, value in state.items() if name not in ("_trainer", "_cross_validation")}

    def saved_state(self) -> dict[str, Any]:
        if self.original_data is not None:
            try:
                self._scores()
            except LearnerError as error:  # the model itself must not be lost
                warnings.warn(
                    f"The model is saved without the views' scores. {error}", ViewWarning, stacklevel=2
                )
                unscored = copy(self)
                unscored._view_scores = dict.fromkeys(self.stack.members_by_view, np.nan)
                return unscored.saved_state()
        return super().saved_state()

    @cached_property
    def _cross_validation(self) -> CrossValidation:
        if self.original_data is None or self._trainer is None:
            return CrossValidation(self.stack)
        features = partial(_features, self.original_data, self._used, self._training_rows)
        return CrossValidation(self.stack, (self._trainer, features))

    def _scores(self) -> dict[str, float]:
        if self._view_scores is None:
            self._view_scores = self._cross_validation.view_scores()
        return self._view_scores

    @property
    def stack(self) -> FittedStack:
        """The engine's side of the model."""
        return self.predictor

    @property
    def _needs(self) -> Needs:
        return self.stack.needs

    @property
    def views(self) -> dict[str, list[str]]:
        """The names of each view's columns."""
        fitted = self.stack.members_by_view
        return {
            view: names
            for view, names in self.marks.views.items()
            if view in fitted or view.partition(VIEW_SEPARATOR)[0] in fitted
        }

    @property
    def view_weights(self) -> dict[str, float]:
        """Each view's share in the result."""
        return self.stack.view_weights

    @property
    def view_models(self) -> dict[str, Self]:
        """For each view, a model that predicts from that view alone."""
        models = {}
        for view, positions in self.stack.members_by_view.items():
            model = models[view] = copy(self)
            model.predictor, model.name = self.stack.only(positions), view
            model._view_scores = None
        return models

    @property
    def members(self) -> list[inspection.FittedMember]:
        """Each learner on each view: its fitted model, its weight, and how its rows were held out."""
        return inspection.fitted_members(self.stack)

    @property
    def held_out_known_subjects(self) -> bool:
        """Whether its folds in time order trained and tested on the same subjects."""
        return any(method.endswith(OF_KNOWN_SUBJECTS) for method in self.stack.methods)

    @property
    def used_folds(self) -> bool:
        """Whether the stack made folds for any learner. Auto and forests can hold rows out by themselves."""
        stack, rows = self.stack, self.stack.held_out.data.select(())
        return any(
            method != member.trainer.shortcut(rows.take(np.flatnonzero(known)))
            for member, method, known in zip(stack.members, stack.methods, stack.held_out.known, strict=True)
        )

    @property
    def weighted_learners(self) -> list[str]:
        """The names of the views' learners that were told to weigh or balance the classes."""
        return list(dict.fromkeys(trainer.name for trainer in asking_for_weights(self.stack.members)))

    @property
    def meta_model(self) -> Any:
        """The fitted meta-learner; None for a built-in combiner."""
        return inspection.meta_model(self.stack)

    def meta_features(self) -> Table:
        """The held-out predictions that trained the meta-learner, in the order of the training rows.

        Returns
        -------
        features : Table
            With the training table's target and metas. A saved model cannot give it.
        """
        _, names, values = inspection.meta_features(self.stack)
        training = self._covered_rows()
        passed = [self._used[position] for position in self.stack.pass_through]
        features = TableFeatures.of(training).select(passed).after(names, values)
        unmarked = [marked(variable, [], None) for variable in features.attributes]
        domain = Domain(unmarked, self.domain.class_vars, self.domain.metas)
        table = features.table(domain, training.Y, training.W)
        table.name = "Meta-features"
        return table

    def _covered_rows(self) -> Table:
        if self.original_data is None:
            raise ValueError("A saved model keeps no training table.")
        return self.original_data[self._training_rows[self.stack.held_out.covered]]

    def explain(self, data: Table | None = None, progress_callback: Progress = no_progress) -> Table:
        """Return the data, with each view's prediction beside the stack's.

        Parameters
        ----------
        data : Table, default=None
            By default it is the training rows, each predicted by models that did not learn from it.
        progress_callback : callable, optional

        Returns
        -------
        explained : Table
        """
        stack = self.stack
        if data is None:
            data, rows, validation = self._covered_rows(), stack.held_out.covered, self._cross_validation
            every = range(len(stack.members))
            combined = validation.predict(stack.combinations.combiner, every, progress_callback)[rows]
            predicted = {view: predictions[rows] for view, predictions in validation.by_view().items()}
        else:
            features = self.features_of(data)
            predictions = stack.predict_members(features)
            predicted = inspection.predict_per_view(stack, predictions, features.select(stack.pass_through))
            combined = stack.combine(predictions, features)
        predicted[numbered([*predicted, "Stack"])[-1]] = combined
        return self._with_predictions(data, predicted)

    def _with_predictions(self, data: Table, predicted: dict[str, np.ndarray]) -> Table:
        return with_predictions(data, self.domain.class_var, predicted)

    def compare_combiners(self, progress_callback: Progress = no_progress) -> Table:
        """Each built-in combiner and any meta-learner, cross-validated on the held-out predictions.

        Returns
        -------
        scores : Table
            A row for each combiner, with its loss and its score.
        """
        own = self.stack.combinations.combiner
        combiners = [*self._combiners.values(), *([own] if isinstance(own, MetaLearner) else [])]
        numbers = self._cross_validation.compare(combiners, progress_callback)
        columns = self.stack.held_out.data.target.headings
        return labelled_table("Combiners", columns, numbers, {"Combiner": [each.name for each in combiners]})

    def member_weights_table(self) -> Table:
        """A row for each learner on each view: its weight, and its weight for each class."""
        names, weights = inspection.member_weights(self.stack)
        return labelled_table(
            "Member weights",
            names,
            weights,
            {"View": [m.view for m in self.members], "Learner": [m.learner for m in self.members]},
        )

    def weights_table(self) -> Table:
        """A row for each view: its weight, its score alone, its learners, and how rows were held out."""
        members, by_view = self.members, self.stack.members_by_view
        details = {
            title: [
                ", ".join(dict.fromkeys(getattr(members[i], key) for i in positions))
                for positions in by_view.values()
            ]
            for title, key in (("Learners", "learner"), ("Held out by", "held_out_by"))
        }
        scores = self._scores()
        numbers = np.array([[*self.view_weights.values()], [*scores.values()]]).T
        columns = ["Weight", f"Held-out {self.stack.held_out.data.target.headings[1]}"]
        return labelled_table("View weights", columns, numbers, {"View": list(by_view), **details})


def _features(table: Table, columns: list[int], rows: np.ndarray) -> TableFeatures:
    return TableFeatures.of(table).select(columns).take(rows)
