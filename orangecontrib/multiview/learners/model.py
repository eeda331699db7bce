"""The fitted stack as an Orange model."""

from copy import copy
from typing import Any, Self

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Instance, Table
from Orange.util import dummy_callback

from ..core import insight, summary
from ..core.combiners.learned import MetaLearner
from ..core.dataset import Matrix
from ..core.fitted import FittedStack
from ..core.messages import numbered
from ..core.recipe import COMBINERS
from ..core.views import NESTING
from ..core.workers import Progress, no_progress
from .explanation import with_opinions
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
            data = self._matched(data)
        return super().__call__(data, ret)

    def _matched(self, data: Table) -> Table:
        used = [self.domain.attributes[position] for position in self._used]
        return matched(data, used, self.domain.class_var, self.stack.check_absent)

    def data_to_model_domain(self, data: Table, progress_callback: Any = dummy_callback) -> Table:
        # Orange would skip this for an equal domain, though its categories may be in another order.
        return data if data.domain is self.domain else transformed(data, self.domain, self.marks.views)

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
        _, names, values = summary.meta_features(self.stack)
        training = self._covered_rows()
        passed = [self._used[position] for position in self.stack.pass_through]
        features = TableFeatures.of(training).select(passed).after(names, values)
        unmarked = [marked(variable, [], None) for variable in features.attributes]
        domain = Domain(unmarked, self.domain.class_var, self.domain.metas)
        table = features.table(domain, training.Y, training.W)
        table.name = "Meta-features"
        return table

    def _covered_rows(self) -> Table:
        if getattr(self, "original_data", None) is None:
            raise ValueError("A saved model keeps no training table.")
        return self.original_data[self._training_rows[self.stack.held_out.covered]]

    def explain(self, data: Table | None = None) -> Table:
        """The data, with what each view said beside what the stack said.

        By default it is the training rows, and the views' predictions are the held-out ones.
        """
        held_out = self.stack.held_out
        if data is None:
            data, predictions = self._covered_rows(), held_out.predictions[:, held_out.covered]
            passed = held_out.data.features.take(held_out.covered)
        else:
            features = TableFeatures.of(self.data_to_model_domain(self._matched(data))).select(self._used)
            predictions, passed = (
                self.stack.predict_members(features),
                features.select(self.stack.pass_through),
            )
        said = insight.what_views_say(self.stack, predictions, passed)
        said[numbered([*said, "Stack"])[-1]] = self.stack.combinations.predict(predictions, passed)
        return with_opinions(data, self.domain.class_var, said)

    def compare_combiners(self, progress_callback: Progress = no_progress) -> Table:
        """Each built-in combiner and any meta-learner, cross-validated on the held-out predictions."""
        own = self.stack.combinations.combiner
        combiners = [*COMBINERS.values(), *([own] if isinstance(own, MetaLearner) else [])]
        numbers = insight.compare_combiners(self.stack, combiners, progress_callback)
        columns = ["LogLoss", "CA"] if self.domain.has_discrete_class else ["MSE", "R2"]
        return labelled_table("Combiners", columns, numbers, {"Combiner": [each.name for each in combiners]})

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
        """A row for each view: its weight, its score alone, its learners, and how rows were held out."""
        members, by_view = self.members, self.stack.members_by_view
        details = {
            title: [
                ", ".join(dict.fromkeys(getattr(members[i], key) for i in positions))
                for positions in by_view.values()
            ]
            for title, key in (("Learners", "learner"), ("Held out by", "held_out_by"))
        }
        numbers = np.array([[*self.view_weights.values()], [*insight.view_scores(self.stack).values()]]).T
        columns = ["Weight", "Held-out CA" if self.domain.has_discrete_class else "Held-out R2"]
        return labelled_table("View weights", columns, numbers, {"View": list(by_view), **details})


def _first(predictions: Any) -> Any:
    return tuple(part[0] for part in predictions) if isinstance(predictions, tuple) else predictions[0]
