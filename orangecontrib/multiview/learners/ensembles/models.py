"""Fitted ensembles as Orange models."""

from functools import cached_property
from typing import Any

import numpy as np
from Orange.base import Model, RandomForestModel
from Orange.data import Table

from ...core.data.dataset import Dataset
from ...core.ensembles.base import Curve, FittedEnsemble
from ...core.ensembles.trees import TreeColumns
from ...core.parallel import Progress, no_progress
from ..base import EngineModel
from ..data.training import Training
from .trees import as_model, completed_variables


class EnsembleModel(EngineModel):
    """A bag, a forest or a boosted ensemble."""

    predictor: FittedEnsemble

    def __init__(self, ensemble: FittedEnsemble, training: Training) -> None:
        super().__init__(ensemble, training)
        self._data: Dataset | None = training.data
        self._curve: Curve | None = None

    @property
    def members(self) -> list[Any]:
        """The fitted members, as their own library knows them."""
        return [predictor.model for predictor in self.predictor.predictors]

    def curve(self, progress_callback: Progress = no_progress) -> Curve:
        """The error by member. It can cost more than the fit, so it waits until it is asked for or saved."""
        if self._curve is None:
            if self._data is None:
                raise ValueError("An ensemble inside another model keeps no rows to measure its error on.")
            self._curve, self._data = self.predictor.curve(self._data, progress_callback), None
        return self._curve

    @property
    def errors(self) -> np.ndarray:
        """The error rate or mean squared error of the first member, the first two, and so on."""
        return self.curve().errors

    @property
    def oob_score(self) -> float | None:
        """The out-of-bag accuracy, or R2. It is None for boosting, and for time-ordered data."""
        return self.curve().score

    def forget_training(self) -> None:
        super().forget_training()
        self._data = None

    def __getstate__(self) -> dict[str, Any]:
        if self._data is not None:
            self.curve()
        return super().__getstate__()


class TreesModel(EnsembleModel):
    """An ensemble of scikit-learn's trees."""

    @property
    def node_counts(self) -> list[int]:
        """The size of each tree."""
        return [tree.tree_.node_count for tree in self.members]

    @cached_property
    def trees(self) -> list[Model]:
        """Each tree as an Orange model."""
        columns = self.predictor.member.completion
        assert isinstance(columns, TreeColumns)
        variables = completed_variables(
            columns, [self.domain.attributes[position] for position in self._used]
        )
        trees = [as_model(tree, variables, self.domain) for tree in self.members]
        for number, tree in enumerate(trees, start=1):
            tree.name, tree.instances = f"{self.name}, tree {number}", self.original_data
        return trees

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "trees"}


class ForestModel(TreesModel, RandomForestModel):
    """A forest for Pythagorean Forest. That widget needs the training rows, so it is saved as TreesModel."""

    saved_as = TreesModel

    @property
    def instances(self) -> Table:
        """The training table."""
        return self.original_data
