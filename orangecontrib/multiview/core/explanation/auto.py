"""Terms of Auto. Its pool is linear in its parts' scores, so their terms are weighted and added."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ..auto.discriminant import DiscriminantScorer
from ..auto.format_1 import Embedding
from ..auto.learner import AutoModel
from ..auto.problem import OnColumns
from ..data.arrays import ArrayFeatures
from ..data.dataset import Features
from ..data.matrices import dense
from .scorers import explain_scorer
from .terms import PointExplainer, Terms, by_source


class _Part(NamedTuple):
    """A scorer, which enters the pool once for each of its `maps`, as `scores @ slopes + offsets`."""

    terms: PointExplainer
    coordinates: np.ndarray | slice
    maps: list[tuple[np.ndarray, Any]]


class AutoTerms:
    """Gives terms that add up to the change in Auto's logits, or in its number."""

    def __init__(self, model: AutoModel, quantiles: Features | None) -> None:
        self.model, self.quantiles, outputs = model, quantiles, model.outputs
        pool: Any = model.pool
        self.weights = getattr(pool, "softmax", pool).weights
        # From the pool's outputs to the dataset's. A softmax ignores what all classes share.
        same = np.eye(len(outputs.columns))
        self.restoring = np.zeros((len(same), outputs.width))
        self.restoring[:, outputs.columns] = same * outputs.spread if len(same) == 1 else same - 1 / len(same)
        self.parts: list[list[_Part]] = []

    def __call__(self, features: Features) -> Terms:
        n_columns, (n_scores, n_outputs) = len(features.names), self.restoring.shape
        if not self.parts:
            for space, scorers in self.model.parts:
                origin = origin_of(space, self.quantiles, n_columns)
                self.parts.append([_part(scorer, origin, np.eye(n_scores)) for scorer in scorers])
        by_space = []
        references: list[np.ndarray] = []
        for (space, _), parts in zip(self.model.parts, self.parts, strict=True):
            points = space(features)
            total = np.zeros((*points.shape, n_outputs))
            for part in parts:
                values, reference = part.terms(points)
                mix = np.zeros((n_scores, n_scores))
                for slopes, offsets in part.maps:
                    mix += self.weights[len(references)] * slopes
                    references.append(reference @ slopes + offsets)
                weighted = values.reshape(-1, n_scores) @ (mix @ self.restoring)
                total[:, part.coordinates] += weighted.reshape(len(values), -1, n_outputs)
            by_space.append(by_source(total, _sources(space), n_columns))
        reference = self.model.outputs(self.model.pool(np.array(references)[:, None]))[0]
        return Terms(reduce(np.add, by_space), reference)


def _part(scorer: Any, origin: np.ndarray, same: np.ndarray) -> _Part:
    if isinstance(scorer, DiscriminantScorer):
        return _part(scorer.ridge, origin, same)._replace(maps=[(same, 0), (scorer.slopes, scorer.offsets)])
    if not isinstance(scorer, OnColumns):
        return _Part(explain_scorer(scorer, origin), slice(None), [(same, 0)])
    terms = explain_scorer(scorer.scorer, origin[scorer.columns] * scorer.gains)
    return _Part(
        lambda points: terms(dense(points[:, scorer.columns]) * scorer.gains), scorer.columns, [(same, 0)]
    )


def origin_of(space: Any, quantiles: Features | None, n_columns: int) -> np.ndarray:
    """Return about the mean of the training rows' points."""
    if isinstance(space, Embedding) or quantiles is None:  # it fills an empty row with the means
        cells = np.full((1, n_columns), np.nan)
    else:  # counts are scaled row by row, so no row may get all the high ones
        cells = np.random.default_rng(0).permuted(dense(quantiles.numbers), axis=0)
    return dense(space(ArrayFeatures(cells, [""] * n_columns))).mean(axis=0, dtype=float)


def _sources(space: Any) -> np.ndarray:
    if isinstance(space, Embedding):
        return np.concatenate([np.array(view)[completion.sources] for view, completion, _ in space.views])
    return space.sources
