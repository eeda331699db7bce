"""What our Orange learners and models share."""

import inspect
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import DiscreteVariable, Domain, Instance, Table
from Orange.util import dummy_callback

from ..core.adapters.survival import not_for_survival
from ..core.data.dataset import Dataset
from ..core.data.matrices import Matrix
from ..core.data.spellings import match_categories
from ..core.data.text import label
from ..core.exceptions import quoted
from ..core.parallel import Progress, no_progress
from ..core.views.absent import Needs, check_absent_choice
from ..persistence import Saved
from .data.anonymity import without_meta_values
from .data.known_subjects import check_known_subjects_choice, check_subjects
from .data.matching import matched, transformed
from .data.survival import endpoints_of
from .data.tables import TableFeatures, target_of
from .data.training import Training, located_views, readable
from .explanation.other_tools import Inspectable
from .views.assignment import columns_of_table
from .views.marks import Marks, marks_of
from .views.remembered import Remembered
from .views.survival import check_follow_up


class EngineLearner(Saved, Learner):
    """A learner that the engine trains. It heeds weights, groups and time, and nests in our other learners.

    A subclass keeps each argument under its own name, sets `__returns__`, and implements `fit_training`.
    """

    supports_weights = True
    #: The marks to use where the training table has none. A widget sets it.
    remembered: Remembered | None = None
    #: What its models do with new data in which a view lacks some columns.
    absent = "error"
    #: What its models do when they are scored on subjects that they were trained on.
    known_subjects = "warn"
    #: Columns that it uses even if they are in no view.
    pass_through: Any = None
    predicts_survival = False

    def fit_training(self, training: Training, progress: Progress) -> "EngineModel":
        """The model."""
        raise NotImplementedError

    @property
    def params(self) -> dict[str, Any]:
        """The arguments that make an equal learner. Parameter Fitter asks for them."""
        _self, *names = inspect.signature(type(self).__init__).parameters
        return {name: getattr(self, name) for name in names}

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if not domain.class_vars:
            return "The data has no target variable. Choose one in View Splitter."
        if endpoints_of(domain):
            return None if self.predicts_survival else not_for_survival(self.name)
        if len(domain.class_vars) > 1:
            advice = "Keep one. For survival, choose the Duration and the Event in View Splitter."
            return f"The data has several targets: {quoted(domain.class_vars)}. {advice}"
        return None

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Any:
        # Learner.__call__ would fit the preprocessors on all rows, the held-out ones too.
        return self._fit(self.prepare(data), progress_callback or no_progress)

    def fit_storage(self, data: Table) -> Any:
        return self(data)

    def prepare(self, data: Table) -> Training:
        """Check the data, and fit nothing. If there are views, features in none of them are not used."""
        self.check_target(data.domain)
        marks = self.marks_for(data)
        table = readable(data, marks)
        used = None
        if views := located_views(table, marks, self.pass_through):
            columns = columns_of_table(table.domain.attributes, marks.roles)
            used = sorted(set(columns.find(self.pass_through, "pass_through")).union(*views.values()))
        training = Training.of(table, marks, used)
        check_follow_up(table, marks.group, marks.time, training.data.features.names)
        return training

    def check_target(self, domain: Domain) -> None:
        """Refuse a target that this learner cannot predict."""
        if reason := self.incompatibility_reason(domain):
            raise ValueError(reason)

    def marks_for(self, data: Table) -> Marks:
        """The views, group and time to train with."""
        marks = marks_of(data.domain)
        return marks if self.remembered is None else self.remembered.complete(marks, data)

    def shortcut(self, data: Dataset) -> str | None:
        """As `Trainer.shortcut`. The model's predictor then has `held_out`."""
        return None

    def fit_as_layer(self, table: Table, data: Dataset, views: dict[str, list[str]] | None = None) -> Any:
        """Fit inside a stack, or an ensemble that hands on its `views`. `table` is made of `data`."""
        self.check_target(table.domain)
        # The table's marks are those of the stack around, and not for a stack inside.
        return self._fit(Training.of(table, Marks(views or {})).within(data), no_progress)

    def _fit(self, training: Training, progress: Progress) -> Any:
        check_absent_choice(self.absent)
        check_known_subjects_choice(self.known_subjects)
        model = self.fit_training(training, progress)
        model.name, model.absent, model.known_subjects = self.name, self.absent, self.known_subjects
        return model


class EngineModel(Saved, Inspectable):
    """A fitted predictor. It finds its columns by name, in data with or without marks.

    The training table is in `original_data`, which Orange leaves out of a saved or copied model.
    """

    #: True once the values of meta columns are gone, or are left for the model around this one to remove.
    anonymised = False
    #: What it does with new data in which a view lacks some columns, as in `align`.
    absent = "error"
    #: What it does when it is given targets for subjects of the training table, while it has that table.
    known_subjects = "warn"

    def __init__(self, predictor: Any, training: Training) -> None:
        super().__init__(training.table.domain)
        self.predictor = predictor
        self.original_data: Any = training.table
        self.marks = training.marks
        self._used = training.used

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        if isinstance(data, Instance):
            return _first(self(Table.from_list(data.domain, [data]), ret))
        if isinstance(data, Table) and self.marks.group and self.original_data is not None:
            check_subjects(self.original_data, data, self.marks.group, self.known_subjects, self.name)
        if isinstance(data, Table) and data.domain is not self.domain:
            data = self._matched(data)
        return super().__call__(data, ret)

    def align(self, data: Table, absent: str = "error") -> Table:
        """Return new data with the model's features, in its spelling of names and categories.

        Parameters
        ----------
        data : Table
        absent : {"error", "zero", "missing"}, default="error"
            What to do if a view lacks some of its columns. A view that lacks all stays missing.

        Returns
        -------
        aligned : Table
            It keeps its metas, and its target if it has the model's.

        Examples
        --------
        >>> from orangecontrib.multiview import ForestLearner
        >>> iris = Table("iris")
        >>> ForestLearner(5)(iris).align(iris[:1, 1:], absent="zero").X.tolist()
        [[0.0, 3.5, 1.4, 0.2]]
        """
        data, target = self._matched(data, absent), self.domain.class_var
        taken = {variable.name for variable in self.domain.variables}
        metas = [v for v in data.domain.class_vars + data.domain.metas if v.name not in taken]
        metas += [v for v in data.domain.attributes if v.name in self.marks.roles and v.name not in taken]
        if target is None:  # survival
            target = self.domain.class_vars if all(v in data.domain for v in self.domain.class_vars) else ()
        elif target.name not in data.domain:
            target = None
        elif target.is_discrete:
            new = [v for v in data.domain[target.name].values if v not in target.values and label(v)]
            if new := [v for v in new if v not in match_categories(new, target.values)]:
                target = DiscreteVariable(target.name, [*target.values, *new])
        return transformed(data, Domain(self.domain.attributes, target, metas), self.marks.views)

    def forget_training(self) -> None:
        """Let go of the training rows, as a model inside another does."""
        self.original_data, self.anonymised = None, True

    def saved_state(self) -> dict[str, Any]:
        if self.anonymised:
            return self.__getstate__()
        used = set(self._used)  # a subject may be among the features that are in no view
        unused = [v for i, v in enumerate(self.domain.attributes) if v.is_discrete and i not in used]
        return without_meta_values(self.__getstate__() | {"anonymised": True}, unused)

    def features_of(self, data: Table) -> TableFeatures:
        """New data's columns, as the predictor takes them."""
        data = Table.from_list(data.domain, [data]) if isinstance(data, Instance) else data
        return TableFeatures.of(self.data_to_model_domain(self._matched(data))).select(self._used)

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        """Refuse data that lacks the attributes at these positions, unless the model can do without."""
        if own := {place for place, position in enumerate(self._used) if position in absent}:
            self.predictor.check_absent(own, [names[position] for position in self._used])

    @property
    def _needs(self) -> Needs:
        place = {self.domain.attributes[position].name: i for i, position in enumerate(self._used)}
        views = {view: [place[n] for n in names if n in place] for view, names in self.marks.views.items()}
        return Needs(self.predictor.check_absent, {view: some for view, some in views.items() if some})

    def _matched(self, data: Table, absent: str | None = None) -> Table:
        used = [self.domain.attributes[position] for position in self._used]
        known = self.domain.variables + self.domain.metas
        absent = self.absent if absent is None else absent
        return matched(data, used, self.domain.class_var, self._needs, absent, known)

    def data_to_model_domain(self, data: Table, progress_callback: Any = dummy_callback) -> Table:
        # Orange would skip this for an equal domain, though its categories may be in another order.
        return data if data.domain is self.domain else transformed(data, self.domain, self.marks.views)

    def backmap_probs(self, probs: np.ndarray, n_values: list[int], backmappers: Any) -> np.ndarray:
        # Orange would answer with another class that the table does have, which hides the model's errors.
        if backmappers and self.domain.has_discrete_class:
            codes = np.unique(probs.argmax(axis=1)).tolist()
            if lost := [
                self.domain.class_var.values[code] for code in codes if np.isnan(backmappers[0](code))
            ]:
                error = ValueError(
                    f"The model predicts {quoted(lost)} for some rows, but the data's target has no such "
                    "value. Use Multi-View Predictions, or leave the target out."
                )
                error.add_note("In a script, predict for model.align(data).")
                raise error
        return super().backmap_probs(probs, n_values, backmappers)

    def predict_storage(self, data: Table) -> np.ndarray:
        return self._predict(TableFeatures.of(data))

    def predict(self, X: Matrix) -> np.ndarray:
        attributes, n_rows = self.domain.attributes, X.shape[0]
        if X.shape[1] != len(attributes):
            raise ValueError(f"The array has {X.shape[1]} columns, but the model has {len(attributes)}.")
        no_metas = np.empty((n_rows, 0), dtype=object)
        return self._predict(
            TableFeatures(attributes, X, target_of(self.domain), (), no_metas, np.arange(n_rows))
        )

    def _predict(self, features: TableFeatures) -> np.ndarray:
        predictions = self.predictor.predict(features.select(self._used))
        return predictions if self.domain.has_discrete_class else predictions[:, 0]


def _first(predictions: Any) -> Any:
    return tuple(part[0] for part in predictions) if isinstance(predictions, tuple) else predictions[0]
