"""Weighs Auto's parts by their held-out scores, and spends more time only on those that get weight."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np

from ..stacking.combiners.linear import fit_least_squares
from ..stacking.combiners.pool import Softmax, fit_softmax
from .discriminant import with_discriminant
from .label_noise import allow_for_wrong_labels
from .problem import Fits, Fitted, Problem

#: A part with a smaller share of the pool is dropped.
LEAST_SHARE = 0.03
#: A part with a smaller share gets no more rows on long data, or no more trees on short data.
LEAST_SHARE_FOR_ROWS, LEAST_SHARE_FOR_TREES = 0.1, 0.4
#: The parts get no more rows once the last increase lowered the loss by less than this share. The model
#: on all views carries most of a stack's weight, so it goes on for smaller gains.
LEAST_GAIN, LEAST_GAIN_ON_ALL_VIEWS = 0.03, 0.005
#: Linear models are not enough where the whole pool lowers their loss by this share.
LEAST_GAIN_OVER_LINEAR = 0.07


class Part(NamedTuple):
    """One of Auto's models, with the space that it works in."""

    space: Any
    fits: Fits
    kind: Literal["linear", "kernel", "trees"]
    #: A reserve is tried only where the other parts show that linear models are not enough.
    is_reserve: bool = False


class Entry(NamedTuple):
    """A part's latest fit, and its held-out scores for the judged rows."""

    part: Part
    fitted: Fitted
    scores: np.ndarray
    share: float = 0.0


Pool = Callable[[np.ndarray], np.ndarray]


def pool_parts(parts: Sequence[Part], problem: Problem, on_all_views: bool) -> tuple[list[Entry], Pool]:
    """Return the fits that are worth keeping, and their pool."""
    is_long, data = len(problem.sizes) > 1, problem.judged[1]
    entries = [entry for part in parts if not part.is_reserve and (entry := _next_entry(part, problem))]
    linear = [entry for entry in entries if entry.part.kind == "linear"]
    entries, pool, loss = _weigh(entries, problem)
    reserves = [part for part in parts if part.is_reserve]
    if reserves and loss < (1 - LEAST_GAIN_OVER_LINEAR) * _weigh(linear, problem)[2]:
        added = [entry for part in reserves if (entry := _next_entry(part, problem))]
        entries, pool, loss = _weigh(added + entries, problem)

    # What is no better than guessing on short data stays so. On long data, more rows may yet show a signal.
    former_loss = np.inf if is_long else data.unit_weights @ data.losses(np.tile(data.prior, (len(data), 1)))
    least_share = LEAST_SHARE_FOR_ROWS if is_long else LEAST_SHARE_FOR_TREES
    least_gain = LEAST_GAIN_ON_ALL_VIEWS if is_long and on_all_views else LEAST_GAIN
    while loss < (1 - least_gain) * former_loss:
        better = [entry.share >= least_share and _next_entry(entry.part, problem) for entry in entries]
        if not any(better):
            break
        former_loss = loss
        entries, pool, loss = _weigh([new or old for new, old in zip(better, entries, strict=True)], problem)
    if isinstance(pool, Softmax):
        return entries, allow_for_wrong_labels(pool, scores_of(entries), data)
    return entries, pool


def scores_of(entries: Sequence[Entry]) -> np.ndarray:
    """Return the held-out scores for the judged rows, as the pool takes them."""
    return np.concatenate([entry.scores for entry in entries])


def _next_entry(part: Part, problem: Problem) -> Entry | None:
    if (fitted := next(part.fits, None)) is None:
        return None
    scores = fitted.held_out(problem.judged[0])
    if part.kind != "trees":
        fitted, scores = with_discriminant(fitted, scores, problem)
    return Entry(part, fitted, scores)


def _weigh(entries: list[Entry], problem: Problem) -> tuple[list[Entry], Pool, float]:
    """The entries that get weight, their pool, and its loss."""
    data = problem.judged[1]
    fit: Any = data.target.choose(classes=fit_softmax, numbers=fit_least_squares)
    scores = scores_of(entries)
    pool = fit(scores, data)
    spreads = pool.spreads if isinstance(pool, Softmax) else scores[:, :, 0].std(axis=1)
    owners = np.repeat(np.arange(len(entries)), [len(entry.scores) for entry in entries])
    influence = np.bincount(owners, pool.weights * spreads)
    influence = influence / (influence.sum() or 1)
    entries = [entry._replace(share=share) for entry, share in zip(entries, influence, strict=True)]
    kept = influence > LEAST_SHARE
    kept[influence.argmax()] = True
    if not kept.all():
        scores = scores[kept[owners]]
        pool = (
            fit(scores, data) if influence[~kept].any() else replace(pool, **_of_blocks(pool, kept[owners]))
        )
    loss = float(data.unit_weights @ data.losses(pool(scores)))
    return [entry for entry, is_kept in zip(entries, kept, strict=True) if is_kept], pool, loss


def _of_blocks(pool: Any, kept: np.ndarray) -> dict[str, np.ndarray]:
    return {name: getattr(pool, name)[kept] for name in ("weights", "spreads") if hasattr(pool, name)}
