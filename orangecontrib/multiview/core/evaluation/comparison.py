"""Each view alone, their concatenation, their average and the stack, on the same folds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..data.dataset import Dataset
from ..exceptions import numbered
from ..parallel import Job, Progress, part_of, run_jobs
from ..splitters import Fold
from ..stacking.combiners.base import Combiner
from ..stacking.combiners.linear import Average
from ..stacking.missing_views import Combinations
from ..stacking.out_of_fold import lone_or_pooled
from ..stacking.stack import Stack
from .contributions import Contributions, SubsetPools
from .intervals import Blocks
from .nested_cv import CONCATENATED, NestedFits, OuterFold, fit_nested

AVERAGE, STACK = "Average", "Stack"
#: A gain below this share of the rival's loss is negligible, however consistent it is.
LEAST_GAIN = 0.005

Estimate = tuple[float, float]  # a mean, and half its 95% interval


@dataclass(frozen=True)
class Comparison:
    """Losses are log loss, or squared error."""

    predictions: dict[str, np.ndarray]  # by model: for the folds' test rows, laid end to end
    blocks: Blocks
    unique: dict[str, Estimate]  # by view
    shapley: dict[str, Estimate]
    all_views: Estimate | None  # what the members on all views add, if there are any
    best_subsets: list[tuple[list[str], float, Estimate]]  # by size: the usual choice, how usual, the loss
    best_view: str
    gains: tuple[Estimate, Estimate]  # the stack's, over the best view and over concatenation
    verdict: str


def compare(stack: Stack, data: Dataset, outer: Sequence[Fold], seed: int, progress: Progress) -> Comparison:
    """All fitting, the combiners' included, happens inside a fold's training rows."""
    fits = fit_nested(stack, data, outer, seed, part_of(progress, 0, 0.8))
    layout = NestedFits([], fits.n_stacked, fits.concatenated, fits.views)
    worker_payload = (stack.combiner, fits.folds[0].test.features.take(np.arange(0)))
    jobs = [
        Job(partial(_second_level, layout, stack.combiner, seed, number), fold, worker_payload)
        for number, fold in enumerate(fits.folds)
    ]
    by_model, calibrated, parts = zip(*run_jobs(jobs, stack.n_jobs, part_of(progress, 0.8, 1)), strict=True)

    views, blocks = list(fits.views), Blocks.of(data, outer, seed)
    names = [*numbered([CONCATENATED, AVERAGE, STACK, *views])[3:], CONCATENATED, AVERAGE, STACK]
    predictions = np.concatenate(by_model, axis=1)
    tested = data.select(()).take(np.concatenate([fold.test for fold in outer]))

    def estimates(arrays: Sequence[np.ndarray]) -> list[Estimate]:
        return [blocks.mean_and_margin(row) for row in np.atleast_2d(np.hstack(arrays))]

    # A rival counts as it is or calibrated, whichever is better: calibration is no gain of stacking.
    rivals = [
        min(tested.losses(raw), pooled, key=np.mean)
        for raw, pooled in zip(predictions, np.hstack(calibrated), strict=False)
    ]
    best = min(range(len(views)), key=lambda view: rivals[view].mean())
    over_view, over_concatenation = (
        rival - tested.losses(predictions[-1]) for rival in (rivals[best], rivals[-1])
    )
    gains = blocks.mean_and_margin(over_view), blocks.mean_and_margin(over_concatenation)
    chosen = [
        Counter(subsets).most_common(1)[0]
        for subsets in zip(*(part.best_subsets for part in parts), strict=True)
    ]
    return Comparison(
        dict(zip(names, predictions, strict=True)),
        blocks,
        dict(zip(views, estimates([part.unique for part in parts]), strict=True)),
        dict(zip(views, estimates([part.shapley for part in parts]), strict=True)),
        estimates([part.all_views for part in parts])[0] if stack.members[-1].spans else None,
        [
            ([views[view] for view in sorted(subset)], count / len(parts), loss)
            for (subset, count), loss in zip(
                chosen, estimates([part.subset_losses for part in parts]), strict=True
            )
        ],
        views[best],
        gains,
        _verdict(views[best], gains, (rivals[best].mean(), rivals[-1].mean()), data.target.loss_name),
    )


def _second_level(
    layout: NestedFits, combiner: Combiner, seed: int, number: int, fold: OuterFold
) -> tuple[np.ndarray, np.ndarray, Contributions]:
    """Each model's predictions; each rival's losses once the pool has calibrated it; the contributions."""

    def combined(positions: list[int], how: Combiner) -> np.ndarray:
        return (
            Combinations(how, fold.held_out, seed)
            .among(positions)
            .predict(fold.predictions, fold.test.features)
        )

    views = list(layout.views.values())
    rivals = [*views, layout.concatenated]
    models = [combined(positions, lone_or_pooled(positions)) for positions in rivals]
    models.append(combined([position for view in views for position in view], Average()))
    models.append(combined(list(range(layout.n_stacked)), combiner))
    pools = SubsetPools(fold, views, seed)
    contributions = pools.contributions(layout.n_stacked, np.random.default_rng([seed, number]))
    return (
        np.stack(models),
        np.stack([pools.loss_of_members(positions) for positions in rivals]),
        contributions,
    )


def _verdict(view: str, gains: Sequence[Estimate], rival_losses: Sequence[float], loss: str) -> str:
    def judged(gain: Estimate, rival_loss: float) -> str:
        mean, margin = gain
        if not abs(mean) > max(margin, LEAST_GAIN * rival_loss):  # also when there is no interval
            return "shows no clear gain over"
        return "beats" if mean > 0 else "is worse than"

    over_view, over_all = map(judged, gains, rival_losses)
    return f"In {loss}, the stack {over_view} the best single view ({view}) and {over_all} concatenation."
