"""AdaBoost.M1 (Freund and Schapire, 1996), and AdaBoost.R2 with linear loss (Drucker, 1997)."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from ..base import Predictor, Trainer
from ..data.dataset import Dataset
from ..data.matrices import one_hot
from ..parallel import Progress, no_progress, single_threaded_blas
from .base import Curve, EnsembleMember, FittedEnsemble

#: Errors under this share of the target's range are rounding.
NEGLIGIBLE = 1e-9
#: The median of the first members must be found anew for each point of the curve.
MOST_MEDIANS = 50


@dataclass(frozen=True)
class Boost(Trainer):
    """Up to `size` fits of a trainer, each with more weight on the rows that the last got wrong."""

    trainer: Trainer
    size: int
    n_jobs: int | None = None

    name = "Boosting"

    def fit(self, data: Dataset, seed: int, progress: Progress = no_progress) -> "FittedBoost":
        member = EnsembleMember.of(self.trainer, self.size, data)
        training = replace(data, features=member.completed(data.features))
        generator, weights = np.random.default_rng(seed), data.unit_weights
        losses_of = data.target.choose(classes=data.target.errors, numbers=_linear_losses)
        resample = not self.trainer.takes_weights
        kept: list[tuple[Predictor, float]] = []
        failed: list[tuple[float, Predictor]] = []
        while len(kept) < self.size and len(failed) < self.size:
            progress(max(len(kept), len(failed)) / self.size)
            member_seed = int(generator.integers(2**31 - 1))
            with single_threaded_blas():
                if resample:
                    counts = generator.multinomial(len(data), weights / weights.sum())
                    predictor = member.fit_drawn(replace(training, weights=None), counts, member_seed)
                else:
                    predictor = member.fit(replace(training, weights=weights), member_seed)
                losses = losses_of(member.predict(predictor, training.features, data.n_outputs), data.y)
            error = np.average(losses, weights=weights)
            # In both cases the same weights would give the same member again, so switch to random samples.
            resample |= error == 0 or error >= 0.5
            if error >= 0.5:
                failed.append((error, predictor))
                weights = data.unit_weights
                continue
            error = error or 0.5 / len(data)  # half a row, so that a flawless member cannot outvote all
            odds = error / (1 - error)
            kept.append((predictor, -np.log(odds)))
            weights = weights * odds ** (1 - losses)
            weights = np.maximum(weights / weights.mean(), NEGLIGIBLE)
        if not kept:
            warnings.warn(
                f"{self.trainer.name} is too weak to boost: its error was 50% or more in every round, so "
                "the model is its best single fit. Use a stronger learner, such as a deeper tree.",
                stacklevel=2,
            )
            kept = [(min(failed, key=lambda each: each[0])[1], 1.0)]
        progress(1)
        predictors, votes = zip(*kept, strict=True)
        shares = np.array(votes) / sum(votes)
        return FittedBoost(member, predictors, data.prior, self.n_jobs, shares)


def _linear_losses(predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Each absolute error's share of the largest."""
    errors = np.abs(predictions[:, 0] - y)
    largest = errors.max()
    return errors / largest if largest > NEGLIGIBLE * (np.ptp(y) or abs(y[0])) else errors * 0


@dataclass(frozen=True)
class FittedBoost(FittedEnsemble):
    """Classes go by the weighted vote, and numbers by the weighted median."""

    shares: np.ndarray

    def combine(self, predictions: Iterator[np.ndarray]) -> np.ndarray:
        if len(self.prior) == 1:
            return _weighted_median(np.hstack(list(predictions)), self.shares)
        return sum(self._votes(predictions), np.zeros(1))

    def _votes(self, predictions: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
        for share, predicted in zip(self.shares, predictions, strict=True):
            yield share * one_hot(predicted.argmax(axis=1), len(self.prior))

    def curve(self, data: Dataset, progress: Progress = no_progress) -> Curve:
        """On the training rows."""
        features, size = self.member.completed(data.features), len(self.predictors)
        errors = np.full(size, np.nan)
        for number, predictions in self._stages(self.each(lambda _number: features, len(data))):
            errors[number] = np.average(data.target.errors(predictions, data.y), weights=data.weights)
            progress((number + 1) / size)
        return Curve(errors)

    def _stages(self, predictions: Iterator[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
        """What the members up to each number predict together."""
        if len(self.prior) > 1:
            yield from enumerate(accumulate(self._votes(predictions)))
            return
        predicted = np.hstack(list(predictions))
        for last in np.unique(np.linspace(0, len(self.shares) - 1, MOST_MEDIANS).round().astype(int)):
            yield last, _weighted_median(predicted[:, : last + 1], self.shares[: last + 1])


def _weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return each row's weighted median."""
    order = np.argsort(values, axis=1)
    middle = (np.cumsum(weights[order], axis=1) >= weights.sum() / 2).argmax(axis=1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, axis=1), axis=1)
