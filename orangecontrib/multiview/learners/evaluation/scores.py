"""The scores of each model, as Test and Score defines them, and their margins."""

import numpy as np
from Orange.data import Table
from Orange.evaluation import Results
from scipy.stats import rankdata

from ...core.evaluation.intervals import Blocks
from ..data.tables import labelled_table

CLASSIFICATION = ["AUC", "CA", "Balanced CA", "F1", "Precision", "Recall", "MCC", "LogLoss"]
REGRESSION = ["RMSE", "MAE", "R2"]
LOWER_IS_BETTER = frozenset(["LogLoss", "MSE", "RMSE", "MAE"])


def possible_values(score: str) -> tuple[float, float]:
    """The least and the greatest that a score can be."""
    return (0, np.inf) if score in LOWER_IS_BETTER else ({"R2": -np.inf, "MCC": -1}.get(score, 0), 1)


def score_tables(results: Results, blocks: Blocks) -> tuple[Table, Table]:
    """Over all test rows at once, and half the 95% interval of each."""
    regression = results.probabilities is None
    score, names = (_of_numbers, REGRESSION) if regression else (_of_classes, CLASSIFICATION)
    scores, margins = [], []
    # A block may have a single class, where some scores are undefined.
    with np.errstate(divide="ignore", invalid="ignore"):
        for predictions in results.predicted if regression else results.probabilities:
            scores.append(score(results.actual, predictions))
            by_block = [score(results.actual[places], predictions[places]) for places in blocks.places]
            margins.append([blocks.margin(column) for column in zip(*by_block, strict=True)])
    models = {"Model": results.learner_names}
    return labelled_table("Scores", names, np.array(scores), models), labelled_table(
        "Margins", names, np.array(margins), models
    )


def _of_numbers(actual: np.ndarray, predicted: np.ndarray) -> list[float]:
    squared = np.mean((predicted - actual) ** 2)
    return [np.sqrt(squared), np.abs(predicted - actual).mean(), 1 - squared / actual.var()]


def _of_classes(actual: np.ndarray, probabilities: np.ndarray) -> list[float]:
    """From one confusion matrix: Orange's scorers are slow, and fail on absent classes."""
    y, (n_rows, n_classes) = actual.astype(int), probabilities.shape
    matrix = np.bincount(y * n_classes + probabilities.argmax(axis=1), minlength=n_classes**2).reshape(
        n_classes, -1
    )
    right, sizes, called = np.diag(matrix), matrix.sum(axis=1), matrix.sum(axis=0)
    accuracy, shares = right.sum() / n_rows, sizes / n_rows
    spread = np.sqrt((1 - shares @ shares) * (1 - (called / n_rows) @ (called / n_rows)))
    rank_sums = np.bincount(y, rankdata(probabilities, axis=0)[np.arange(n_rows), y], n_classes)
    return [
        (rank_sums - sizes * (sizes + 1) / 2).sum() / (sizes @ (n_rows - sizes)),
        accuracy,
        (right[sizes > 0] / sizes[sizes > 0]).mean(),
        shares @ (2 * right / np.maximum(sizes + called, 1)),
        shares @ (right / np.maximum(called, 1)),
        accuracy,  # recall, weighted by the classes' sizes
        (accuracy - shares @ called / n_rows) / spread if spread > 1e-12 else 0,
        -np.log(np.maximum(probabilities[np.arange(n_rows), y], np.finfo(float).eps)).mean(),
    ]
