"""A categorical target."""

import numpy as np
from scipy.stats import rankdata

from ..data.matrices import one_hot
from ..limits import check_classes
from .base import Target

#: Log loss counts a smaller probability as this one, as scikit-learn and Test and Score do.
LEAST_PROBABILITY = float(np.finfo(float).eps)


def true_class_probabilities(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the clipped probability of each row's class. The last two axes are rows and classes."""
    return np.maximum(probabilities[..., np.arange(len(y)), y], LEAST_PROBABILITY)


def log_losses(probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return each row's log loss."""
    return -np.log(true_class_probabilities(probabilities, y))


class Classes(Target):
    """`y` holds positions in `labels`, and a prediction is a probability for each label."""

    kind, loss_name, headings = "classes", "log loss", ("LogLoss", "CA")
    score_names = ("AUC", "CA", "Balanced CA", "F1", "Precision", "Recall", "MCC", "LogLoss")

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

    def scores(self, predictions: np.ndarray, y: np.ndarray) -> list[float]:
        # All come from one confusion matrix, because Orange's scorers are slow and fail on absent classes.
        n_rows, n_classes = predictions.shape
        matrix = np.bincount(y * n_classes + predictions.argmax(axis=1), minlength=n_classes**2)
        matrix = matrix.reshape(n_classes, -1)
        right, sizes, called = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
        accuracy, shares = right.sum() / n_rows, sizes / n_rows
        spread = np.sqrt((1 - shares @ shares) * (1 - (called / n_rows) @ (called / n_rows)))
        rank_sums = np.bincount(y, rankdata(predictions, axis=0)[np.arange(n_rows), y], n_classes)
        return [
            (rank_sums - sizes * (sizes + 1) / 2).sum() / (sizes @ (n_rows - sizes)),
            accuracy,
            (right[sizes > 0] / sizes[sizes > 0]).mean(),
            shares @ (2 * right / np.maximum(sizes + called, 1)),
            shares @ (right / np.maximum(called, 1)),
            accuracy,  # recall, weighted by the classes' sizes
            (accuracy - shares @ called / n_rows) / spread if spread > 1e-12 else 0,
            log_losses(predictions, y).mean(),
        ]
