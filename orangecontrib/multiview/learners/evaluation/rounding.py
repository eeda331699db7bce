"""Sets rounding error to zero, so that no table, plot or sentence shows a score such as 3.72e-16."""

from dataclasses import fields, replace
from typing import Any

from ...core.evaluation.comparison import BestSubset, Comparison, Rival
from ...core.evaluation.intervals import Estimate
from ...core.evaluation.sentences import without_rounding


def tidied(comparison: Comparison) -> Comparison:
    """Return the comparison with every score and gain `without_rounding`."""
    scores = {score.name: score for score in comparison.scoring.scores}

    def tidy(part: Any, name: str = "") -> Any:
        """`name` is the innermost key so far, which for a number is its score."""
        if isinstance(part, float) and name in scores:
            return without_rounding(part, scores[name], comparison.chance[name])
        if isinstance(part, dict):
            return {key: tidy(each, key) for key, each in part.items()}
        if isinstance(part, Estimate | Rival | BestSubset):
            return type(part)(*(tidy(each, name) for each in part))
        return [*map(tidy, part)] if isinstance(part, list) else part

    parts = {field.name: tidy(getattr(comparison, field.name)) for field in fields(comparison)}
    return replace(comparison, **parts)
