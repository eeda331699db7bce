"""What we know of Orange's preprocessors, and the trainer that runs them inside each fold."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from Orange import preprocess
from Orange.data import Domain, Table
from Orange.data.filter import HasClass

from ...core.base import Predictor, Trainer
from ...core.data.dataset import Dataset, Features
from ..data.tables import TableFeatures, as_table

#: On numeric columns without gaps, these change nothing.
IDLE_ON_CLEAN_DATA = (HasClass, preprocess.Continuize, preprocess.RemoveNaNColumns, preprocess.SklImpute)
_SCALERS = (preprocess.Normalize, preprocess.AdaptiveNormalize, preprocess.Scale)


def are_unsupervised(preprocessors: Iterable[Any]) -> bool:
    """Whether they are known to keep all rows and never to look at the target."""
    return all(map(_is_unsupervised, preprocessors))


def _is_unsupervised(preprocessor: Any) -> bool:
    kind = type(preprocessor)
    if kind is preprocess.PreprocessorList:
        return are_unsupervised(preprocessor.preprocessors)
    if kind is preprocess.Impute:
        return type(preprocessor.method) is preprocess.Average
    return kind in (*IDLE_ON_CLEAN_DATA, *_SCALERS)


def fit_for_weights(preprocessor: Any) -> Any:
    """The preprocessor; or as Orange's Normalize and Impute fail on a weighted table, one that hides them."""
    if type(preprocessor) is preprocess.PreprocessorList:
        return preprocess.PreprocessorList([*map(fit_for_weights, preprocessor.preprocessors)])
    fails = isinstance(preprocessor, preprocess.Normalize | preprocess.AdaptiveNormalize | preprocess.Impute)
    return _WithoutWeights(preprocessor) if fails else preprocessor


@dataclass(frozen=True)
class _WithoutWeights:
    preprocessor: Any

    def __call__(self, data: Table) -> Table:
        unweighted = Table.from_numpy(data.domain, data.X, data.Y, data.metas)
        return data.transform(self.preprocessor(unweighted).domain)


class Preprocessing(Trainer):
    """Runs preprocessors on each fit's own rows, ahead of the learner's own."""

    def __init__(self, trainer: Trainer, preprocessors: Sequence[Any]) -> None:
        self.trainer, self.preprocessors = trainer, preprocessors
        self.name, self.thread_safe, self.calibrated = trainer.name, trainer.thread_safe, trainer.calibrated

    def fit(self, data: Dataset, seed: int) -> Predictor:
        preprocessed, domains = self._preprocess(data)
        return _Preprocessed(self.trainer.fit(preprocessed, seed), *domains)

    def shortcut(self, data: Dataset) -> str | None:
        return self.trainer.shortcut(data) if are_unsupervised(self.preprocessors) else None

    def fit_held_out(self, data: Dataset, seed: int) -> tuple[Predictor, np.ndarray]:
        preprocessed, domains = self._preprocess(data)
        predictor, held_out = self.trainer.fit_held_out(preprocessed, seed)
        return _Preprocessed(predictor, *domains), held_out

    def _preprocess(self, data: Dataset) -> tuple[Dataset, tuple[Domain, Domain]]:
        table = before = as_table(data)
        for preprocessor in deepcopy(self.preprocessors):
            table = (fit_for_weights(preprocessor) if table.has_weights() else preprocessor)(table)
        target = before.domain.class_var
        if table.domain.class_var != target:
            raise ValueError("a preprocessor changed the target. Change it before the stack instead.")
        if table.domain.class_var is not target:  # it may have lost values
            table = table.transform(Domain(table.domain.attributes, target, table.domain.metas))
        return _following(table, before, data), (before.domain, table.domain)


def _following(table: Table, before: Table, data: Dataset) -> Dataset:
    """The preprocessed table as a dataset. Groups and times follow their rows, if those can be traced."""
    if not np.array_equal(table.ids, before.ids):
        ids, firsts = np.unique(before.ids, return_index=True)
        places = pd.Index(ids).get_indexer(table.ids)
        if (places >= 0).all():
            data = data.take(firsts[places])
        elif len(table) != len(data):
            data = replace(data, groups=None, time=None, copies=None)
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
