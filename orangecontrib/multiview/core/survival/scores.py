"""Harrell's C, Uno's C and the integrated Brier score, as scikit-survival defines them."""

import numpy as np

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
    return _concordances(risks, y, weights[None], weights, folds)[0]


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
    return harrell_and_uno_c(risks, y, horizon, censoring or censoring_curve(y), folds)[1]


def harrell_and_uno_c(
    risks: np.ndarray, y: np.ndarray, horizon: float, censoring: Steps, folds: np.ndarray | None
) -> list[float]:
    """Return both in the time of one, since they count the same pairs."""
    weights, event = np.ones((2, len(y))), y["event"]
    durations = y["duration"][event]
    weights[1, event] = _inverse(censoring(durations)) ** 2 * (durations < horizon)
    return _concordances(risks, y, weights, weights[0], folds)


def _concordances(
    risks: np.ndarray, y: np.ndarray, as_earlier: np.ndarray, as_later: np.ndarray, folds: np.ndarray | None
) -> list[float]:
    """Return a C for each row of `as_earlier`.

    A pair's weight is the product of its rows' weights as the earlier and as the later one.
    """
    # In this order, an event is comparable with its fold's rows before the first that has its outcome.
    folds = np.zeros(len(y), np.intp) if folds is None else folds
    order = np.lexsort((y["event"], -y["duration"], folds))
    folds, risks, as_later = folds[order], risks[order], as_later[order]
    event, duration = y["event"][order], y["duration"][order]
    is_first = np.ones(len(y), bool)
    is_first[1:] = (duration[1:] != duration[:-1]) | (event[1:] != event[:-1]) | (folds[1:] != folds[:-1])
    events = np.flatnonzero(event)
    starts = np.searchsorted(folds, folds[events])
    ends = np.maximum.accumulate(np.arange(len(y)) * is_first)[events]
    before = _sums_before(as_later)
    as_earlier = as_earlier[:, order[events]]
    totals = as_earlier @ (before[ends] - before[starts])
    if not totals.any():
        return [np.nan] * len(totals)
    levels, ranks, counts = np.unique(risks, return_inverse=True, return_counts=True)
    lower = np.searchsorted(levels, levels - TIED_RISKS)[ranks[events]]
    not_higher = np.searchsorted(levels, levels + TIED_RISKS, side="right")[ranks[events]]
    # A tie counts as half, so an event whose risk ties with another's is counted with and without the ties.
    tied = np.flatnonzero((not_higher - lower > 1) | (counts[ranks[events]] > 1))
    edges = np.stack([starts, ends])
    below = _weight_below(
        ranks, as_later, np.hstack([edges, edges[:, tied]]), np.concatenate([lower, not_higher[tied]])
    )
    concordant = below[: len(events)]
    concordant[tied] = (concordant[tied] + below[len(events) :]) / 2
    return (as_earlier @ concordant / np.where(totals > 0, totals, np.nan)).tolist()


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
    event, shares = y["event"], _trapezoid_shares(times)
    is_later = y["duration"][:, None] > times
    losses = np.square((1 - survival) * is_later) @ (shares * _inverse(censoring(times)))
    after_event = np.square(survival[event] * ~is_later[event]) @ shares
    losses[event] += after_event * _inverse(censoring(y["duration"][event]))
    return losses


def _trapezoid_shares(times: np.ndarray) -> np.ndarray:
    """Return each time's weight in a mean over time, by the trapezoid rule."""
    steps = np.diff(times, prepend=times[0], append=times[-1])
    shares = steps[:-1] + steps[1:]
    return shares / shares.sum() if shares.any() else np.eye(len(times))[0]


def _inverse(probabilities: np.ndarray) -> np.ndarray:
    """At a time when nobody is followed any more, there is nothing to weigh."""
    return 1 / np.where(probabilities > 0, probabilities, np.inf)
