"""What a reader must know in order not to misread a comparison."""

import numpy as np

from ..exceptions import counted, quoted
from .comparison import Comparison
from .sentences import listed, number, on_absence

#: A score of the pooled folds gets a note if it exceeds the table's by more than this.
MOST_POOLED_EXCESS = 0.03


def on_known_subjects(count: int) -> list[str]:
    """Return a note if folds in time order both train and test on `count` subjects."""
    note = (
        f"In time order, the models are trained and tested on the same subjects ({count} of them). The "
        "scores hold for later rows of known subjects, and may be too good for new subjects."
    )
    return [note] if count else []


def on_pooling(comparison: Comparison) -> list[str]:
    """Return a note if AUC or balanced accuracy looks better in the widgets that pool the folds."""
    scoring, parts = comparison.scoring, []
    if not len(scoring.target.labels) or scoring.design.folding.even:
        return []
    pooled = {
        model: dict(zip(scoring.names, scoring.target.scores(predictions, scoring.y), strict=True))
        for model, predictions in comparison.predictions.items()
    }
    for score in (score for score in scoring.scores if score.name in ("AUC", "Balanced CA")):
        pairs = [(pooled[key][score.name], own[score.name].value) for key, own in comparison.scores.items()]
        excess = np.nan_to_num([high - low for high, low in pairs])
        if excess.max() > MOST_POOLED_EXCESS:
            model, (high, low) = list(pooled)[excess.argmax()], pairs[excess.argmax()]
            parts.append(f"the {score.phrase} of '{model}' is {number(high)} (in the table, {number(low)})")
    note = (
        "The folds differ in their shares of the classes, which flatters the scores of ROC Analysis, "
        f"Confusion Matrix and the tab By class. Pooled over the folds as they are there, {listed(parts)}. "
        "Report the table's scores, and choose 'Mean TP Rate' in ROC Analysis."
    )
    return [note] if parts else []


def notes(comparison: Comparison) -> list[str]:
    """Return what a reader must know in order not to misread the figures."""
    design, found = comparison.scoring.design, []
    score = comparison.scoring.scores[0]
    for view in comparison.telling:
        finding = on_absence(view, score, comparison.absence[view][score.name], comparison.chance[score.name])
        found.append(
            f"{finding} That view's scores and contribution count only what its values say. Combined models "
            "may use its absence."
        )
    if comparison.weighted:
        found.append(
            "The stack weighs the classes, so it predicts a rare class more often and has a worse log loss. "
            "Judge it by balanced accuracy rather than by recall alone. The table shows the stack with the "
            "weights, but its gains over other models are measured without them."
        )
    if count := design.n_unforeseen:
        found.append(
            f"For {counted(count, 'tested row')}, the training rows had no example of the class. "
            "Every model gives such a class the same small probability."
        )
    stack = list(comparison.scores.values())[-1]
    if undefined := [name for name, estimate in stack.items() if np.isnan(estimate.value)]:
        advice = " Try fewer folds." if len(design.folds) > 1 else ""
        found.append(
            f"{quoted(undefined)} cannot be computed, because the targets of the rows that are tested "
            f"together are too alike.{advice}"
        )
    return found + on_pooling(comparison)
