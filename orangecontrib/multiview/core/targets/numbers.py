"""A numeric target."""

import numpy as np

from .base import Folding, Score, Target


class Numbers(Target):
    """A prediction is one number."""

    kind, loss_name, headings = "numbers", "squared error", ("MSE", "R2")
    all_scores = (
        Score("RMSE", "RMSE", (0, np.inf), higher_is_better=False),
        Score("MAE", "MAE", (0, np.inf), higher_is_better=False),
        Score("R2", "R2", (-np.inf, 1)),
        Score("MSE", loss_name, (0, np.inf), higher_is_better=False, listed=False),
    )
    deciding_score = "MSE"

    def perfect(self, y: np.ndarray) -> np.ndarray:
        return y[:, None]

    def prior(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.array([np.average(y, weights=weights)])

    def losses(self, predictions: np.ndarray, y: np.ndarray) -> np.ndarray:
        return (predictions[:, 0] - y) ** 2

    def score(self, predictions: np.ndarray, y: np.ndarray, weights: np.ndarray | None = None) -> float:
        variance = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        return float(1 - np.average(self.losses(predictions, y), weights=weights) / (variance or np.nan))

    def scores(self, predictions: np.ndarray, y: np.ndarray, folding: Folding | None = None) -> list[float]:
        losses = self.losses(predictions, y)
        return [np.sqrt(losses.mean()), np.sqrt(losses).mean(), self.score(predictions, y), losses.mean()]

    def describe(self, y: np.ndarray) -> str:
        return f"mean {y.mean():.4g}, standard deviation {y.std(ddof=1):.4g}"
