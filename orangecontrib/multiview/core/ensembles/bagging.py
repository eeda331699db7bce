"""Bagging (Breiman, 1996): each member trains on a bootstrap sample, and they vote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import joblib
import numpy as np

from ..adapters.out_of_bag import FEWEST_MEMBERS
from ..base import Predictor, Trainer
from ..data.dataset import Dataset, by_first_appearance
from ..data.duplicates import mark_copies
from ..data.matrices import one_hot
from ..parallel import Job, Progress, no_progress, run_jobs
from ..splitters.rule import can_split_at_random, split_groups
from ..targets import Classes
from .base import Curve, EnsembleMember, FittedEnsemble

#: One small fit is too little to hand to a worker, and many large ones would delay cancelling.
MOST_MEMBERS_IN_A_JOB, MOST_ROWS_IN_A_JOB, JOBS_FOR_EACH_CORE = 10, 20_000, 4


@dataclass(frozen=True)
class Bootstrap:
    """Draws whole groups, or else rows together with their exact copies."""

    unit_of_row: np.ndarray
    seed: int

    @classmethod
    def of(cls, data: Dataset, seed: int) -> "Bootstrap":
        """Return the bootstrap for this data."""
        if (units := split_groups(data)) is None:
            units = mark_copies(data).copies
        return cls(
            np.arange(len(data)) if units is None or np.ptp(units) == 0 else by_first_appearance(units), seed
        )

    def draw(self, number: int) -> tuple[np.ndarray, int]:
        """For the member of this number: how often each row is drawn, and its seed."""
        generator, n_units = np.random.default_rng([self.seed, number]), self.unit_of_row.max() + 1
        drawn = generator.integers(n_units, size=n_units)
        while n_units > 2 and np.ptp(drawn) == 0:  # a stack could hold no group out of that sample
            drawn = generator.integers(n_units, size=n_units)
        counts = np.bincount(drawn, minlength=n_units)
        return counts[self.unit_of_row], int(generator.integers(2**31 - 1))

    def left_out(self, number: int) -> np.ndarray:
        """The rows that this member never saw."""
        return np.flatnonzero(self.draw(number)[0] == 0)


def can_replace_folds(size: int, data: Dataset) -> bool:
    """Whether a bag's out-of-bag predictions can train a meta-learner."""
    return size >= FEWEST_MEMBERS and can_split_at_random(data)


def batches(size: int, n_rows: int) -> list[range]:
    """The members' numbers, a range for each job."""
    even = size // (JOBS_FOR_EACH_CORE * joblib.cpu_count())
    step = max(1, min(MOST_MEMBERS_IN_A_JOB, MOST_ROWS_IN_A_JOB // n_rows, even))
    return [range(start, min(start + step, size)) for start in range(0, size, step)]


@dataclass(frozen=True)
class Bag(Trainer):
    """`size` fits of a trainer. Unless they `average` their probabilities, each gives one vote."""

    trainer: Trainer
    size: int
    average: bool = False
    n_jobs: int | None = None

    name = "Bagging"

    def fit(self, data: Dataset, seed: int, progress: Progress = no_progress) -> "FittedBag":
        return self.fit_samples(data, Bootstrap.of(data, seed), progress)

    def fit_samples(self, data: Dataset, bootstrap: Bootstrap, progress: Progress) -> "FittedBag":
        """Fit each member on the sample that `bootstrap` draws for it."""
        member = EnsembleMember.of(self.trainer, self.size, data)
        training = replace(data, features=member.completed(data.features))
        worker_payload = member.trainer.worker_payload(training)
        jobs = [
            Job(partial(_fit, member, bootstrap, some), training, worker_payload)
            for some in batches(self.size, len(data))
        ]
        predictors = tuple(each for some in run_jobs(jobs, self.n_jobs, progress) for each in some)
        votes = isinstance(data.target, Classes) and not self.average
        return FittedBag(member, predictors, data.prior, self.n_jobs, votes, bootstrap.seed)


def _fit(
    member: EnsembleMember, bootstrap: Bootstrap, numbers: Sequence[int], data: Dataset
) -> list[Predictor]:
    return [member.fit_drawn(data, *bootstrap.draw(number)) for number in numbers]


@dataclass(frozen=True)
class FittedBag(FittedEnsemble):
    """A fitted bag. It stores its seed, from which the bootstrap samples can be drawn again."""

    votes: bool
    seed: int

    def combine(self, predictions: Iterator[np.ndarray]) -> np.ndarray:
        return sum(map(self._vote, predictions), np.zeros(1)) / len(self.predictors)

    def _vote(self, predictions: np.ndarray) -> np.ndarray:
        return one_hot(predictions.argmax(axis=1), len(self.prior)) if self.votes else predictions

    def curve(self, data: Dataset, progress: Progress = no_progress) -> Curve:
        """Measure the error out of bag, or on the training rows where out-of-bag rows would leak."""
        held_out, features = can_split_at_random(data), self.member.completed(data.features)
        rows_of = Bootstrap.of(data, self.seed).left_out if held_out else lambda _number: np.arange(len(data))
        totals, counts = np.zeros((len(data), data.n_outputs)), np.zeros((len(data), 1))
        losses, errors, weights = (
            np.zeros(len(data)),
            np.full(len(self.predictors), np.nan),
            data.unit_weights,
        )
        for number, predicted in enumerate(
            self.each(lambda number: features.take(rows_of(number)), len(data))
        ):
            rows = rows_of(number)
            totals[rows] += self._vote(predicted)
            counts[rows] += 1
            losses[rows] = data.target.errors(totals[rows] / counts[rows], data.y[rows])
            if (covered := counts[:, 0] > 0).any():
                errors[number] = np.average(losses[covered], weights=weights[covered])
            progress((number + 1) / len(errors))
        if not held_out:
            return Curve(errors)
        predictions = totals / np.where(counts > 0, counts, np.nan)
        if not covered.any():
            return Curve(errors, predictions, np.nan)
        return Curve(
            errors, predictions, data.target.score(predictions[covered], data.y[covered], weights[covered])
        )

    def held_out(self, data: Dataset) -> np.ndarray:
        """The out-of-bag predictions for a stack. A row that every member saw gets the prior."""
        predictions = self.curve(data).out_of_bag
        assert predictions is not None
        return np.where(np.isnan(predictions), self.prior, predictions)
