"""What a comparison shows, in words."""

from collections.abc import Sequence

import numpy as np

from ..exceptions import MOST_NAMES_QUOTED, counted
from ..targets import Score
from .comparison import LEAST_GAIN, STACK, BestSubset, Comparison, Rival
from .intervals import Estimate
from .permutation import ChanceTest
from .risk_groups import RiskGroups

#: Views can be dropped if that costs at most this share of what all views gain over guessing.
MOST_COST = 0.05
#: That advice is given without reserve only if the cost's interval stays below this share.
MOST_POSSIBLE_COST = 0.2
LEVEL = 0.05
#: A number below this share of the largest of its kind is rounding error.
ROUNDING = 1e-12


def number(value: float, largest: float | None = None) -> str:
    """Return three decimals, unless the `largest` of its kind is too small or too large for those."""
    size = abs(value if largest is None else largest)
    if abs(value) < ROUNDING * size < np.inf:
        value = 0.0
    if np.isnan(value):
        return "?"
    return f"{value:z.3g}" if 0 < size < 0.001 or size >= 1e6 else f"{value:z.3f}"


def without_rounding(value: float, score: Score, usual: float) -> float:
    """Return zero for rounding error. A loss may be in tiny units, so it is judged by its `usual` size."""
    is_loss = score.possible == (0, np.inf)
    return 0.0 if abs(value) < ROUNDING * (abs(usual) if is_loss else 1) else value


def with_interval(estimate: Estimate) -> str:
    """Return a text such as '0.120 (95% interval 0.050 to 0.190)'."""
    if np.isnan(estimate.low):
        return f"{number(estimate.value)} (too few rows or subjects for an interval)"
    value, low, high = (number(each, max(map(abs, estimate))) for each in estimate)
    return f"{value} (95% interval {low} to {high})"


def listed(names: Sequence[str]) -> str:
    """Return 'a, b and c', or the first few of many."""
    if len(names) > MOST_NAMES_QUOTED:
        names = [*names[: MOST_NAMES_QUOTED - 1], f"{len(names) - MOST_NAMES_QUOTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _direction(rival: Rival, score: Score) -> int:
    gain = rival.gain[score.name]
    clear = (gain.low > 0 or gain.high < 0) and abs(gain.value) > LEAST_GAIN * abs(rival.scores[score.name])
    return int(np.sign(gain.value)) if clear else 0


def _differs_from_table(comparison: Comparison, rival: Rival, score: Score) -> bool:
    """Whether calibration changed the score of a rival that the table lists: one view, or all of them."""
    *views, concatenated, _, _ = (each[score.name].value for each in comparison.scores.values())
    if len(rival.views) > 1 and rival is not comparison.concatenation:
        return False
    is_view = rival is not comparison.concatenation
    in_table = views[list(comparison.unique).index(rival.views[0])] if is_view else concatenated
    return not np.isclose(rival.scores[score.name], in_table, 0.02, 0, equal_nan=True)


def corrected_for_luck(comparison: Comparison) -> list[Score]:
    """Return the scores whose gains leave out what each model would score by luck."""
    scoring = comparison.scoring
    names = scoring.target.unearned(comparison.predictions[STACK], scoring.y, scoring.design.folding)
    return [score for score in scoring.scores if score.name in names]


def verdict(comparison: Comparison, score: Score, others: Sequence[Score] = ()) -> str:
    """Return how the stack compares in `score` with the best single view and with concatenation.

    The gains are also given in the `others`, which decide nothing.
    """
    rivals = comparison.best_view, comparison.concatenation
    words = {1: "beats", 0: "shows no clear gain over", -1: "is worse than"}
    over_view, over_all = (words[_direction(rival, score)] for rival in rivals)

    def gains(name: str) -> str:
        by_view, by_all = (with_interval(rival.gain[name]) for rival in rivals)
        return f"{by_view} over that view, and {by_all} over concatenation"

    parts = [
        f"In {score.phrase}, the stack {over_view} the best single view ({rivals[0].views[0]}) and "
        f"{over_all} concatenation. Its gain is {gains(score.name)}.",
        *(f"In {other.phrase}, its gain is {gains(other.name)}." for other in others),
    ]
    if any(_differs_from_table(comparison, rival, each) for rival in rivals for each in (score, *others)):
        parts.append("The other models were calibrated first, so these gains differ from the table's.")
    return " ".join(parts)


def on_baseline(comparison: Comparison, score: Score, others: Sequence[Score] = ()) -> str:
    """Return whether the other views add to the baseline in `score`, and their gain in the `others`."""
    baseline = comparison.baseline
    assert baseline is not None
    words = {1: "add to", 0: "show no clear gain over", -1: "make the stack worse than"}
    parts = [
        f"The other views {words[_direction(baseline, score)]} {listed(baseline.views)}: "
        f"the gain in {score.phrase} is {with_interval(baseline.gain[score.name])}.",
        *(f"The gain in {other.phrase} is {with_interval(baseline.gain[other.name])}." for other in others),
    ]
    if others and not set(others).isdisjoint(corrected_for_luck(comparison)):
        parts.append("That gain leaves out what each model would score by luck.")
    if comparison.with_all_views:
        parts.append(
            "This leaves out Auto on all views, which may have found more in the baseline's own columns. "
            f"With it, the gain in {score.phrase} is {with_interval(comparison.with_all_views[score.name])}."
        )
    elif any(_differs_from_table(comparison, baseline, each) for each in (score, *others)):
        parts.append("The baseline was calibrated first, so the table shows another difference.")
    return " ".join(parts)


def on_chance(test: ChanceTest) -> str:
    """Return whether the stack is better than chance."""
    finding = "is better than chance" if test.p_value <= LEVEL else "is not shown to be better than chance"
    least = ", the least possible with" if test.p_value < 1.5 / (test.permutations + 1) else ","
    return f"The stack {finding} (p = {test.p_value:.2g}{least} {counted(test.permutations, 'permutation')})."


def on_risk_groups(groups: RiskGroups) -> str:
    """Return the result of the log-rank test."""
    if np.isnan(groups.p_value):
        return "The risks do not split the rows into groups that can be compared."
    text = f"Log-rank p = {groups.p_value:.2g}"
    if np.isclose(groups.p_value, groups.log_rank.p_value, atol=0):
        return text
    return f"{text}, adjusted for cross validation ({groups.log_rank.p_value:.2g} unadjusted)"


def on_fewer_views(comparison: Comparison, score: Score) -> str:
    """Return which views can be dropped, at what cost, and how sure that is."""
    *smaller, whole = comparison.best_subsets
    if not smaller:
        return "There is only one view."
    name, sign = score.name, 1 if score.higher_is_better else -1
    worth = sign * (whole.scores[name].value - comparison.chance[name])
    if not worth > 0:
        return f"In {score.phrase}, all views together do no better than guessing, so none can be advised."

    def cost_of(subset: BestSubset) -> Estimate:
        gain = subset.gain[name]
        return Estimate(-gain.value, -gain.high, -gain.low)

    cheap = [each for each in smaller if cost_of(each).value <= MOST_COST * worth]
    safe = [each for each in cheap if cost_of(each).high <= MOST_POSSIBLE_COST * worth]
    subset = next(iter(safe or cheap), smaller[-1])
    dropped, cost = listed([view for view in whole.views if view not in subset.views]), cost_of(subset)
    choice = f"drop {dropped} and keep {listed(subset.views)}"
    price = f"{with_interval(cost)} in {score.phrase}"
    if safe:
        parts = [f"You can {choice}, at a cost of {price}."]
    elif cheap:
        parts = [
            f"You may be able to {choice}, but there is too little data to be sure. The cost is {price}, "
            f"and all views together gain {number(worth)} over guessing."
        ]
    else:
        is_clear = cost.low > MOST_COST * worth
        finding = "No view can" if is_clear else "The data does not show that any view can"
        parts = [f"{finding} be dropped at little cost. Dropping {dropped}, the least needed, costs {price}."]
    if number(cost.value, max(map(abs, cost))).startswith("-"):
        parts.append("A negative cost is a gain.")
    if cheap and cost.low > 0:
        parts.append("That is little beside the gain over guessing, but it is a real loss.")
    if subset.share < 1:
        parts.append(f"Only {subset.share:.0%} of the folds chose these views. The cost is over all folds.")
    if safe and subset is not cheap[0]:
        parts.append(f"Keeping only {listed(cheap[0].views)} may do as well, but that is less sure.")
    if cheap and comparison.all_views and comparison.all_views[name].low > 0:
        parts.append("Auto gains more by seeing all views together, and may need the dropped ones for that.")
    return " ".join(parts)


def on_present_views(comparison: Comparison) -> str:
    """Return how the views that some rows lack score on the rows that have them."""
    found, scoring = comparison.where_present, comparison.scoring
    parts = [
        f"{view} {with_interval(estimate)} on {counted(size, 'row')}"
        for view, (size, estimate) in found.items()
        if not np.isnan(estimate.value)
    ]
    name = scoring.target.headings[1]
    return f"{name} on only the rows that have the view: {listed(parts)}." if parts else ""


def on_absence(name: str, score: Score, alone: Estimate, chance: float) -> str:
    """Return that having a view or a feature predicts the target. `alone` is the score of that fact."""
    verb = "may predict" if alone.low <= chance <= alone.high else "predicts"
    return f"Whether a row has '{name}' {verb} the target by itself ({score.phrase} {number(alone.value)})."
