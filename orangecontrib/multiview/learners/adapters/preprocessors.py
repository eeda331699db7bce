"""What we know of Orange's preprocessors, and the trainer that runs them inside each fold."""

from collections.abc import Collection, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from operator import is_not
from typing import Any

import numpy as np
import pandas as pd
from Orange import preprocess
from Orange.data import Domain, Table
from Orange.data.filter import HasClass

from ...core.base import Predictor, PredictorWrapper, Prepared, Trainer, TrainerWrapper
from ...core.data.dataset import Dataset, Features
from ...core.exceptions import refuse_absent
from ...core.survival.outcomes import as_outcomes
from ...persistence import Saved
from ..data.survival import endpoints_of, outcome_columns
from ..data.tables import TableFeatures, as_table
from ..views.marks import lineage

#: On numeric columns without missing values, these change nothing.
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
    """Return a preprocessor that accepts a weighted table. Orange's Normalize and Impute fail on one."""
    if type(preprocessor) is preprocess.PreprocessorList:
        return preprocess.PreprocessorList([*map(fit_for_weights, preprocessor.preprocessors)])
    fails = isinstance(preprocessor, preprocess.Normalize | preprocess.AdaptiveNormalize | preprocess.Impute)
    return _WithoutWeights(preprocessor) if fails else preprocessor


@dataclass(frozen=True)
class _WithoutWeights(Saved):
    preprocessor: Any

    def __call__(self, data: Table) -> Table:
        unweighted = Table.from_numpy(data.domain, data.X, data.Y, data.metas)
        return data.transform(self.preprocessor(unweighted).domain)


class Preprocessing(TrainerWrapper):
    """Runs preprocessors on each fit's own rows, ahead of the learner's own."""

    may_hold_gil = True  # Orange's preprocessors do, whatever the learner

    def __init__(self, trainer: Trainer, preprocessors: Sequence[Any]) -> None:
        self.trainer, self.preprocessors = trainer, preprocessors

    def shortcut(self, data: Dataset) -> str | None:
        return super().shortcut(data) if are_unsupervised(self.preprocessors) else None

    def prepare(self, data: Dataset, seed: int) -> Prepared:
        table = before = as_table(data)
        for preprocessor in deepcopy(self.preprocessors):
            table = (fit_for_weights(preprocessor) if table.has_weights() else preprocessor)(table)
        targets = before.domain.class_vars
        if table.domain.class_vars != targets:
            raise ValueError("a preprocessor changed the target. Change it before the stack instead.")
        if any(map(is_not, table.domain.class_vars, targets)):  # it may have lost values
            table = table.transform(Domain(table.domain.attributes, targets, table.domain.metas))
        wrap = partial(_Preprocessed, raw_domain=before.domain, domain=table.domain)
        return _following(table, before, data), _sources(table.domain, data.features.names), wrap


def _sources(domain: Domain, names: Sequence[str]) -> np.ndarray:
    """For each attribute, the position of the named column that it was computed from, or -1."""
    position = {name: i for i, name in enumerate(names)}
    found = ([position[each.name] for each in lineage(v) if each.name in position] for v in domain.attributes)
    return np.array([some[-1] if some else -1 for some in found], dtype=np.intp)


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
    endpoints = endpoints_of(table.domain)
    y = as_outcomes(outcome_columns(table, endpoints)) if endpoints else table.Y.astype(data.y.dtype)
    return replace(data, features=TableFeatures.of(table), y=y, weights=weights)


@dataclass(frozen=True)
class _Preprocessed(PredictorWrapper):
    predictor: Predictor
    raw_domain: Domain
    domain: Domain

    def prepare(self, features: Features) -> Features:
        assert isinstance(features, TableFeatures)
        return TableFeatures.of(features.table(self.raw_domain).transform(self.domain))

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        refuse_absent(absent, names)  # a preprocessor could impute them before an inner stack noticed
