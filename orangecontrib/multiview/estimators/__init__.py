"""The scikit-learn API. It needs neither Orange nor Qt."""

from ..core.chunks.trainer import ChunkWarning
from ..core.exceptions import LearnerError, ViewWarning
from ..core.splitters import Holdout, Repeated, TimeSeries
from .blending import BlendingTransformer
from .chunks import ChunkClassifier
from .paper import MultiViewStacking, load_example_data
from .stacking import MultiViewStackingClassifier, MultiViewStackingRegressor
from .survival import MultiViewStackingSurvival
from .views import concatenate_views

__all__ = [
    "BlendingTransformer",
    "ChunkClassifier",
    "ChunkWarning",
    "Holdout",
    "LearnerError",
    "MultiViewStacking",
    "MultiViewStackingClassifier",
    "MultiViewStackingRegressor",
    "MultiViewStackingSurvival",
    "Repeated",
    "TimeSeries",
    "ViewWarning",
    "concatenate_views",
    "load_example_data",
]
