"""Harrell's C, Uno's C and the integrated Brier score, as scikit-survival defines them."""

import numpy as np
from scipy.integrate import trapezoid

from .curves import Steps, censoring_curve
from .outcomes import or_ones

#: Risks that differ by no more than this are tied.
TIED_RISKS = 1e-8
#: Late in a study few rows are left, and their weights are huge. So scores that weigh rows by the chance of
#: censoring stop at this quantile of the durations.
LAST_QUANTILE = 0.9
SCORED_TIMES = 30


def harrell_c(
    risks: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None, folds: np.ndarray | None = None
) -> float:
    """Return the share of comparable pairs in which the row with the earlier event has the higher risk.

    A pair is comparable if one row has its event while the other is still at risk and has none. Tied risks
    count as half. The result is NaN without such a pair. With `folds`, only pairs within a fold count.
    """
    weights = or_ones(weights, y)
    return _concordance(risks, y, weights, weights, folds)


def uno_c(
    risks: np.ndarray,
    y: np.ndarray,
    horizon: float = np.inf,
    censoring: Steps | None = None,
    folds: np.ndarray | None = None,
) -> float:
    """Return the C of the events before `horizon`, with weights that undo the censoring (Uno et al., 2011).

    By default, the curve of `censoring` is estimated from `y`.
    """
    followed = (censoring or censoring_curve(y))(y["duration"])
    return _concordance(risks, y, _inverse(followed) ** 2 * (y["duration"] < horizon), np.ones(len(y)), folds)


def _concordance(
    risks: np.ndarray, y: np.ndarray, as_earlier: np.ndarray, as_later: np.ndarray, folds: np.ndarray | None
) -> float:
    """A pair's weight is the product of its rows' weights as the earlier and as the later one."""
    # In this order, an event is comparable with its fold's rows before the first that has its outcome.
    folds = np.zeros(len(y), np.intp) if folds is None else folds
    order = np.lexsort((y["event"], -y["duration"], folds))
    folds, risks, as_earlier, as_later = folds[order], risks[order], as_earlier[order], as_later[order]
    event, duration = y["event"][order], y["duration"][order]
    is_first = np.ones(len(y), bool)
    is_first[1:] = (duration[1:] != duration[:-1]) | (event[1:] != event[:-1]) | (folds[1:] != folds[:-1])
    events = np.flatnonzero(event)
    starts = np.searchsorted(folds, folds[events])
    ends = np.maximum.accumulate(np.arange(len(y)) * is_first)[events]
    before = _sums_before(as_later)
    total = as_earlier[events] @ (before[ends] - before[starts])
    if not total > 0:
        return np.nan
    levels, ranks = np.unique(risks, return_inverse=True)
    lower = np.searchsorted(levels, risks[events] - TIED_RISKS)
    not_higher = np.searchsorted(levels, risks[events] + TIED_RISKS, side="right")
    # A tie counts as half, which is the mean of counting it and of not counting it.
    tied = np.flatnonzero(not_higher - lower > (np.bincount(ranks)[ranks[events]] == 1))
    asked = np.concatenate([np.arange(len(events)), tied])
    shares = np.ones(len(asked))
    shares[tied] = shares[len(events) :] = 0.5
    edges, limits = np.stack([starts, ends])[:, asked], np.concatenate([lower, not_higher[tied]])
    return float((shares * as_earlier[events[asked]]) @ _weight_below(ranks, as_later, edges, limits) / total)


def _sums_before(values: np.ndarray, dtype: type = float) -> np.ndarray:
    """Return the running sums, starting with zero."""
    sums: np.ndarray = np.zeros(len(values) + 1, dtype)
    np.cumsum(values, out=sums[1:])
    return sums


def _weight_below(
    ranks: np.ndarray, weights: np.ndarray, edges: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """Return, for each limit, the weight of the rows between its two `edges` whose rank is below it.

    This is a wavelet matrix, which takes n log n steps. For each bit from the highest, the rows whose rank
    has a 0 there move to the front, and each pair of edges follows the rows that agree with its limit so far.
    """
    totals = np.zeros(len(limits))
    for bit in reversed(range(int(max(ranks.max(), limits.max())).bit_length())):
        is_high, limit_is_high = (ranks & 1 << bit) > 0, (limits & 1 << bit) > 0
        moved = is_high.argsort(kind="stable")
        ranks, weights = ranks[moved], weights[moved]
        n_low = _sums_before(~is_high, np.intp)
        among_low = n_low[edges]
        low_weight = _sums_before(weights[: n_low[-1]])[among_low]
        totals += limit_is_high * (low_weight[1] - low_weight[0])
        edges = np.where(limit_is_high, n_low[-1] + edges - among_low, among_low)
    return totals


def scored_times(y: np.ndarray) -> np.ndarray:
    """Return evenly spaced times, from the first duration to the horizon of the scores."""
    return np.linspace(y["duration"].min(), np.quantile(y["duration"], LAST_QUANTILE), SCORED_TIMES)


def integrated_brier_losses(
    survival: np.ndarray, y: np.ndarray, times: np.ndarray, censoring: Steps | None = None
) -> np.ndarray:
    """Return each row's squared error, averaged over time. Their mean is the integrated Brier score.

    `survival` has the shape (n_samples, n_times). A censored row drops out when it is censored, and the
    others then count for more (Graf et al., 1999). By default, `censoring` is estimated from `y`.
    """
    censoring = censoring or censoring_curve(y)
    as_event = y["event"] * _inverse(censoring(y["duration"]))
    errors = np.where(
        y["duration"][:, None] > times,
        (1 - survival) ** 2 * _inverse(censoring(times)),
        survival**2 * as_event[:, None],
    )
    span = times[-1] - times[0]
    return trapezoid(errors, times, axis=1) / span if span > 0 else errors[:, 0]


def _inverse(probabilities: np.ndarray) -> np.ndarray:
    """At a time when nobody is followed any more, there is nothing to weigh."""
    return 1 / np.where(probabilities > 0, probabilities, np.inf)
