"""Each view alone, their concatenation, their average and the stack, on the same folds."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ..exceptions import numbered, quoted
from ..stacking.combiners.balance import asking_for_weights
from ..stacking.out_of_fold import lone_or_pooled
from .absence import from_absence, is_telling
from .contributions import Subset, shapley_value
from .design import Design
from .intervals import Estimate, Estimates
from .nested_cv import CONCATENATED
from .scoring import Replicates, Scoring
from .second_level import FittedModels, PoolScores

AVERAGE, STACK = "Average", "Stack"
#: A gain below this share of the rival's score is negligible, however consistent it is.
LEAST_GAIN = 0.005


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
    #: For each view that some tested rows lack, the number of those that have it, and its score on them.
    where_present: dict[str, tuple[int, Estimate]]
    weighted: bool  # whether the stack weighs the classes; its gains over rivals are then without that
    #: The gain over the baseline with the member on all views, where `baseline` had to leave that out.
    with_all_views: Estimates | None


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
    cases, cost_of_mistake = scoring.cases(predictions[-1]), scoring.target.cost_of_mistake
    mistake = cost_of_mistake(predictions[-1])
    gains = partial(scoring.gains, reference=scored[-1], cases=cases, mistake=mistake)

    # Class weights raise the loss on purpose. The rivals are calibrated, so the stack meets them without.
    combiner, stacked = fitted.combiner, range(fits.n_stacked)
    asking = combiner.follows_learners and asking_for_weights(fits.folds[0].held_out.members[: len(stacked)])
    plain, plain_from_values = scored[-1], scoring(from_values) if telling else scored[-1]
    unweighted = partial(models.from_values, combiner.with_class_weight(None, False))
    if weighted := bool(combiner.class_weight is not None or asking):
        plain = scoring(unweighted(stacked, frozenset()))
        plain_from_values = scoring(unweighted(stacked, every)) if telling else plain

    def rival(subset: Collection[int], ways: list[Replicates], own: Replicates = plain) -> Rival:
        # It counts as it is or calibrated, whichever scores better: calibration is no gain of stacking.
        # A ranking needs none, and the better of two would only be the luckier.
        best = np.where([score.ranks for score in scoring.scores], ways[-1], scoring.best_of(ways))
        # Precision rests on a model's calls, and a single view may make far fewer than the stack.
        fewest = np.min([cases, *(scoring.cases(predictions[view]) for view in subset)], axis=0).tolist()
        gain = gains(own - best, cases=fewest)
        return Rival([views[view] for view in sorted(subset)], scoring.values(best), gain)

    def ways_of(subset: Subset) -> list[Replicates]:
        return [models.of_views(subset), *([scored[min(subset)]] if len(subset) == 1 else [])]

    def best_subset(subsets: tuple[Subset, ...]) -> BestSubset:
        (usual, count), own = Counter(subsets).most_common(1)[0], models.of_subsets(subsets)
        names, share = [views[view] for view in sorted(usual)], count / len(subsets)
        return BestSubset(names, share, scoring.estimates(own, cases, mistake), gains(own - whole))

    members, base = fits.folds[0].held_out.members, frozenset(map(views.index, baseline))
    spanning, with_all_views = members[fits.n_stacked - 1], None
    over_baseline = rival(base, ways_of(base), plain_from_values) if base else None
    if over_baseline and spanning.spans:
        apart = rival(base, ways_of(base), scoring(unweighted(stacked[:-1], every)))
        learners = {members[i].trainer.name for view in baseline for i in fits.views[view]}
        is_matched = len(base) == 1 and spanning.trainer.name in learners
        if not is_matched or _rests_on_all_views(over_baseline, apart, scoring.target.deciding_score):
            over_baseline, with_all_views = apart, over_baseline.gain

    whole = models.of_views(every)
    best = min((frozenset([view]) for view in every), key=lambda one: min(map(scoring.badness, ways_of(one))))
    # What a better way of guessing gains over the pool of no views is no view's merit.
    guessing = scoring.guessing()
    unearned = (guessing - models.of_views(frozenset())) / len(views)
    return Comparison(
        scoring,
        dict(zip(names, predictions, strict=True)),
        from_values,
        {
            name: scoring.estimates(replicates, scoring.cases(each), cost_of_mistake(each))
            for name, replicates, each in zip(names, scored, predictions, strict=True)
        },
        scoring.values(guessing),
        {view: gains(whole - models.of_views(every - {i})) for i, view in enumerate(views)},
        {
            view: gains(shapley_value(i, choices, models.of_subsets) - unearned)
            for i, view in enumerate(views)
        },
        gains(models.of_members(range(fits.n_stacked), every) - whole) if spanning.spans else None,
        [*map(best_subset, zip(*(each.best for each in choices), strict=True))],
        rival(best, ways_of(best)),
        rival(every, [models.of_members(fits.concatenated), scored[-3]]),
        over_baseline,
        {views[i]: scoring.estimates(scoring(each), scoring.cases(each)) for i, each in by_absence.items()},
        [views[i] for i in telling],
        {
            views[i]: (len(np.unique(design.rows[tested])), scoring.among(predictions[i], tested))
            for i in by_absence
            if not (tested := having[i][design.rows]).all()
        },
        weighted,
        with_all_views,
    )


def _rests_on_all_views(whole: Rival, apart: Rival, score: str) -> bool:
    """Whether a clear gain over the baseline vanishes without the member on all views.

    That member also reads the baseline's columns, and may have found more in them than the baseline did.
    """
    return whole.gain[score].low > 0 and apart.gain[score].value <= LEAST_GAIN * abs(apart.scores[score])


def check_baseline(baseline: Sequence[str], views: list[str]) -> None:
    """Refuse a baseline that is no proper part of the views."""
    if unknown := [view for view in baseline if view not in views]:
        raise ValueError(f"The baseline {quoted(unknown)} is not among the stack's views: {quoted(views)}.")
    if set(baseline) == set(views):
        raise ValueError("The baseline holds every view, so no other view is left to add to it.")
