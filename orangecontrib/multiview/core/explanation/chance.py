"""Tests whether features push held-out rows towards their targets more than permuted targets allow."""

from collections.abc import Iterator

import numpy as np

from ..data.dataset import Dataset
from ..data.gaps import gaps_of
from ..data.matrices import dense
from ..splitters.rule import split_groups, split_time
from ..targets import Survival
from .importance import unit_of

PERMUTATIONS = 500


def p_values(patterns: np.ndarray, values: np.ndarray, data: Dataset, seed: int) -> np.ndarray:
    """Return how often, with permuted targets, the best of all features agrees as well as each one does.

    This is Westfall and Young's test. No feature gets a lower value than the stack as a whole.
    `values` are held-out contributions, and `patterns` are the same with one size in every fit.
    """
    if isinstance(data.target, Survival):
        errors = data.target.residuals(data.y)
    else:
        errors = (data.targets - data.prior) / unit_of(data.y, data.n_outputs)
    orders = np.array([np.arange(len(data)), *_permutations(data, np.random.default_rng(seed))])
    patterns, values = (each - each.mean(axis=0) for each in (patterns, values))
    explained, corrections = values.sum(axis=1), np.ones(values.shape[1])
    if (gaps := gaps_of(data.features.numbers)) is not None:
        known = ~dense(gaps)
        patterns, values = (_among_known(each, known) for each in (patterns, values))
        corrections = _corrections(errors, known)
    weighted = patterns * data.unit_weights[:, None, None].astype(np.float32)
    total = values.sum(axis=1, keepdims=True)
    whole = _standardised(_agreements(total * data.unit_weights[:, None, None], errors, orders))[:, 0]
    scores = [_standardised(_agreements(weighted, errors, orders), corrections)]
    if data.target.choose(classes=False, numbers=True, survival=False):
        # Features add up to a number, so each also shows in what the others leave unexplained.
        agreements = _agreements(weighted, errors - explained, orders)
        agreements[0] += np.einsum("rfo,rfo->f", weighted, values)
        scores.append(_standardised(agreements, np.minimum(corrections, 1)))
    # Both signs count, since a fit on permuted targets would have learnt either.
    best = np.max([np.abs(each[1:]).max(axis=1) for each in scores], axis=0)
    own = np.max([each[0] for each in scores], axis=0)
    return np.maximum(_share_reaching(best, own), _share_reaching(whole[1:], whole[:1]))


def _among_known(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Centre each feature among the rows that have it, and give the others zero, so that gaps say nothing."""
    means = np.einsum("rf,rfo->fo", (known / np.maximum(known.sum(axis=0), 1)).astype(np.float32), values)
    return (values - means) * known[:, :, None]


def _corrections(errors: np.ndarray, known: np.ndarray) -> np.ndarray:
    """For each feature, the spread of all rows' targets over that of the rows that have the feature.

    Permutations draw from all rows. Those with the feature may vary more, if most cases are among them.
    """
    shares = known / np.maximum(known.sum(axis=0), 1)
    variances = np.sum(shares.T @ errors**2 - (shares.T @ errors) ** 2, axis=1)
    overall = errors.var(axis=0).sum()
    return np.sqrt(overall / np.where(variances > 1e-9 * overall, variances, np.inf))


def _agreements(values: np.ndarray, errors: np.ndarray, orders: np.ndarray) -> np.ndarray:
    """For each order of the errors and each feature, the sum of contributions times errors."""
    agreements = np.zeros((len(orders), values.shape[1]))
    for output, own in enumerate(errors.T.astype(np.float32)):
        agreements += own[orders] @ np.ascontiguousarray(values[:, :, output])
    return agreements


def _standardised(agreements: np.ndarray, corrections: np.ndarray | float = 1) -> np.ndarray:
    """In standard deviations of the permuted orders, which follow the true one."""
    spreads = agreements[1:].std(axis=0)
    scores = (agreements - agreements[1:].mean(axis=0)) / np.where(spreads > 1e-6, spreads, np.inf)
    scores[0] *= corrections
    return scores


def _share_reaching(by_chance: np.ndarray, observed: np.ndarray) -> np.ndarray:
    lower = np.searchsorted(np.sort(by_chance), observed - 1e-4)  # equal sums differ by rounding
    return 1 - lower / (1 + len(by_chance))


def _permutations(data: Dataset, generator: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield, for each row, the row whose target it gets.

    A subject takes over another's series of targets, stretched to its own length and begun at a random
    place. So targets stay as alike within a subject, and between neighbours in time, as they were.
    """
    groups = split_groups(data)
    if split_time(data) is not None:
        groups = np.zeros(len(data))
    groups = np.arange(len(data)) if groups is None else np.unique(groups, return_inverse=True)[1]
    order = np.lexsort((np.arange(len(data)) if data.time is None else data.time, groups))
    lengths = np.bincount(groups)
    starts = np.cumsum(lengths) - lengths
    places = (np.argsort(order) - starts[groups] + 0.5) / lengths[groups]
    for _ in range(PERMUTATIONS):
        others, shifts = generator.permutation(len(lengths))[groups], generator.random(len(lengths))[groups]
        yield order[starts[others] + ((places + shifts) % 1 * lengths[others]).astype(int)]
