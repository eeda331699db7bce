"""A categorical target."""

from copy import copy
from typing import Self

import numpy as np

from ..data.matrices import one_hot
from ..exceptions import quoted
from ..limits import check_classes
from .base import Folding, Score, Target
from .ranking import chance_average_precision, ranking_scores, share_within_folds

#: Log loss counts a smaller probability as this one, as scikit-learn and Test and Score do.
LEAST_PROBABILITY = float(np.finfo(float).eps)
MOST_CLASSES_DESCRIBED = 12
#: A class that was never named could have any precision, so it counts as less than one call.
FEWEST_CALLS = 0.25


def true_class_probabilities(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the clipped probability of each row's class. The last two axes are rows and classes."""
    return np.maximum(probabilities[..., np.arange(len(y)), y], LEAST_PROBABILITY)


def log_losses(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return each row's log loss."""
    return -np.log(true_class_probabilities(probabilities, y))


def _right_within_folds(y: np.ndarray, said: np.ndarray, folds: np.ndarray, n_classes: int) -> np.ndarray:
    """Each class's number of right rows, had all folds had the same shares of the classes.

    A model that only follows its fold's shares is right more often than by chance, or less often.
    """
    right, sizes, called = (
        np.bincount(cells, minlength=(folds.max() + 1) * n_classes).reshape(-1, n_classes)
        for cells in ((folds * n_classes + y)[y == said], folds * n_classes + y, folds * n_classes + said)
    )
    shares = sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    beyond_chance, possible = (right - shares * called).sum(axis=0), (sizes - shares * sizes).sum(axis=0)
    right, sizes, called = right.sum(axis=0), sizes.sum(axis=0), called.sum(axis=0)
    expected = sizes * (called + (len(y) - sizes) * beyond_chance / np.maximum(possible, 1e-9)) / len(y)
    return np.where(possible > 0, np.clip(expected, 0, sizes), right)


def _counts(predictions: np.ndarray, y: np.ndarray, folding: Folding | None) -> list[np.ndarray]:
    """For each class: its right rows, those without what the folds' shares give, its rows, and its calls."""
    n_classes, said = predictions.shape[1], predictions.argmax(axis=1)
    right, sizes, called = (np.bincount(each, minlength=n_classes) for each in (y[y == said], y, said))
    if folding is None or (folding.even and not folding.few):
        return [right, right, sizes, called]
    return [right, _right_within_folds(y, said, folding.codes, n_classes), sizes, called]


def _cases_of_mean_precision(shares: np.ndarray, calls: np.ndarray) -> float:
    """The number of cases on which one precision would be as uncertain as the classes' weighted mean."""
    by_variance = 1 / np.sum(shares**2 / np.maximum(calls, FEWEST_CALLS))
    # An interval of n cases reaches 4 / (n + 4). It must hold what any one class's few calls leave open.
    return float(min(by_variance, np.min((calls + 4) / shares) - 4))


class Classes(Target):
    """`y` holds positions in `labels`, and a prediction is a probability for each label."""

    kind, loss_name, headings = "classes", "log loss", ("LogLoss", "CA")
    all_scores = (
        Score("AUC", "AUC", ranks=True),
        Score("CA", "accuracy"),
        Score("Balanced CA", "balanced accuracy"),
        Score("F1", "F1"),
        Score("Precision", "precision"),
        Score("Recall", "recall"),
        Score("MCC", "MCC", (-1, 1)),
        Score("LogLoss", loss_name, (0, np.inf), higher_is_better=False),
        Score("Average precision", "average precision", ranks=True),
    )
    deciding_score = "LogLoss"
    #: The position of the class that is scored against the rest. Without one, scores average the classes.
    focus: int | None = None
    #: The positions of the classes whose rankings are scored; by default, all.
    sought: tuple[int, ...] | None = None

    def __init__(self, labels: np.ndarray) -> None:
        self.labels = labels

    def checked(self, y: np.ndarray) -> np.ndarray:
        y = y.astype(np.intp)
        if np.ptp(y) == 0:
            raise ValueError(f"The data has only one class, '{self.labels[y[0]]}'; it needs two or more.")
        check_classes(self.n_outputs, y)
        return y

    def strata(self, y: np.ndarray) -> np.ndarray:
        return y

    def votes(self, predictions: np.ndarray) -> np.ndarray:
        return self.perfect(predictions.argmax(axis=1))

    def perfect(self, y: np.ndarray) -> np.ndarray:
        return one_hot(y, self.n_outputs)

    def prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.bincount(y, weights, self.n_outputs) / len(y)

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return log_losses(predictions, y)

    def errors(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (predictions.argmax(axis=1) != y).astype(float)

    def score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        return float(np.average(1 - self.errors(predictions, y), weights=weights))

    def scores(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        # Most come from three counts, because Orange's scorers are slow and fail on absent classes.
        n_rows, (right, earned, sizes, called) = len(y), _counts(predictions, y, folding)
        accuracy, shares = right.sum() / n_rows, sizes / n_rows
        spread = np.sqrt((1 - shares @ shares) * (1 - (called / n_rows) @ (called / n_rows)))
        auc, average_precision = self._ranking_scores(predictions, y, sizes, folding)
        return [
            auc,
            accuracy,
            (earned[sizes > 0] / sizes[sizes > 0]).mean(),
            *self._retrieval_scores(right, sizes, called),
            np.clip((earned.sum() - shares @ called) / n_rows / spread, -1, 1) if spread > 1e-12 else 0,
            log_losses(predictions, y).mean(),
            average_precision,
        ]

    def _ranking_scores(
        self, predictions: np.ndarray, y: np.ndarray, sizes: np.ndarray, folding: Folding | None
    ) -> tuple[float, float]:
        """AUC, weighted by each class's pairs of rows, and average precision, unweighted."""
        ranked = self._sought(sizes)
        scores = np.reshape([ranking_scores(predictions[:, i], y == i, folding) for i in ranked], (-1, 2))
        if not (known := np.isfinite(scores[:, 0])).any():
            return np.nan, np.nan
        pairs = (sizes * (len(y) - sizes))[ranked]
        return np.average(scores[known, 0], weights=pairs[known]), scores[known, 1].mean()

    def _sought(self, sizes: np.ndarray) -> list[int]:
        return [i for i in self.sought or range(len(sizes)) if sizes[i]]

    def _retrieval_scores(self, right: np.ndarray, sizes: np.ndarray, called: np.ndarray) -> np.ndarray:
        """F1, precision and recall: of the class in focus, or weighted by the classes' sizes."""
        totals = np.array([(sizes + called) / 2, called, sizes])
        by_class = right / np.where(totals > 0, totals, 1)
        if self.focus is None:
            return by_class @ sizes / sizes.sum()
        return by_class[:, self.focus] if sizes[self.focus] else np.full(3, np.nan)

    def chance_scores(self, priors: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        # Always naming one class does badly in these scores, so drawing classes at random counts too.
        scores, sizes = np.array(self.scores(priors, y, folding)), np.bincount(y, minlength=self.n_outputs)
        right = np.bincount(y, true_class_probabilities(priors, y), self.n_outputs)
        scores[3:6] = np.maximum(scores[3:6], self._retrieval_scores(right, sizes, priors.sum(axis=0)))
        if sought := self._sought(sizes):
            scores[-1] = np.mean([chance_average_precision(sizes[i], len(y)) for i in sought])
        return [0.5, *scores[1:]]

    def unearned(
        self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None
    ) -> dict[str, float]:
        # Naming a class more often raises its recall, and naming it at all raises F1 and precision.
        right, earned, sizes, called = _counts(predictions, y, folding)
        lucky = right - earned + sizes * called / len(y)
        f1, precision, recall = self._retrieval_scores(lucky, sizes, called)
        averaged = {"F1": f1, "Precision": precision}  # the averaged recall is the accuracy
        return averaged if self.focus is None else averaged | {"Recall": recall}

    def cases(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        n_rows, sizes = len(y), np.bincount(y, minlength=self.n_outputs)
        sides = sizes if self.focus is None else np.array([sizes[self.focus], n_rows - sizes[self.focus]])
        unlike, unlike_sides = (float(n_rows - counts @ counts / n_rows) for counts in (sizes, sides))
        balanced = np.count_nonzero(sizes) ** 2 / (1 / sizes[sizes > 0]).sum()
        calls = np.bincount(predictions.argmax(axis=1), minlength=self.n_outputs)
        found, called = n_rows, _cases_of_mean_precision(sizes[sizes > 0] / n_rows, calls[sizes > 0])
        if self.focus is not None:
            found, called = int(sizes[self.focus]), calls[self.focus]
        correlated, sought = min(n_rows, 2 * unlike), sizes[self._sought(sizes)]
        ranked = float(sought @ (1 - sought / n_rows))  # it compares two sides, so the smaller one limits it
        auc, mcc = unlike_sides, correlated
        if folding is not None and folding.few:  # it also moves with the class's share, which is unsure too
            ranked /= 2
        if folding is not None and not folding.even:  # these scores rest on the folds with several classes
            within, within_sides = (
                share_within_folds(each, folding.codes)
                for each in (y, y if self.focus is None else y == self.focus)
            )
            auc, ranked, balanced, mcc = (
                auc * within_sides,
                ranked * within_sides,
                balanced * within,
                mcc * within,
            )
        return [auc, n_rows, balanced, found, called, found, mcc, correlated, ranked]

    def cost_of_mistake(self, predictions: np.ndarray) -> float:
        runners_up = np.partition(predictions, -2, axis=1)[:, -2]
        return float(np.median(-np.log(np.maximum(runners_up, LEAST_PROBABILITY))))

    def focused_on(self, label: object, y: np.ndarray) -> Self:
        target, present = copy(self), np.unique(y)
        names = [str(each) for each in self.labels[present]]
        if label is not None:
            if str(label) not in names:
                raise ValueError(f"No row is of the target class '{label}'. The classes are {quoted(names)}.")
            target.focus = int(present[names.index(str(label))])
            target.sought = (target.focus,)
        elif len(present) == 2:
            target.sought = (int(min(present[::-1], key=np.bincount(y).__getitem__)),)
        return target

    def allowing_for(self, predictions: np.ndarray, trained_on: np.ndarray, y: np.ndarray) -> np.ndarray:
        # After n rows without a new class, the chance of one is about 1 in n + 1.
        sizes, trained = (np.bincount(each, minlength=self.n_outputs) for each in (y, trained_on))
        unseen = (sizes > 0) & (trained == 0)
        if not unseen.any():
            return predictions
        return (predictions * len(trained_on) + unseen / unseen.sum()) / (len(trained_on) + 1)

    def shifted(self, predictions: np.ndarray, prior: np.ndarray, new_prior: np.ndarray) -> np.ndarray:
        odds = np.maximum(predictions, LEAST_PROBABILITY) / np.maximum(prior, LEAST_PROBABILITY) * new_prior
        return odds / odds.sum(axis=1, keepdims=True)

    def describe(self, y: np.ndarray) -> str:
        present, sizes = np.unique(y, return_counts=True)
        if len(present) > MOST_CLASSES_DESCRIBED:
            return f"{len(present)} classes of {sizes.min()} to {sizes.max()} rows"
        return ", ".join(f"{size} '{self.labels[i]}'" for i, size in zip(present, sizes, strict=True))

    def describe_scores(self) -> str:
        if self.focus is not None:
            label = self.labels[self.focus]
            return f"AUC, F1, precision, recall and average precision are for the class '{label}'."
        sought = f"for the class '{self.labels[self.sought[0]]}'" if self.sought else "their plain mean"
        return (
            "F1, precision and recall are averages over the classes, weighted by their sizes; "
            f"average precision is {sought}."
        )
