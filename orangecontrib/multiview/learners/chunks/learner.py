"""Knowledge chunks as an Orange learner."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ...core.chunks.fitted import COLUMNS, FittedChunks, ReadableChunks
from ...core.chunks.items import INTERCEPT, item_values
from ...core.chunks.parameters import ChunkParameters
from ...core.chunks.preprocessing import Schema
from ...core.chunks.settings import ChunkSettings
from ...core.chunks.trainer import fit_chunks
from ...core.data.dataset import Dataset
from ...core.parallel import Progress, no_progress
from ..base import EngineLearner, EngineModel
from ..data.tables import labelled_table
from ..data.training import Training
from ..views.assignment import named_views, reserved_columns
from ..views.marks import Marks, views_of
from ..views.remembered import Remembered
from .columns import chunk_variables


class ChunkModel(ReadableChunks, EngineModel):
    """For each class, a weighted sum of its chunks.

    Attributes
    ----------
    features_, strength_, exact_up_to_
        As in `estimators.ChunkClassifier`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> model = ChunkLearner(max_len=2, chunk_limit=10)(iris)
    >>> len(model.chunk_features(iris[:5]))
    5
    """

    @property
    def _chunks(self) -> FittedChunks:
        return self.predictor

    def chunks_table(self, all: bool = False) -> Table:
        """`chunkdata` as a table."""
        frame = self.chunkdata(all).reset_index().replace({"chunk": {"": INTERCEPT}})
        texts = {name: frame[name].tolist() for name in frame if name not in COLUMNS}
        return labelled_table("Chunks", COLUMNS, frame[list(COLUMNS)].to_numpy(float), texts)

    def chunk_features(self, data: Table, all: bool = False) -> Table:
        """The data with the chunks that have a weight, or all, as its features. The domain suits new data.

        Parameters
        ----------
        data : Table
        all : bool, default=False
            Whether to include the chunks that have no weight.

        Returns
        -------
        features : Table
        """
        chunks, domain = self._chunks, data.domain
        roles = [variable for variable in domain.attributes if variable.name in self.marks.roles]
        metas = [*domain.metas, *roles]
        variables = chunk_variables(
            [chunks.chunks[place].items for place in chunks.listed(all)],
            [self.domain[name] for name in chunks.schema.names],
            self.domain.class_var,
            [variable.name for variable in (*domain.class_vars, *metas)],
        )
        return data.transform(Domain(variables, domain.class_vars, metas))

    def covered_rows(self, data: Table, chunks: Iterable[int]) -> np.ndarray:
        """The rows in which each item of some chunk is at least half true.

        `chunks` are positions in `chunkdata(all=True)`.
        """
        wanted = [self._chunks.chunks[place].items for place in chunks]
        items = list({item for chunk in wanted for item in chunk})
        holds = dict(zip(items, item_values(items, self.features_of(data).numbers) >= 0.5, strict=True))
        covered = np.zeros(len(data), dtype=bool)
        for chunk in wanted:
            covered |= np.all([holds[item] for item in chunk], axis=0)
        return np.flatnonzero(covered)


@dataclass(eq=False, repr=False)
class ChunkLearner(ChunkParameters, EngineLearner):
    """A weighted sum of readable combinations of conditions, after Fujitsu's Wide Learning.

    Parameters
    ----------
    views : mapping or list, default=None
        As for `assign_views`. By default the views are the marks of the training table, if it has any.
    remembered : Remembered, default=None
        Views, group and time to use where the training table has no marks. The widget sets it.
    known_subjects : {"warn", "error", "allow"}, default="warn"
        As in `MultiViewStackingLearner`.

    The other parameters are those of `estimators.ChunkClassifier`.

    Examples
    --------
    >>> from Orange.data import Table
    >>> iris = Table("iris")
    >>> ChunkLearner(max_len=2, chunk_limit=10)(iris)(iris[:2]).tolist()
    [0, 0]
    """

    __returns__ = ChunkModel

    remembered: Remembered | None = field(default=None, kw_only=True)
    known_subjects: str = field(default="warn", kw_only=True)

    def __post_init__(self) -> None:
        EngineLearner.__init__(self)
        self.name = "Knowledge Chunks"

    @property
    def fitted_parameters(self) -> list[Learner.FittedParameter]:
        return [
            self.FittedParameter("max_len", "Max. columns per chunk", int, 1, 10),
            self.FittedParameter("chunk_limit", "Max. chunks per label", int, 1, None),
        ]

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if domain.has_continuous_class:
            return (
                f"Knowledge Chunks predicts classes, but the target '{domain.class_var}' is numeric. "
                "Choose a categorical target, or turn this one into classes with Discretize."
            )
        return super().incompatibility_reason(domain)

    def marks_for(self, data: Table) -> Marks:
        marks = super().marks_for(data)
        if self.views is None:
            return marks
        return replace(marks, views=named_views(data, self.views, reserved_columns(data, marks)))

    def fit_as_layer(self, table: Table, data: Dataset, views: dict[str, list[str]] | None = None) -> Any:
        """Fit inside an ensemble, with the `views` that it passes on, or inside a stack, with the stack's."""
        if self.opinions or not (views or self.views):
            return super().fit_as_layer(table, data, views_of(table))
        layer = copy(self)
        layer.views, layer.remembered = views or self.views, None
        return layer._fit(layer.prepare(table).within(data), no_progress)

    def fit_training(self, training: Training, progress: Progress) -> ChunkModel:
        data, domain = training.data, training.table.domain
        names = data.features.names
        categories = {name: domain[name].values for name in names if domain[name].is_discrete}
        schema = Schema.of(names, categories, training.marks.views, self.opinions)
        settings = ChunkSettings.of(self).for_rows(training.rows)
        return ChunkModel(fit_chunks(settings, schema, data, progress), training)
