"""The scores of each model, as Test and Score defines them, and their margins."""

import numpy as np
from Orange.data import Table

from ...core.data.dataset import Dataset
from ...core.evaluation.comparison import Comparison
from ..data.tables import labelled_table

LOWER_IS_BETTER = frozenset(["LogLoss", "MSE", "RMSE", "MAE"])


def possible_values(score: str) -> tuple[float, float]:
    """The least and the greatest that a score can be."""
    return (0, np.inf) if score in LOWER_IS_BETTER else ({"R2": -np.inf, "MCC": -1}.get(score, 0), 1)


def score_tables(comparison: Comparison, tested: Dataset) -> tuple[Table, Table]:
    """Return the scores over all `tested` rows at once, and half the 95% interval of each."""
    target, blocks, scores, margins = tested.target, comparison.blocks, [], []
    # A block may have a single class, where some scores are undefined.
    with np.errstate(divide="ignore", invalid="ignore"):
        for predictions in comparison.predictions.values():
            scores.append(target.scores(predictions, tested.y))
            by_block = [target.scores(predictions[places], tested.y[places]) for places in blocks.places]
            margins.append([blocks.margin(column) for column in zip(*by_block, strict=True)])
    models = {"Model": list(comparison.predictions)}
    return (
        labelled_table("Scores", target.score_names, np.array(scores), models),
        labelled_table("Margins", target.score_names, np.array(margins), models),
    )
