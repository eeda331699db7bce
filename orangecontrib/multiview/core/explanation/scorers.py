"""Terms of Auto's parts, in the coordinates of their points. `origin` is the point of a typical row."""

from functools import singledispatch
from typing import Any

import numpy as np
from scipy.special import softmax

from ..auto import format_1
from ..auto.boosted import BoostingScorer
from ..auto.kernel import EUCLIDEAN_DECAY, KernelScorer
from ..auto.linear import LinearScorer
from ..auto.trees import ForestScorer, _for_trees
from ..data.matrices import Matrix, chunks, dense
from .terms import PointExplainer, Terms, rescaled
from .trees import TreePaths


@singledispatch
def explain_scorer(scorer: Any, origin: np.ndarray) -> PointExplainer:
    """Return a function from points to terms that add up to the change in the scorer's scores."""
    raise TypeError(f"There is no rule for the terms of {type(scorer).__name__}.")


@explain_scorer.register
def _linear(scorer: LinearScorer, origin: np.ndarray) -> PointExplainer:
    reference = origin @ scorer.coefficients + scorer.intercepts
    return lambda points: Terms((dense(points) - origin)[:, :, None] * scorer.coefficients, reference)


@explain_scorer.register
def _kernel(scorer: KernelScorer, origin: np.ndarray) -> PointExplainer:
    """A distance is a sum over the coordinates, which share a similarity's change as they share its own.

    That is the gradient of each similarity, averaged over the distances between the origin's and the row's.
    """
    landmarks, decay = scorer.kernel.landmarks, scorer.kernel.city_block_decay
    start = scorer.kernel(origin[None])
    reference = start[0] @ scorer.coefficients + scorer.intercepts

    def slopes_and_distances(points: Matrix) -> tuple[np.ndarray, np.ndarray]:
        """How the similarities change with the distances, and the sums of both ends' distances."""
        logs, first = (np.log(np.maximum(each, 1e-300)) for each in (scorer.kernel(points), start))
        gaps = np.maximum(np.abs(logs - first), 1e-12)
        rate = decay or EUCLIDEAN_DECAY
        return rate * np.exp(np.maximum(logs, first)) * np.expm1(-gaps) / gaps, -(logs + first) / rate

    def euclidean(points: Matrix) -> Terms:
        slopes, distances = slopes_and_distances(points)
        slopes /= distances  # now those for the squared distances
        moves = dense(points) - origin
        values = np.empty((*moves.shape, len(reference)))
        for output, coefficients in enumerate(scorer.coefficients.T):
            pulls = slopes * coefficients
            towards = pulls @ landmarks
            values[:, :, output] = moves * ((moves + 2 * origin) * pulls.sum(axis=1)[:, None] - 2 * towards)
        return Terms(values, reference)

    def city_block(points: Matrix) -> Terms:
        slopes, _ = slopes_and_distances(points)
        values, before = np.empty((*points.shape, len(reference))), np.abs(origin - landmarks)
        for rows in chunks(len(values), landmarks.size):
            changes = np.abs(dense(points[rows])[:, None] - landmarks) - before
            values[rows] = changes.transpose(0, 2, 1) @ (slopes[rows, :, None] * scorer.coefficients)
        return Terms(values, reference)

    return euclidean if decay is None else city_block


@explain_scorer.register
def _forest(scorer: ForestScorer, _origin: np.ndarray) -> PointExplainer:
    paths, n_trees = TreePaths(scorer.trees), len(scorer.trees.trees)
    reference = scorer.scores(paths.reference / n_trees)[0]

    def terms(points: Matrix) -> Terms:
        values = paths(_for_trees(points)).values
        scores = scorer.scores((values.sum(axis=1) + paths.reference) / n_trees)[0]
        return Terms(rescaled(values, scores - reference), reference)

    return terms


@explain_scorer.register
def _boosting(scorer: BoostingScorer, _origin: np.ndarray) -> PointExplainer:
    paths = TreePaths(scorer.trees)
    return lambda points: Terms(paths(points).values, paths.reference + scorer.baseline)


@explain_scorer.register
def _boosted_in_format_1(scorer: format_1.BoostedScorer, _origin: np.ndarray) -> PointExplainer:
    all_paths = [TreePaths(model.trees) for model in scorer.models]

    def scores(raw: np.ndarray) -> np.ndarray:
        return np.log(softmax(raw, axis=-1) + format_1.FLOOR) if scorer.classification else raw

    def of_model(model: format_1.BoostedTrees, paths: TreePaths, points: np.ndarray) -> Terms:
        ranks = [np.searchsorted(*pair) for pair in zip(model.thresholds, points.T, strict=True)]
        values, start = paths(np.column_stack(ranks).astype(np.float32))
        start = start + model.baseline
        if scorer.classification and len(start) == 1:  # two classes have one logit
            values, start = values * [-0.5, 0.5], start * [-0.5, 0.5]
        return Terms(rescaled(values, scores(values.sum(axis=1) + start) - scores(start)), scores(start))

    def terms(points: Matrix) -> Terms:
        each = [of_model(*pair, points) for pair in zip(scorer.models, all_paths, strict=True)]
        return Terms(*(np.mean(part, axis=0) for part in zip(*each, strict=True)))

    return terms
