"""Splits the change from a reference to a result into a term for each column."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.sparse as sp

from ..data.dataset import Features

#: A smaller change is rounding, and has no direction.
LEAST_CHANGE = 1e-7


class Terms(NamedTuple):
    """Each column's part in the way from a reference row's result to each row's."""

    values: np.ndarray  # shape (n_samples, n_columns, n_outputs)
    reference: np.ndarray  # shape (n_outputs,) or (n_samples, n_outputs)


class Explainer(NamedTuple):
    """Gives a predictor's terms. They add up to the change in its scores, and its reference is a prediction.

    The scores may be on any scale that the prediction follows smoothly; `rescaled` leads to another.
    """

    terms: Callable[[Features], Terms]
    is_estimate: bool = False


#: From one of Auto's points to the terms of its coordinates. Here the reference is a score.
PointExplainer: TypeAlias = Callable[[np.ndarray], Terms]


def rescaled(values: np.ndarray, change: np.ndarray) -> np.ndarray:
    """Carry terms through a function, so that they add up to the `change` in its result. Works in place.

    All terms are multiplied by the function's slope between the reference and the row, as in DeepLIFT's
    rescale rule. With several outputs a remainder can be left, which each term shares as far as it
    points the way of their sum. A linear function leaves none.

    Examples
    --------
    >>> rescaled(np.array([[[3.0], [-1.0]]]), np.array([[1.0]])).ravel().tolist()
    [1.5, -0.5]
    """
    total = values.sum(axis=1)
    squares = np.einsum("ro,ro->r", total, total)[:, None]
    moved = squares > (LEAST_CHANGE * np.abs(values).max(axis=(1, 2), initial=0)[:, None]) ** 2
    along = total * moved / np.where(moved, squares, 1)
    slopes = np.einsum("ro,ro->r", change, along)[:, None]
    remainder = (change - slopes * total) * moved
    if np.abs(remainder).max(initial=0) <= 1e-12 * np.abs(change).max(initial=0):
        values *= slopes[:, None]
        return values
    return values @ (slopes[:, None] * np.eye(total.shape[1]) + along[:, :, None] * remainder[:, None])


def by_source(values: np.ndarray, sources: np.ndarray, n_columns: int) -> np.ndarray:
    """Add up the terms of the coordinates that came from one column, such as a category's indicators."""
    n_rows, width, n_outputs = values.shape
    if width == n_columns and (sources == np.arange(width)).all():
        return values
    adding = sp.csr_matrix((np.ones(width), (sources, np.arange(width))), (n_columns, width))
    summed = adding @ values.transpose(1, 0, 2).reshape(width, n_rows * n_outputs)
    return np.ascontiguousarray(summed.reshape(n_columns, n_rows, n_outputs).transpose(1, 0, 2))
