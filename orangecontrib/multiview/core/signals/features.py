"""A sensor's features, for many windows at once."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np
from scipy.fft import rfft

from .names import AXES

QUANTILES = {"minimum": 0, "lower quartile": 0.25, "median": 0.5, "upper quartile": 0.75, "maximum": 1}
QUARTERS = ("first", "second", "third", "last")
_OF_VALUES = ("mean", "standard deviation", *QUANTILES, "skewness", "kurtosis")
_OF_COURSE = ("mean absolute change", "slope", *(f"mean of {quarter} quarter" for quarter in QUARTERS))
_OF_SPECTRUM = ("dominant frequency", "spectral centroid", "spectral entropy")
_TURNS = ((0, 1), (1, 2), (2, 3), (0, 3))
_OF_VECTOR = (
    "length of mean",
    "total standard deviation",
    *(f"angle from {QUARTERS[one]} to {QUARTERS[other]} quarter" for one, other in _TURNS),
)
FEWEST_BANDS, HIGHEST_EDGE = 5, 32
#: With more channels, only neighbours are correlated.
MOST_CHANNELS_PAIRED = 8


def band_edges(size: float) -> np.ndarray:
    """Return the upper edges of the frequency bands in hertz: octaves, and then all that is left."""
    lowest = int(np.ceil(np.log2(1 / size)))
    return 2.0 ** np.arange(lowest, max(lowest + FEWEST_BANDS, int(np.log2(HIGHEST_EDGE))))


@lru_cache(maxsize=256)
def feature_names(axes: tuple[str, ...], size: float) -> tuple[str, ...]:
    """Return the names of the columns of `features`. They depend on neither the rate nor the values."""
    edges = [f"{edge:.3g}" for edge in (0, *band_edges(size))]
    bands = [
        *(f"amplitude {low}-{high} Hz" for low, high in pairwise(edges)),
        f"amplitude over {edges[-1]} Hz",
    ]
    # The magnitude of two axes is not that of three, so a model must not take one for the other.
    plane = "" if "".join(axes) == "xyz" else "".join(axes) + " "
    channels = [*axes, f"{plane}magnitude"] if _is_vector(axes) else axes
    each = (*_OF_VALUES, *_OF_COURSE, *_OF_SPECTRUM, *bands)
    return (
        *(f"{channel} {name}".strip() for channel in channels for name in each),
        *(f"{axes[one]}-{axes[other]} correlation" for one, other in _pairs(len(axes))),
        *(plane + name for name in _OF_VECTOR if _is_vector(axes)),
    )


def features(values: np.ndarray, axes: Sequence[str], rate: float, size: float) -> np.ndarray:
    """Return the features of evenly sampled windows.

    Parameters
    ----------
    values
        Shape (n_channels, n_windows, n_samples).
    axes
        The channels' names.

    Returns
    -------
    Shape (n_windows, n_features). What is undefined for a constant signal, such as its skewness, is 0.
    """
    if _is_vector(axes):
        values = np.concatenate([values, np.sqrt(np.einsum("cws,cws->ws", values, values))[None]])
    length = values.shape[2]
    ordered = np.sort(values, axis=2)
    quantile_weights, course_weights = _weights(length)
    varies = ordered[..., -1] > ordered[..., 0]
    mean = np.where(varies, values.mean(axis=2), ordered[..., 0])  # or rounding would look like a signal
    centred = values - mean[..., None]
    squares = centred * centred
    variance = squares.mean(axis=2)
    deviation = np.sqrt(variance)
    divisor = np.where(variance > 0, variance, 1) * length
    course = centred @ course_weights
    quarters = course[..., 1:] + mean[..., None]
    columns = [
        mean[..., None],
        deviation[..., None],
        ordered @ quantile_weights,
        (_dot(squares, centred) / (divisor * np.where(variance > 0, deviation, 1)))[..., None],
        (_dot(squares, squares) * length / divisor**2 - 3 * varies)[..., None],
        (np.abs(np.diff(values, axis=2)).sum(axis=2) * rate / max(length - 1, 1))[..., None],
        course[..., :1] * rate,
        quarters,
        *_spectrum(centred, rate, size),
    ]
    each = np.concatenate(columns, axis=2).swapaxes(0, 1).reshape(values.shape[1], -1)
    spread = np.sqrt(divisor)
    related = [_dot(centred[i], centred[j]) / (spread[i] * spread[j]) for i, j in _pairs(len(axes))]
    if _is_vector(axes):  # these do not depend on how the sensor is worn
        related += [
            np.linalg.norm(mean[:-1], axis=0),
            np.sqrt(variance[:-1].sum(axis=0)),
            _turns(quarters[:-1]),
        ]
    return np.column_stack([each, *related])


def _turns(quarters: np.ndarray) -> np.ndarray:
    """The angles in degrees between the quarters' mean vectors, which have shape (n_axes, n_windows, 4)."""
    lengths = np.linalg.norm(quarters, axis=0)
    directions = quarters / np.where(lengths > 0, lengths, 1)
    one, other = (directions[..., list(side)] for side in zip(*_TURNS, strict=True))
    # Unlike the arccosine, this is exact for small angles.
    return np.degrees(
        2 * np.arctan2(np.linalg.norm(one - other, axis=0), np.linalg.norm(one + other, axis=0))
    )


def _spectrum(centred: np.ndarray, rate: float, size: float) -> list[np.ndarray]:
    """A band's amplitude is the standard deviation of the part of the signal that lies in it."""
    length = centred.shape[2]
    transform = rfft(centred, axis=2)
    power = (transform.real**2 + transform.imag**2) * (2 / length**2)
    power[..., 0] = 0
    if length % 2 == 0:
        power[..., -1] /= 2  # the highest frequency has no mirror image
    frequencies = np.arange(power.shape[2]) * rate / length
    total = power.sum(axis=2, keepdims=True)
    shares = power / np.where(total > 0, total, 1)
    entropy = -_dot(shares, np.log2(shares + 1e-300))
    return [
        frequencies[power.argmax(axis=2)][..., None],
        (shares @ frequencies)[..., None],
        entropy[..., None],
        np.sqrt(power @ _bands(power.shape[2], size)),
    ]


@lru_cache(maxsize=64)
def _bands(n_frequencies: int, size: float) -> np.ndarray:
    """By cycles per window, so that a slightly different rate moves no frequency into another band."""
    edges = band_edges(size)
    return np.eye(len(edges) + 1)[np.searchsorted(edges * (1 + 1e-9), np.arange(n_frequencies) / size)]


@lru_cache(maxsize=64)
def _weights(length: int) -> tuple[np.ndarray, np.ndarray]:
    """Weights that give the quantiles of sorted samples; and the slope and the quarters' means of samples."""
    samples = np.arange(length)[:, None]
    quantiles = np.maximum(0, 1 - np.abs(samples - np.array([*QUANTILES.values()]) * (length - 1)))
    offsets = samples - (length - 1) / 2
    edges = np.arange(len(QUARTERS) + 1) * length / len(QUARTERS)
    shares = np.maximum(0, np.minimum(samples + 1, edges[1:]) - np.maximum(samples, edges[:-1]))
    return quantiles, np.hstack([offsets / (np.sum(offsets**2) or 1), shares / shares.sum(axis=0)])


def _dot(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.einsum("...s,...s->...", one, other)


def _is_vector(axes: Sequence[str]) -> bool:
    return len(axes) > 1 and set(axes) <= AXES


def _pairs(count: int) -> list[tuple[int, int]]:
    return list(combinations(range(count), 2) if count <= MOST_CHANNELS_PAIRED else pairwise(range(count)))
