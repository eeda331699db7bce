"""The scikit-learn face. It needs neither Orange nor Qt."""

from ..core.folds import Holdout, Repeated, TimeSeries
from ..core.messages import LearnerError, ViewWarning
from .blending import BlendingTransformer
from .paper import MultiViewStacking, load_example_data
from .stacking import MultiViewStackingClassifier, MultiViewStackingRegressor

__all__ = [
    "BlendingTransformer",
    "Holdout",
    "LearnerError",
    "MultiViewStacking",
    "MultiViewStackingClassifier",
    "MultiViewStackingRegressor",
    "Repeated",
    "TimeSeries",
    "ViewWarning",
    "load_example_data",
]
