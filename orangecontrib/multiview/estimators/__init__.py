"""The scikit-learn face. It needs neither Orange nor Qt."""

from ..core.messages import LearnerError, ViewWarning
from .paper import MultiViewStacking, load_example_data
from .stacking import MultiViewStackingClassifier, MultiViewStackingRegressor

__all__ = [
    "LearnerError",
    "MultiViewStacking",
    "MultiViewStackingClassifier",
    "MultiViewStackingRegressor",
    "ViewWarning",
    "load_example_data",
]
