"""Any target's scores, and differences between them, with 95% intervals.

The variance comes from a jackknife over blocks of independent rows, so a score need not be a mean over rows.
It is widened for overlapping training sets, by the factor of Nadeau and Bengio (2003).
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from scipy.special import stdtrit

from ..splitters.rule import periods, split_time
from ..stacking.inspection import as_in_all_rows
from ..stacking.inspection import score as summary_score
from ..targets import Folding
from .design import Design, is_shared, units_of
from .intervals import LEVEL, Estimate, Estimates, Z, gain_interval, score_interval

#: More blocks steady the variance, which matters on few rows.
BLOCKS, BLOCKS_OF_FEW_ROWS, FEW_ROWS = 10, 20, 500
#: Blocks with so many rows, and so many of each stratum, are scored alone. That is quicker and as good.
ROWS_TO_SCORE_ALONE, RAREST_TO_SCORE_ALONE = 100, 5
MOST_CELLS_FOR_JACKKNIFE = 200_000
RECENT_SHARES = (0.4, 0.15)

#: Shape (1 + n_blocks, 2, n_scores): the scores, then the scores without each block. These add and subtract.
Replicates: TypeAlias = np.ndarray
#: On the middle axis: a score as it is shown, and without what the model would score by luck, for gains.
SHOWN, EARNED = 0, 1


class Scoring:
    """Scores predictions for a design's tested rows."""

    def __init__(self, design: Design, seed: int) -> None:
        self.design, self.target, self.y = design, design.data.target, design.tested.y
        self.scores = self.target.all_scores
        self.signs = np.array([1 if score.higher_is_better else -1 for score in self.scores])
        self.names = [score.name for score in self.scores]
        self._deciding = self.names.index(self.target.deciding_score)
        units = units_of(design.data)[design.rows]
        self._blocks = _blocks(design, units, seed)
        self._alone = self._can_score_alone()
        #: One tested row for each case. Rows that share a subject and its target are one.
        self._cases = np.unique(units if is_shared(self.y, units) else design.rows, return_index=True)[1]
        self._design_effect = self._find_design_effect(units)

    def _find_design_effect(self, units: np.ndarray) -> float:
        """How many of the cases are worth one that is fully independent (Kish)."""
        if is_shared(self.y, units):  # large subjects outweigh small ones
            sizes = np.unique(units, return_counts=True)[1]
            return float(np.mean(sizes**2) / sizes.mean() ** 2)
        residuals = self.target.residuals(self.y[self._cases])  # a subject's targets may be alike
        residuals = residuals - residuals.mean(axis=0)
        of_units = sum(np.sum(np.bincount(units[self._cases], column) ** 2) for column in residuals.T)
        # From few subjects, that likeness is itself uncertain, so Student's t takes the normal's place.
        freedom = max(len(np.unique(units)) - 1, 1)
        allowance = (freedom + 1) / freedom * (stdtrit(freedom, LEVEL) / Z) ** 2
        return max(1.0, float(allowance * of_units / (np.sum(residuals**2) or 1)))

    def _can_score_alone(self) -> bool:
        if len(self.y) * self.target.n_outputs > MOST_CELLS_FOR_JACKKNIFE:
            return True
        if min(map(len, self._blocks)) < ROWS_TO_SCORE_ALONE * self.design.repeats:
            return False
        if (strata := self.target.strata(self.y)) is None:
            return False  # a block's own spread would change a score such as R2
        counts = np.array([np.bincount(strata[rows], minlength=strata.max() + 1) for rows in self._blocks])
        return bool(counts[:, counts.any(axis=0)].min() >= RAREST_TO_SCORE_ALONE * self.design.repeats)

    def _folding(self, rows: np.ndarray) -> Folding:
        return self.design.folding._replace(codes=self.design.folding.codes[rows])

    def of_rows(self, predictions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the scores of some tested rows."""
        return np.array(self.target.scores(predictions[rows], self.y[rows], self._folding(rows)))

    def _shown_and_earned(self, predictions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        shown = self.of_rows(predictions, rows)
        unearned = self.target.unearned(predictions[rows], self.y[rows], self._folding(rows))
        return np.array([shown, shown - [unearned.get(name, 0) for name in self.names]])

    def __call__(self, predictions: np.ndarray) -> Replicates:
        """Score one model's predictions."""
        return self._replicates(partial(self._shown_and_earned, predictions))

    def _replicates(self, of_rows: Callable[[np.ndarray], np.ndarray]) -> Replicates:
        whole = of_rows(every := np.arange(len(self.y)))
        if len(self._blocks) < 2:
            return whole[None]
        if not self._alone:
            return np.array([whole, *(of_rows(np.delete(every, block)) for block in self._blocks)])
        parts = np.ma.masked_invalid([of_rows(rows) for rows in self._blocks])
        sizes = np.array([len(rows) for rows in self._blocks])
        ratios = (sizes / (len(every) - sizes))[:, None, None]
        pulls = (parts - np.ma.average(parts, axis=0, weights=sizes)) * ratios
        return np.concatenate([whole[None], whole - pulls.filled(np.nan)])

    def best_of(self, ways: list[Replicates]) -> Replicates:
        """Return each score from whichever way does best in it."""
        stacked = np.array(ways)
        chosen = np.nan_to_num(self.signs * stacked[:, :1], nan=-np.inf).argmax(axis=0, keepdims=True)
        return np.take_along_axis(stacked, chosen, axis=0)[0]

    def badness(self, replicates: Replicates) -> float:
        """Return the deciding score, with the sign that makes lower better."""
        return float(-self.signs[self._deciding] * replicates[0, SHOWN, self._deciding])

    def guessing(self) -> Replicates:
        """Return what guessing scores: from each fold's training rows, or if better, from the tested rows.

        In time order no guess can know the future, but it may follow a trend by heeding only recent rows.
        """
        design = self.design
        if split_time(design.data) is not None:
            priors = [design.priors, *map(design.recent_priors, RECENT_SHARES)]
            return self.best_of([self._replicates(partial(self._guessed, each, True)) for each in priors])
        prior = np.tile(self.target.prior(self.y, np.ones(len(self.y))), (len(self.y), 1))
        ways = [
            self._replicates(partial(self._guessed, *way)) for way in [(design.priors, True), (prior, False)]
        ]
        # Few subjects are easier to rank than their many rows.
        by_case = np.where(
            [score.ranks for score in self.scores], self._guessed(prior, False, self._cases), np.nan
        )
        return self.best_of([*ways, np.broadcast_to(by_case, ways[0].shape)])

    def _guessed(self, priors: np.ndarray, by_fold: bool, rows: np.ndarray) -> np.ndarray:
        given = priors[rows], self.y[rows], self._folding(rows) if by_fold else None
        shown, unearned = self.target.chance_scores(*given), self.target.unearned(*given)
        return np.array([shown, np.where([name in unearned for name in self.names], 0, shown)])

    def values(self, replicates: Replicates) -> dict[str, float]:
        """Return each score without an interval."""
        return dict(zip(self.names, replicates[0, SHOWN].tolist(), strict=True))

    def cases(self, predictions: np.ndarray) -> list[float]:
        """Return the number of independent cases behind each score."""
        counts = self.target.cases(predictions[self._cases], self.y[self._cases], self._folding(self._cases))
        return [count / self._design_effect for count in counts]

    def _margins(self, replicates: np.ndarray) -> list[float]:
        margins = []
        for column in replicates[1:].T:
            n_blocks = len(known := column[np.isfinite(column)])
            variance = known.var() * (n_blocks - 1) * self.design.widening if n_blocks > 1 else np.nan
            margins.append(float(stdtrit(max(n_blocks - 1, 1), LEVEL) * np.sqrt(variance)))
        return margins

    def estimates(self, replicates: Replicates, cases: list[float], mistake: float = 0) -> Estimates:
        """Return each score with its interval. `mistake` is the cost of one in the deciding score."""
        shown = replicates[:, SHOWN]
        columns = shown[0].tolist(), self._margins(shown), cases, self._in_deciding(mistake)
        return {
            each.name: score_interval(each, *rest) for each, *rest in zip(self.scores, *columns, strict=True)
        }

    def _in_deciding(self, value: float) -> list[float]:
        return [value * (place == self._deciding) for place in range(len(self.scores))]

    def among(self, predictions: np.ndarray, counted: np.ndarray) -> Estimate:
        """Return the score that summaries show, over a mask of the tested rows."""
        tested, every = self.design.tested, np.arange(len(self.y))
        known = np.where(counted[:, None], predictions, np.nan)
        parts = [every, *(np.delete(every, block) for block in self._blocks if counted[block].any())]
        place = self.names.index(self.target.headings[1])
        own = self._cases[counted[self._cases]]
        if self.scores[place].ranks:  # as in the main table, rows meet only those of their own fold
            values = [
                self.of_rows(predictions, rows[counted[rows]])[place] if counted[rows].any() else np.nan
                for rows in parts
            ]
            cases = self.target.cases(predictions[own], self.y[own])[place]
        else:
            values = [summary_score(known[rows], tested.take(rows)) for rows in parts]
            weights = as_in_all_rows(tested.take(self._cases), np.flatnonzero(counted[self._cases]))
            cases = weights.sum() ** 2 / (weights @ weights or 1)  # unequal weights are worth fewer cases
        margin = self._margins(np.array(values)[:, None])[0]
        return score_interval(self.scores[place], float(values[0]), margin, cases / self._design_effect)

    def gains(
        self, difference: Replicates, reference: Replicates, cases: list[float], mistake: float = 0
    ) -> Estimates:
        """Return differences of scores, signed so that a gain is positive. `reference` sets their scale."""
        earned = difference[:, EARNED]
        values, scales = (self.signs * earned[0]).tolist(), reference[0, SHOWN].tolist()
        columns = values, self._margins(earned), cases, scales, self._in_deciding(mistake)
        return {
            each.name: gain_interval(each, *rest) for each, *rest in zip(self.scores, *columns, strict=True)
        }


def _blocks(design: Design, units: np.ndarray, seed: int) -> list[np.ndarray]:
    """The tested rows in periods, or in random sets of whole units."""
    if (time := split_time(design.tested)) is not None:
        codes = periods(time, BLOCKS)
    else:
        units = np.unique(units, return_inverse=True)[1]
        few = len(design.rows) <= FEW_ROWS * design.repeats or units.max() < BLOCKS_OF_FEW_ROWS
        places = np.random.default_rng(seed).permutation(units.max() + 1)
        codes = places[units] % (BLOCKS_OF_FEW_ROWS if few else BLOCKS)
    return [np.flatnonzero(codes == code) for code in np.unique(codes)]
