"""The kinds of target. Each knows its own prior, loss and scores."""

from .base import Folding, Score, Target
from .classes import Classes, log_losses
from .numbers import Numbers
from .survival import Survival

#: The names of the scores, of any kind of target, in which lower is better.
LOWER_IS_BETTER = frozenset(
    score.name for kind in Target.__subclasses__() for score in kind.all_scores if not score.higher_is_better
) | {kind.headings[0] for kind in Target.__subclasses__()}

__all__ = ["LOWER_IS_BETTER", "Classes", "Folding", "Numbers", "Score", "Survival", "Target", "log_losses"]
