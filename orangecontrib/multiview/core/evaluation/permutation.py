"""A test against chance, by permuting the target. It refits nothing.

The stack's held-out predictions must fit the true target better than permuted ones. That suffices where no
tested row ever trained an earlier model. In cross-validation it would find too many effects, since each row
trains the others' models. There the data must also pass an exact test, whose statistics are cheap enough to
compute anew for each permutation. The p-value is the larger of the two.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import ndtr

from ..data.dataset import Dataset
from ..data.encoding import Completion
from ..data.matrices import dense
from ..parallel import Progress
from ..splitters.rule import split_time
from .design import Design, is_shared, units_of

MOST_PERMUTATIONS = 100_000
CELLS_AT_ONCE, MOST_CELLS_KEPT = 2**22, 2**24
MOST_ROWS_IN_KERNEL, LONG = 1000, 5000
#: The kernel's rates of decay, in mean squared distances: one for smooth effects and one for local ones.
DECAYS = (1, 6)
FARTHEST = 4  # standard deviations
#: The cheap statistics may miss what a learner found. Overwhelming evidence from the predictions then
#: stands in for them, at a cost of at most one part in this many of the test's level.
STAND_IN_FACTOR = 20


class ChanceTest(NamedTuple):
    """The result, and how it came about."""

    p_value: float
    permutations: int
    how: str  # as in "by permuting ..."
    two_tests: bool


class _Shuffler:
    """Draws permutations that keep the dependence between rows. The first draw is the true order."""

    def __init__(self, design: Design, rows: np.ndarray, seed: int) -> None:
        data, self.seed = design.data.take(rows), seed
        self.in_time = split_time(data) is not None
        units = units_of(data)
        shared = not self.in_time and is_shared(data.y, units)
        #: The case of each row. Rows that share a subject and its target are one case.
        self.cases = units if shared else np.arange(len(data))
        if self.in_time:
            self.runs, self.how = design.folding.codes, "rotating the target in time within each fold"
        elif shared:
            whole = "rows" if units.max() + 1 == len(data) else "whole subjects"
            whole = "sets of copied rows" if whole != "rows" and data.groups is None else whole
            self.runs, self.how = np.arange(units.max() + 1), f"permuting the target between {whole}"
        else:
            self.runs = units
            self.how = "rotating the target within each subject and exchanging the subjects' mean targets"
        time = np.arange(len(self.runs)) if shared or data.time is None else data.time
        self.order, self.sizes = np.lexsort((time, self.runs)), np.bincount(self.runs)
        sizes = np.bincount(self.cases)
        #: Takes the mean of each case's rows.
        self.means = sp.csr_matrix((1 / sizes[self.cases], (self.cases, np.arange(len(data)))))

    def of(self, residuals: np.ndarray) -> Callable[[int], np.ndarray]:
        """Return a function from the number of a draw to the cases' shuffled residuals."""
        if self.in_time or np.ptp(self.sizes) == 0:
            return lambda number: residuals[self._draw(number)]
        # Subjects of different sizes cannot swap their rows, but they can swap their means. A small
        # subject's mean is noisier, so it is scaled to the subject that gets it.
        averaging = sp.csr_matrix((1 / self.sizes[self.runs], (self.runs, np.arange(len(self.runs)))))
        own = averaging @ residuals
        within = np.sum((residuals - own[self.runs]) ** 2) / max(len(residuals) - len(own), 1)
        between = max(own.var(axis=0).sum() - np.mean(within / self.sizes), 0)
        spreads = np.sqrt(between + within / self.sizes)[:, None] + 1e-300

        def shuffled(number: int) -> np.ndarray:
            if not number:
                return residuals
            rotated = residuals[self._draw(number)]
            means = averaging @ rotated
            swapped = np.random.default_rng([self.seed, number, 1]).permutation(means / spreads) * spreads
            return rotated + (swapped - means)[self.runs]

        return shuffled

    def _draw(self, number: int) -> np.ndarray:
        """For each case, the case whose target it gets."""
        if not number:
            return np.arange(len(self.runs))
        generator, sizes = np.random.default_rng([self.seed, number]), self.sizes
        if not self.in_time and len(sizes) == len(self.runs):  # single cases have nothing to rotate
            return np.argsort(generator.random(len(sizes)))
        starts, run, partners = np.cumsum(sizes) - sizes, self.runs[self.order], np.arange(len(sizes))
        if not self.in_time:
            partners[np.argsort(sizes, kind="stable")] = np.argsort(sizes + generator.random(len(sizes)) / 2)
        places = (np.arange(len(run)) - starts[run] + generator.integers(sizes)[run]) % sizes[run]
        sources = np.empty_like(self.order)
        sources[self.order] = self.order[starts[partners[run]] + places]
        return sources


def chance_test(
    data: Dataset,
    views: Sequence[Sequence[int]],
    design: Design,
    predictions: np.ndarray,
    permutations: int,
    seed: int,
    progress: Progress,
) -> ChanceTest:
    """Test whether `predictions`, for the design's tested rows, are better than chance."""
    expected = _without_offsets(design, data.target.expected_residuals(predictions))
    rows = design.rows
    if design.is_crossed:  # each row once, in the data's order
        rows, expected = np.arange(len(data)), np.array([np.bincount(rows, each) for each in expected.T]).T
    shuffler = _Shuffler(design, rows, seed)
    residuals = shuffler.means @ data.target.residuals(data.y[rows])
    residuals -= residuals.mean(axis=0)
    expected = shuffler.means @ expected
    screen = _Screen(data, views, shuffler.means, seed) if design.is_crossed else None

    shuffled, fits, screened = shuffler.of(residuals), [], []
    step = max(1, CELLS_AT_ONCE // residuals.size)
    for start in range(0, permutations + 1, step):
        numbers = range(start, min(start + step, permutations + 1))
        permuted = np.stack([shuffled(number) for number in numbers], axis=1)
        fits.append(np.einsum("ipo,io->p", permuted, expected))
        if screen:
            screened.append(screen(permuted, partial(progress, start / (permutations + 1))))
        progress(numbers.stop / (permutations + 1))
    fit = np.concatenate(fits)
    p_value = _p_value(fit)
    if screen:
        exact = _p_value(_standardised(np.hstack(screened)).max(axis=0))
        # However the folds depend on each other, the variance of their sum grows at most by their number.
        spread = fit[1:].std() * np.sqrt(len(design.folds) / design.repeats)
        stand_in = STAND_IN_FACTOR * ndtr((fit[1:].mean() - fit[0]) / spread) if spread > 0 else 1
        p_value = max(p_value, min(exact, float(stand_in)))
    return ChanceTest(p_value, permutations, shuffler.how, screen is not None)


def _without_offsets(design: Design, expected: np.ndarray) -> np.ndarray:
    """Each fold's model has a level of its own, which follows its training rows and is no skill."""
    folds, scale = design.folding.codes, np.abs(expected).max()
    if design.is_crossed and (units_of(design.data).max() + 1) * design.repeats < 2 * len(design.folds):
        # A fold is one case or subject, so its mean is the very prediction that is to be tested.
        expected, folds = expected - design.data.target.expected_residuals(design.priors), 0 * folds
    means = np.array([np.bincount(folds, column) for column in expected.T]).T / np.bincount(folds)[:, None]
    expected = expected - means[folds]
    return np.where(np.abs(expected) > 1e-12 * scale, expected, 0)  # rounding is no prediction


def _p_value(statistics: np.ndarray) -> float:
    """The share of all draws, the true order among them, that reach the true order's statistic."""
    return float(np.mean(statistics >= statistics[0] - 1e-9 * np.abs(statistics).max()))


def _standardised(statistics: np.ndarray) -> np.ndarray:
    spreads = statistics.std(axis=1, keepdims=True)
    varies = spreads > 1e-9 * np.abs(statistics).max(axis=1, keepdims=True)
    return (statistics - statistics.mean(axis=1, keepdims=True)) / np.where(varies, spreads, np.inf)


class _Screen:
    """How strongly the views go with a target: in all columns, in the best one, and among similar rows."""

    def __init__(
        self, data: Dataset, views: Sequence[Sequence[int]], means: sp.csr_matrix, seed: int
    ) -> None:
        self.data, self.views, self.means = data, views, means
        self.sample = np.random.default_rng(seed).permutation(means.shape[0])[:MOST_ROWS_IN_KERNEL]
        # Long data is permuted in many batches, which should not each prepare the columns again.
        fits = means.shape[0] * sum(map(len, views)) <= MOST_CELLS_KEPT
        width = max(1, CELLS_AT_ONCE // len(data))
        self.kept = [[*self._columns(view, width)] for view in views] if fits and len(data) > LONG else None

    def _columns(self, view: Sequence[int], width: int) -> Iterator[np.ndarray]:
        """The cases' standardised values, a few columns at a time."""
        for start in range(0, len(view), width):
            part = self.data.select(view[start : start + width])
            cells = self.means @ Completion.fit(part)(part.features)
            cells = dense(cells)
            cells /= np.maximum(np.abs(cells).max(axis=0), 1e-300)  # so that squares cannot overflow
            for _ in range(2):  # the second time without the outliers' pull
                spreads = cells.std(axis=0)
                cells = (cells - cells.mean(axis=0)) / np.where(spreads > 1e-12, spreads, np.inf)
                np.clip(cells, -FARTHEST, FARTHEST, out=cells)
            yield cells

    def __call__(self, permuted: np.ndarray, may_cancel: Callable[[], object]) -> np.ndarray:
        """Statistics by draws, from residuals of the shape (n_cases, n_draws, n_outputs)."""
        n_cases, *shape = permuted.shape
        flat, statistics = permuted.reshape(n_cases, -1), []
        sampled = flat[self.sample] - flat[self.sample].mean(axis=0)
        all_distances = np.zeros((len(sampled), len(sampled)))

        def among_similar(distances: np.ndarray) -> Iterator[np.ndarray]:
            for decay in DECAYS:
                kernel = np.exp(-decay * distances / (distances.mean() or 1))
                np.fill_diagonal(kernel, 0)
                kernel -= (sums := kernel.mean(axis=0)) + sums[:, None] - sums.mean()
                np.fill_diagonal(kernel, 0)
                yield (kernel @ sampled * sampled).sum(axis=0).reshape(shape).sum(axis=1)

        width = max(1, CELLS_AT_ONCE // max(len(self.data), flat.shape[1]))
        for parts in self.kept or (self._columns(view, width) for view in self.views):
            total, best, products = np.zeros(shape[0]), np.zeros(shape[0]), np.zeros_like(all_distances)
            for cells in parts:
                may_cancel()
                strengths = ((cells.T @ flat) ** 2).reshape(-1, *shape).sum(axis=2)
                total, best = (
                    total + strengths.sum(axis=0),
                    np.maximum(best, strengths.max(axis=0, initial=0)),
                )
                products += cells[self.sample] @ cells[self.sample].T
            distances = np.diag(products) + np.diag(products)[:, None] - 2 * products
            all_distances += distances / (distances.mean() or 1)
            statistics += [total, best, *among_similar(distances)]
        return np.array([*statistics, *among_similar(all_distances)])
