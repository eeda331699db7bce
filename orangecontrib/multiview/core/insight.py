"""What a fitted stack's held-out predictions tell, with no further first-level fit."""

from collections.abc import Iterable

import numpy as np

from .combiners.base import Combiner, own_folds
from .dataset import Dataset, Features
from .evaluation.subsets import losses
from .fitted import FittedStack
from .held_out import Combinations, HeldOut
from .workers import Progress


def what_views_say(fitted: FittedStack, predictions: np.ndarray, passed: Features) -> dict[str, np.ndarray]:
    """From the members' predictions to each view's; NaN where a row lacks the view."""
    said = {}
    for view, positions in fitted.members_by_view.items():
        said[view] = fitted.only(positions).combinations.predict(predictions[positions], passed)
        said[view][np.isnan(predictions[positions, :, 0]).all(axis=0)] = np.nan
    return said


def score(predictions: np.ndarray, data: Dataset) -> float:
    """Accuracy, or R2, over the rows that have a prediction."""
    rows = np.flatnonzero(~np.isnan(predictions[:, 0]))
    if not len(rows):
        return np.nan
    if data.classes is None:
        return float(1 - losses(predictions, data)[rows].mean() / (data.y[rows].var() or np.nan))
    return float(np.mean(predictions[rows].argmax(axis=1) == data.y[rows]))


def view_scores(fitted: FittedStack) -> dict[str, float]:
    """Each view's `score` on its held-out predictions."""
    held_out = fitted.held_out
    said = what_views_say(fitted, held_out.predictions, held_out.data.features)
    return {view: score(predictions, held_out.data) for view, predictions in said.items()}


def compare_combiners(fitted: FittedStack, combiners: Iterable[Combiner], progress: Progress) -> np.ndarray:
    """For each combiner, its mean loss and its `score`, cross-validated on the held-out predictions."""
    rows, seed = fitted.held_out.covered, fitted.combinations.seed
    predictions, data = fitted.held_out.predictions[:, rows], fitted.held_out.data.take(rows)
    if not (folds := own_folds(data, seed)):
        raise ValueError("There are too few held-out rows, or groups, to compare combiners.")
    tested, results, combiners = data.take(np.concatenate([fold.test for fold in folds])), [], list(combiners)
    for number, combiner in enumerate(combiners):
        on_views = [
            i for i, member in enumerate(fitted.members) if not (member.spans and combiner.selects_views)
        ]
        parts: list[np.ndarray] = []
        for train, test in folds:
            progress((number + len(parts) / len(folds)) / len(combiners))
            fit = Combinations(
                combiner, HeldOut(fitted.members, predictions[:, train], data.take(train)), seed
            )
            parts.append(fit.among(on_views).predict(predictions[:, test], data.features.take(test)))
        results.append([losses(np.vstack(parts), tested).mean(), score(np.vstack(parts), tested)])
    return np.array(results)
