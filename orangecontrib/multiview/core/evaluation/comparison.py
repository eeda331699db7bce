"""Each view alone, their concatenation, their average and the stack, on the same folds."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..exceptions import numbered, quoted
from ..stacking.out_of_fold import lone_or_pooled
from .absence import from_absence, is_telling
from .contributions import Subset, shapley_value
from .design import Design
from .intervals import Estimates, Replicates, Scoring
from .nested_cv import CONCATENATED
from .second_level import FittedModels, PoolScores

AVERAGE, STACK = "Average", "Stack"


class BestSubset(NamedTuple):
    """The best views of one number."""

    views: list[str]  # the usual choice
    share: float  # of the folds that made it
    scores: Estimates
    gain: Estimates  # over the pool of all views, so mostly negative


class Rival(NamedTuple):
    """A model that the stack is compared with."""

    views: list[str]
    scores: dict[str, float]
    gain: Estimates  # the stack's


@dataclass(frozen=True)
class Comparison:
    """Everything is given in each of the target's scores, and a gain is positive."""

    scoring: Scoring
    predictions: dict[str, np.ndarray]  # by model, for the tested rows
    from_values: np.ndarray  # the stack's predictions, without what the absence of views says
    scores: dict[str, Estimates]  # by model
    chance: dict[str, float]
    unique: dict[str, Estimates]  # by view
    shapley: dict[str, Estimates]
    all_views: Estimates | None  # what the members on all views add, if there are any
    best_subsets: list[BestSubset]  # by size
    best_view: Rival
    concatenation: Rival
    baseline: Rival | None
    absence: dict[str, Estimates]  # for each view that some rows lack, the scores of that fact alone
    telling: list[str]  # the views whose absence predicts the target


def compare(
    fitted: FittedModels, design: Design, baseline: Sequence[str], may_cancel: Callable[[], object]
) -> Comparison:
    """Score every model, with the target of `design`. No learner is fitted here."""
    fits, choices = fitted.first_level, fitted.choices
    views, scoring = list(fits.views), Scoring(design, fitted.seed)
    having = fitted.having
    by_absence = {i: from_absence(design, mask) for i, mask in enumerate(having) if not mask.all()}
    telling = [view for view, predictions in by_absence.items() if is_telling(design, predictions)]
    models = PoolScores(fitted, scoring, telling, may_cancel)
    every = frozenset(range(len(views)))

    names = [*numbered([CONCATENATED, AVERAGE, STACK, *views])[3:], CONCATENATED, AVERAGE, STACK]
    predictions = [design.joined(by_fold) for by_fold in zip(*fitted.predictions, strict=True)]
    from_values = (
        models.from_values(fitted.combiner, range(fits.n_stacked), every) if telling else predictions[-1]
    )
    for view in telling:
        positions = fits.views[views[view]]
        predictions[view] = models.from_values(lone_or_pooled(positions), positions, frozenset([view]))
    scored = [*map(scoring, predictions)]
    cases = scoring.cases(predictions[-1])
    gains = partial(scoring.gains, reference=scored[-1], cases=cases)

    def rival(subset: Collection[int], ways: list[Replicates], own: Replicates = scored[-1]) -> Rival:
        # It counts as it is or calibrated, whichever scores better: calibration is no gain of stacking.
        best = np.where(scoring.signs * (ways[-1][0] - ways[0][0]) > 0, ways[-1], ways[0])
        values = {score.name: float(value) for score, value in zip(scoring.scores, best[0], strict=True)}
        return Rival([views[view] for view in sorted(subset)], values, gains(own - best))

    def ways_of(subset: Subset) -> list[Replicates]:
        return [models.of_views(subset), *([scored[min(subset)]] if len(subset) == 1 else [])]

    def best_subset(subsets: tuple[Subset, ...]) -> BestSubset:
        (usual, count), own = Counter(subsets).most_common(1)[0], models.of_subsets(subsets)
        names, share = [views[view] for view in sorted(usual)], count / len(subsets)
        return BestSubset(names, share, scoring.estimates(own, cases), gains(own - whole))

    whole, base = models.of_views(every), frozenset(map(views.index, baseline))
    best = min((frozenset([view]) for view in every), key=lambda one: min(map(scoring.badness, ways_of(one))))
    # The prior always names one class. What another way of guessing gains over that is no view's merit.
    chance = scoring.chance()
    unearned = (np.array(list(chance.values())) - models.of_views(frozenset())[0]) / len(views)
    spanning = fits.folds[0].held_out.members[fits.n_stacked - 1].spans
    return Comparison(
        scoring,
        dict(zip(names, predictions, strict=True)),
        from_values,
        {
            name: scoring.estimates(replicates, scoring.cases(each))
            for name, replicates, each in zip(names, scored, predictions, strict=True)
        },
        chance,
        {view: gains(whole - models.of_views(every - {i})) for i, view in enumerate(views)},
        {
            view: gains(shapley_value(i, choices, models.of_subsets) - unearned)
            for i, view in enumerate(views)
        },
        gains(models.of_members(range(fits.n_stacked), every) - whole) if spanning else None,
        [*map(best_subset, zip(*(each.best for each in choices), strict=True))],
        rival(best, ways_of(best)),
        rival(every, [scored[-3], models.of_members(fits.concatenated)]),
        rival(base, ways_of(base), scoring(from_values) if telling else scored[-1]) if base else None,
        {views[i]: scoring.estimates(scoring(each), scoring.cases(each)) for i, each in by_absence.items()},
        [views[i] for i in telling],
    )


def check_baseline(baseline: Sequence[str], views: list[str]) -> None:
    """Refuse a baseline that is no proper part of the views."""
    if unknown := [view for view in baseline if view not in views]:
        raise ValueError(f"The baseline {quoted(unknown)} is not among the stack's views: {quoted(views)}.")
    if set(baseline) == set(views):
        raise ValueError("The baseline holds every view, so no other view is left to add to it.")
