"""The weights' problems, solved by a general constrained solver with numerical gradients."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.targets import Classes, Numbers


def simulated(n_rows, n_members, n_classes, seed=0):
    """Members' held-out probabilities, each member good at some classes, and their dataset."""
    generator = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    skill = generator.uniform(0, 6, (n_members, 1, n_classes))
    scores = skill * np.eye(n_classes)[y] + generator.normal(0, 2, (n_members, n_rows, n_classes))
    return softmax(scores, axis=2), Dataset(
        ArrayFeatures(np.zeros((n_rows, 0)), []), y, Classes(np.arange(n_classes))
    )


def mixture(weights, held_out):
    """With weights by member, or by member and class."""
    by_class = np.broadcast_to(weights.reshape(len(held_out), -1), held_out.shape[::2])
    return np.einsum("mrc,mc->rc", held_out, by_class)


def loss(weights, held_out, data):
    mixed = mixture(weights, held_out)
    if isinstance(data.target, Numbers):
        return np.average((mixed[:, 0] - data.y) ** 2, weights=data.weights)
    return -np.average(
        np.log(mixed[np.arange(len(data)), data.y] / mixed.sum(axis=1) + 1e-300), weights=data.weights
    )


def solved_numerically(held_out, data, by_class, tolerance=1e-6, objective=loss, start=None):
    n_members = len(held_out)
    if start is None:
        start = np.full(n_members * (held_out.shape[2] if by_class else 1), 1 / n_members)
    sums_to_one = {"type": "eq", "fun": lambda weights: weights.reshape(n_members, -1).sum(axis=0) - 1}
    return minimize(
        objective,
        start,
        (held_out, data),
        "SLSQP",
        bounds=[(0, 1)] * len(start),
        constraints=sums_to_one,
        tol=tolerance,
    ).fun
