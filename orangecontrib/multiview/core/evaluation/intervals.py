"""From a figure and its margin to a 95% interval that is never narrower than its cases allow."""

from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.special import ndtri

from ..targets import Score

LEVEL = 0.975
Z = float(ndtri(LEVEL))


class Estimate(NamedTuple):
    """A value and its 95% interval, whose ends are NaN if there is none."""

    value: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """The distance to the farther end."""
        return max(self.value - self.low, self.high - self.value)


#: By the score's name.
Estimates: TypeAlias = dict[str, Estimate]


def _unseen(cases: float) -> float:
    """The share of new cases that may show what none of these did: the upper end of Wilson's interval."""
    return Z**2 / (cases + Z**2)


def _perfect(score: Score) -> float:
    return score.possible[score.higher_is_better]


def score_interval(score: Score, value: float, margin: float, cases: float, mistake: float = 0) -> Estimate:
    """Return an interval that stays within the score's possible values.

    A model that is right on all n cases may be wrong on about 4 in n new ones. The interval of a loss leaves
    room for those, at the cost of a `mistake` each.
    """
    least, greatest = score.possible
    if np.isfinite(span := greatest - least):
        # Wilson's interval, for the number of cases that gives this margin, but no more than there are.
        share = float(np.clip((value - least) / span, 0, 1))
        spread, looseness = share * (1 - share), Z**2 / max(cases, 1e-9)
        if spread > 1e-12 and margin > 0:
            looseness = max(looseness, (margin / span) ** 2 / spread)
        reach = np.sqrt(looseness * spread + looseness**2 / 4) * np.array([-1, 1])
        ends = least + span * np.clip((share + looseness / 2 + reach) / (1 + looseness), 0, 1)
    else:
        # Errors are skewed, so the interval is symmetric in the logarithm of the distance from perfect.
        distance = value - _perfect(score)
        if score.higher_is_better:  # R2 is a ratio, whose parts move together and hide their variance
            margin = float(np.maximum(margin, abs(distance) * 2 * _unseen(cases)))
        ends = _perfect(score) + distance * np.exp(np.array([-1, 1]) * margin / (abs(distance) or 1))
    ends[ends.argmax()] = np.maximum(ends.max(), value + mistake * _unseen(cases))
    return Estimate(value, float(np.minimum(ends.min(), value)), float(np.maximum(ends.max(), value)))


def gain_interval(
    score: Score, value: float, margin: float, cases: float, reference: float, mistake: float = 0
) -> Estimate:
    """Return the interval of a difference between two models' scores.

    Models that agree on all n cases may still differ on about 4 in n new ones, so it reaches at least that
    share of the score's range. An error has no range. Twice that of the `reference` model stands in for it,
    or half the cost of its `mistake`, if that is more.
    """
    span = float(np.ptp(score.possible))
    scale = span if np.isfinite(span) else max(2 * abs(reference - _perfect(score)), mistake / 2)
    margin = float(np.maximum(margin, scale * _unseen(cases)))
    return Estimate(value, max(value - margin, -span), min(value + margin, span))
