"""Trainers for the learners that the Orange API takes."""

import inspect
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

import numpy as np
import scipy.sparse as sp
import sklearn.utils
from Orange.base import Learner, Model, SklLearner, SklModel
from Orange.classification import CalibratedLearner, SimpleRandomForestLearner, SimpleTreeLearner
from Orange.classification.calibration import CalibratedClassifier
from Orange.classification.simple_tree import SimpleTreeModel
from Orange.data import DiscreteVariable, Domain
from Orange.modelling import Fitter
from Orange.tree import TreeModel

from ...core.adapters.class_weight import class_weight_of
from ...core.adapters.out_of_bag import OUT_OF_BAG, oob_is_valid
from ...core.adapters.sklearn import (
    EstimatorPredictor,
    EstimatorTrainer,
    needs_consecutive_classes,
    shares_generator,
)
from ...core.base import Predictor, Trainer
from ...core.chunks.parameters import ChunkParameters
from ...core.chunks.settings import ChunkSettings
from ...core.data.dataset import Dataset, Features
from ...core.data.encoding import Completing
from ..base import EngineLearner, EngineModel
from ..chunks.learner import ChunkLearner
from ..data.tables import TableFeatures, as_table
from .preprocessors import IDLE_ON_CLEAN_DATA, are_unsupervised, fit_for_weights


def adapt(learner: Any, domain: Domain, views: dict[str, list[str]] | None = None) -> Trainer:
    """The trainer for an Orange learner, a scikit-learn estimator, or any object like one.

    `views` are for a learner that sees all the columns, as the member of an ensemble does.
    """
    if isinstance(learner, ChunkParameters) and not isinstance(learner, Learner):
        # On the array that an estimator gets, its rules would have no names.
        learner = ChunkLearner(**vars(ChunkSettings.of(learner)))
    if isinstance(learner, EngineLearner):
        return LayerTrainer(learner, views or {})
    if isinstance(learner, Learner):
        return OrangeTrainer(learner, domain)
    return Completing(EstimatorTrainer(learner, takes_codes=True), fill=not _takes_nan(learner))


def _takes_nan(estimator: Any) -> bool:
    if hasattr(sklearn.utils, "get_tags") and isinstance(estimator, sklearn.base.BaseEstimator):
        return bool(sklearn.utils.get_tags(estimator).input_tags.allow_nan)
    return hasattr(estimator, "_get_tags") and bool(estimator._get_tags()["allow_nan"])  # scikit-learn 1.5


class OrangeTrainer(Trainer):
    """Calls a copy of the learner on the fold's table, so its preprocessors see only that fold."""

    def __init__(self, learner: Learner, domain: Domain) -> None:
        self.name = learner.name
        self.learner = deepcopy(learner)
        if isinstance(self.learner, Fitter):
            self.learner = self.learner.get_learner(domain)
        self.takes_weights = self.learner.supports_weights
        self.thread_safe = not any(map(_shares_generator, _parts(self.learner, domain)))

    @property
    def class_weight(self) -> Any:
        return class_weight_of(self.learner)

    def fit(self, data: Dataset, seed: int) -> "OrangePredictor":
        return self._fit(deepcopy(self.learner), data, seed)

    def confined_to(self, data: Dataset) -> Trainer:
        # Orange's default preprocessors go column by column, and can take longer than the fit.
        cells = data.features.numbers
        if sp.issparse(cells) or any(data.features.levels) or np.isnan(cells).any():
            return self
        lean = copy(self)
        lean.learner = copy(self.learner)
        needed = dropwhile(lambda step: type(step) in IDLE_ON_CLEAN_DATA, self.learner.active_preprocessors)
        _replace_preprocessors(lean.learner, needed)
        return lean

    def shortcut(self, data: Dataset) -> str | None:
        learner = self.learner
        honest = isinstance(learner, SklLearner) and oob_is_valid(_wrapped(learner), learner.params, data)
        return OUT_OF_BAG if honest and are_unsupervised(learner.active_preprocessors) else None

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        learner = deepcopy(self.learner)
        learner.params = {**learner.params, "oob_score": True}
        predictor = self._fit(learner, data, seed)
        return predictor, predictor.estimator().out_of_bag()

    def _fit(self, learner: Learner, data: Dataset, seed: int) -> "OrangePredictor":
        table = as_table(data if learner.supports_weights else data.resampled(seed))
        domain = table.domain
        for part in _parts(learner, domain):
            _seed(part, seed)
            if table.has_weights():
                _replace_preprocessors(part, map(fit_for_weights, part.active_preprocessors))
        if domain.has_discrete_class and _needs_every_class(learner):
            seen = DiscreteVariable(
                domain.class_var.name, data.target.labels[np.unique(table.Y).astype(int)].tolist()
            )
            table = table.transform(Domain(domain.attributes, seen, domain.metas))
        model = learner(table)
        _drop_instances(model)
        return OrangePredictor(model, domain)


class LayerTrainer(Trainer):
    """One of our own learners inside another. It gets the groups and times, and guards its own learners."""

    largest_value = float(np.finfo(float).max)

    def __init__(self, learner: EngineLearner, views: dict[str, list[str]]) -> None:
        self.name, self.learner, self.views = learner.name, deepcopy(learner), views

    @property
    def class_weight(self) -> Any:
        return class_weight_of(self.learner)

    def fit(self, data: Dataset, seed: int) -> "OrangePredictor":
        table, present = as_table(data), set(data.features.names)
        views = {view: [name for name in names if name in present] for view, names in self.views.items()}
        model = self.learner.fit_as_layer(
            table, data, {view: names for view, names in views.items() if names}
        )
        model.forget_training()
        return OrangePredictor(model, table.domain)

    def shortcut(self, data: Dataset) -> str | None:
        return self.learner.shortcut(data)

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        predictor = self.fit(data, seed)
        return predictor, predictor.fitted.predictor.held_out(data)


@dataclass(frozen=True)
class OrangePredictor(Predictor):
    """An Orange model, and the domain of its view."""

    fitted: Model
    domain: Domain

    @property
    def model(self) -> Model:
        return self.fitted

    def predict(self, features: Features) -> np.ndarray:
        assert isinstance(features, TableFeatures)
        table, model, target = features.table(self.domain), self.fitted, self.domain.class_var
        if not self.domain.has_discrete_class:
            return np.reshape(model(table), (-1, 1))
        plain = type(model).predict is SklModel.predict and type(model).__call__ is Model.__call__
        if plain and model.domain.class_var is target and hasattr(model.skl_model, "classes_"):
            # SklModel would predict twice, and would give an SVM's margins as zeros and ones.
            return self.estimator().predict_native(table.transform(model.domain).X)
        probabilities = model(table, Model.Probs)
        if isinstance(model, SimpleTreeModel):  # a branch that no training row took gives 0 / 0
            return np.nan_to_num(probabilities, nan=1 / len(target.values))
        if isinstance(model, CalibratedClassifier):  # it answers in its own classes, which may be fewer
            return probabilities @ np.equal.outer(model.domain.class_var.values, target.values)
        return probabilities

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        if isinstance(self.fitted, EngineModel):
            self.fitted.check_absent(absent, names)
        else:
            super().check_absent(absent, names)

    def forget_training(self) -> None:
        self.fitted.original_data = None

    def estimator(self) -> EstimatorPredictor:
        """The scikit-learn estimator inside the model. It takes preprocessed cells."""
        estimator, target = self.fitted.skl_model, self.domain.class_var
        if target.is_continuous:
            return EstimatorPredictor(estimator, None, 1)
        codes = {code: int(code) for code in estimator.classes_.tolist()}
        return EstimatorPredictor(estimator, codes, len(target.values))


def _parts(learner: Learner, domain: Domain) -> Iterator[Learner]:
    """The learner and those inside it, as in Calibrated Learner."""
    if isinstance(learner, Fitter):
        learner = learner.get_learner(domain)
    yield learner
    for inner in _inside(learner, Learner):
        yield from _parts(inner, domain)


def _inside(owner: Any, kind: type) -> Iterator[Any]:
    for value in vars(owner).values():
        yield from (
            each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, kind)
        )


def _drop_instances(model: Model) -> None:
    """A tree keeps its table, which would be saved with the model, names and all."""
    if isinstance(model, TreeModel):
        model.instances = None
    for inner in _inside(model, Model):
        _drop_instances(inner)


def _replace_preprocessors(learner: Learner, preprocessors: Iterable[Any]) -> None:
    learner.preprocessors, learner.use_default_preprocessors = tuple(preprocessors), False


def _needs_every_class(learner: Learner) -> bool:
    """XGBoost fails, and calibration goes wrong, if the target has a value that no row has."""
    return needs_consecutive_classes(_wrapped(learner)) or isinstance(learner, CalibratedLearner)


def _wrapped(learner: Learner) -> type:
    return (learner.__wraps__ if isinstance(learner, SklLearner) else None) or object


def _seed(learner: Learner, seed: int) -> None:
    wrapped = _wrapped(learner)
    if wrapped is object:
        return
    takes_seed = "random_state" in learner.params or "random_state" in inspect.signature(wrapped).parameters
    if takes_seed and learner.params.get("random_state") is None:
        learner.params = {**learner.params, "random_state": seed}


def _shares_generator(learner: Learner) -> bool:
    if isinstance(learner, SklLearner):
        # Orange's Logistic Regression picks liblinear for the lasso.
        return shares_generator(_wrapped(learner), learner.params) or learner.params.get("penalty") == "l1"
    return isinstance(learner, SimpleTreeLearner | SimpleRandomForestLearner)
