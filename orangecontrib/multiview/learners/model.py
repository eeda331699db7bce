"""The fitted stack as an Orange model."""

from copy import copy
from typing import Any, Self

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Instance, Table
from Orange.util import dummy_callback

from ..core import summary
from ..core.dataset import Matrix
from ..core.fitted import FittedStack
from ..core.views import NESTING
from .marks import Marks, marked
from .matching import matched, transformed
from .tables import TableFeatures, labelled_table


class MultiViewStackingModel(Model):
    """A fitted stack. It owns its views, and finds their columns by name in data with or without marks."""

    def __init__(
        self, domain: Domain, stack: FittedStack, marks: Marks, used: list[int], rows: np.ndarray
    ) -> None:
        super().__init__(domain)
        self.stack = stack
        self.marks = marks
        self._used = used  # the attributes that the stack was fitted on
        self._training_rows = rows

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        if isinstance(data, Instance):
            return _first(self(Table.from_list(data.domain, [data]), ret))
        if isinstance(data, Table) and data.domain is not self.domain:
            used = [self.domain.attributes[position] for position in self._used]
            data = matched(data, used, self.domain.class_var, self.stack.check_absent)
        return super().__call__(data, ret)

    def data_to_model_domain(self, data: Table, progress_callback: Any = dummy_callback) -> Table:
        # Orange would skip this for an equal domain, though its categories may be in another order.
        return data if data.domain is self.domain else transformed(data, self.domain)

    def predict_storage(self, data: Table) -> np.ndarray:
        return self._predict(TableFeatures.of(data))

    def predict(self, X: Matrix) -> np.ndarray:
        attributes, n_rows = self.domain.attributes, X.shape[0]
        if X.shape[1] != len(attributes):
            raise ValueError(f"The array has {X.shape[1]} columns, but the model has {len(attributes)}.")
        no_metas = np.empty((n_rows, 0), dtype=object)
        return self._predict(
            TableFeatures(attributes, X, self.domain.class_var, (), no_metas, np.arange(n_rows))
        )

    def _predict(self, features: TableFeatures) -> np.ndarray:
        predictions = self.stack.predict(features.select(self._used))
        return predictions if self.domain.has_discrete_class else predictions[:, 0]

    @property
    def views(self) -> dict[str, list[str]]:
        """The names of each view's columns."""
        fitted = self.stack.members_by_view
        return {
            view: names
            for view, names in self.marks.views.items()
            if view in fitted or view.partition(NESTING)[0] in fitted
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
            model.stack, model.name = self.stack.only(positions), view
        return models

    @property
    def members(self) -> list[summary.FittedMember]:
        """Each learner on each view: its fitted model, its weight, and how its rows were held out."""
        return summary.fitted_members(self.stack)

    @property
    def meta_model(self) -> Any:
        """The fitted meta-learner; None for a built-in combiner."""
        return summary.meta_model(self.stack)

    def meta_features(self) -> Table:
        """The held-out predictions that trained the meta-learner, in the order of the training rows."""
        if getattr(self, "original_data", None) is None:
            raise ValueError("A saved model keeps no training table, so it has no meta-features.")
        rows, names, values = summary.meta_features(self.stack)
        training = self.original_data[self._training_rows[rows]]
        passed = [self._used[position] for position in self.stack.pass_through]
        features = TableFeatures.of(training).select(passed).after(names, values)
        unmarked = [marked(variable, [], None) for variable in features.attributes]
        domain = Domain(unmarked, self.domain.class_var, self.domain.metas)
        table = features.table(domain, training.Y, training.W)
        table.name = "Meta-features"
        return table

    def member_weights_table(self) -> Table:
        """A row for each learner on each view: its weight, and its weight for each class."""
        names, weights = summary.member_weights(self.stack)
        return labelled_table(
            "Member weights",
            names,
            weights,
            {"View": [m.view for m in self.members], "Learner": [m.learner for m in self.members]},
        )

    def weights_table(self) -> Table:
        """A row for each view: its weight, its learners, and how their rows were held out."""
        members, by_view = self.members, self.stack.members_by_view
        details = {
            title: [
                ", ".join(dict.fromkeys(getattr(members[i], key) for i in positions))
                for positions in by_view.values()
            ]
            for title, key in (("Learners", "learner"), ("Held out by", "held_out_by"))
        }
        weights = np.array([*self.view_weights.values()])[:, None]
        return labelled_table("View weights", ["Weight"], weights, {"View": list(by_view), **details})


def _first(predictions: Any) -> Any:
    return tuple(part[0] for part in predictions) if isinstance(predictions, tuple) else predictions[0]
