"""Multi-view stacking as an Orange learner and model."""

from .learner import MultiViewStackingLearner
from .model import MultiViewStackingModel

__all__ = ["MultiViewStackingLearner", "MultiViewStackingModel"]
