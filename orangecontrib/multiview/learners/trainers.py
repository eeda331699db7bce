"""Trainers for Orange's learners and preprocessors."""

import inspect
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import sklearn.utils
from Orange.base import Learner, Model, SklLearner, SklModel
from Orange.classification import SimpleRandomForestLearner, SimpleTreeLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.modelling import Fitter

from ..core.completion import Completing
from ..core.dataset import Dataset, Features
from ..core.foreign import EstimatorPredictor, EstimatorTrainer, needs_consecutive_classes, shares_generator
from ..core.trainer import Predictor, Trainer
from .tables import TableFeatures, as_table


def adapt(learner: Any, domain: Domain) -> Trainer:
    """The trainer for an Orange learner, a scikit-learn estimator, or any object like one."""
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
        self.thread_safe = not any(map(_shares_generator, _parts(self.learner, domain)))

    def fit(self, data: Dataset, seed: int) -> "OrangePredictor":
        learner = deepcopy(self.learner)
        table = as_table(data if learner.supports_weights else data.resampled(seed))
        domain = table.domain
        for part in _parts(learner, domain):
            _seed(part, seed)
        if data.classes is not None and needs_consecutive_classes(_wrapped(learner)):
            seen = DiscreteVariable(
                domain.class_var.name, data.classes[np.unique(table.Y).astype(int)].tolist()
            )
            table = table.transform(Domain(domain.attributes, seen, domain.metas))
        return OrangePredictor(learner(table), domain)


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
        if target.is_continuous:
            return np.reshape(model(table), (-1, 1))
        plain = type(model).predict is SklModel.predict and type(model).__call__ is Model.__call__
        if plain and model.domain.class_var is target and hasattr(model.skl_model, "classes_"):
            # SklModel would predict twice, and would give an SVM's margins as zeros and ones.
            codes = {code: int(code) for code in model.skl_model.classes_.tolist()}
            predictor = EstimatorPredictor(model.skl_model, codes, len(target.values))
            return predictor.predict_native(table.transform(model.domain).X)
        return model(table, Model.Probs)


def _parts(learner: Learner, domain: Domain) -> Iterator[Learner]:
    """The learner and those inside it, as in Calibrated Learner."""
    if isinstance(learner, Fitter):
        learner = learner.get_learner(domain)
    yield learner
    for value in vars(learner).values():
        for item in value if isinstance(value, list | tuple) else [value]:
            if isinstance(item, Learner):
                yield from _parts(item, domain)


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


class Preprocessing(Trainer):
    """Runs preprocessors on each fit's own rows, ahead of the learner's own."""

    def __init__(self, trainer: Trainer, preprocessors: Sequence[Any]) -> None:
        self.trainer, self.preprocessors = trainer, preprocessors
        self.name, self.thread_safe, self.calibrated = trainer.name, trainer.thread_safe, trainer.calibrated

    def fit(self, data: Dataset, seed: int) -> Predictor:
        table = before = as_table(data)
        for preprocessor in deepcopy(self.preprocessors):
            table = preprocessor(table)
        target = before.domain.class_var
        if table.domain.class_var != target:
            raise ValueError("a preprocessor changed the target. Change it before the stack instead.")
        if table.domain.class_var is not target:  # it may have lost values
            table = table.transform(Domain(table.domain.attributes, target, table.domain.metas))
        predictor = self.trainer.fit(_following(table, before, data), seed)
        return _Preprocessed(predictor, before.domain, table.domain)


def _following(table: Table, before: Table, data: Dataset) -> Dataset:
    """The preprocessed table as a dataset. Groups and times follow their rows, if those can be traced."""
    if len(table) != len(data):
        ids, firsts = np.unique(before.ids, return_index=True)
        places = pd.Index(ids).get_indexer(table.ids)
        data = (
            data.take(firsts[places])
            if (places >= 0).all()
            else replace(data, groups=None, time=None, copies=None)
        )
    weights = table.W if table.has_weights() else None
    return replace(data, features=TableFeatures.of(table), y=table.Y.astype(data.y.dtype), weights=weights)


@dataclass(frozen=True)
class _Preprocessed(Predictor):
    predictor: Predictor
    raw_domain: Domain
    domain: Domain

    @property
    def model(self) -> Any:
        return self.predictor.model

    def predict(self, features: Features) -> np.ndarray:
        assert isinstance(features, TableFeatures)
        return self.predictor.predict(
            TableFeatures.of(features.table(self.raw_domain).transform(self.domain))
        )
