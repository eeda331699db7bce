"""Lets the engine explain what holds Orange's tables, preprocessors and models."""

from dataclasses import replace

import numpy as np

from ...core.data.dataset import Features
from ...core.data.matrices import Matrix
from ...core.explanation.cells import stored_like, with_cells
from ...core.explanation.stack import explainer_for, explainer_through
from ...core.explanation.terms import Explainer
from ...core.stacking.model import FittedStack
from ..adapters.orange import OrangePredictor
from ..adapters.preprocessors import _Preprocessed, _sources
from ..base import EngineModel
from ..data.tables import TableFeatures


@with_cells.register
def _in_table(features: TableFeatures, cells: Matrix) -> Features:
    n_rows = cells.shape[0]
    return replace(
        features,
        native=stored_like(features.native, cells),
        meta_variables=(),
        metas=np.empty((n_rows, 0), dtype=object),
        ids=-1 - np.arange(n_rows),  # no row of any table
    )


@explainer_for.register
def _preprocessed(predictor: _Preprocessed, quantiles: Features | None) -> Explainer | None:
    sources = _sources(predictor.domain, [variable.name for variable in predictor.raw_domain.attributes])
    if (sources < 0).any():  # as with principal components, which mix the columns
        return None
    return explainer_through(predictor.prepare, sources, predictor.predictor, quantiles)


@explainer_for.register
def _stack_as_a_learner(predictor: OrangePredictor, quantiles: Features | None) -> Explainer | None:
    model = predictor.fitted
    if not isinstance(model, EngineModel) or not isinstance(model.predictor, FittedStack):
        return None

    def prepare(features: Features) -> Features:
        assert isinstance(features, TableFeatures)
        return model.features_of(features.table(predictor.domain))

    sources = _sources(model.domain, [variable.name for variable in predictor.domain.attributes])
    return explainer_through(prepare, sources[model._used], model.predictor, quantiles)
