"""Multi-view stacking for Orange. The scikit-learn API is `orangecontrib.multiview.estimators`."""

import sys
from importlib import import_module
from typing import Any

from .persistence.format_1 import FormerModules

sys.meta_path.append(FormerModules())

# Resolved on first use, so that importing `estimators` loads neither Orange nor Qt.
_HOMES = {
    "LearnerError": "core.exceptions",
    "LeakageWarning": "core.exceptions",
    "ViewWarning": "core.exceptions",
    "ChunkWarning": "core.chunks.trainer",
    "Holdout": "core.splitters",
    "Repeated": "core.splitters",
    "TimeSeries": "core.splitters",
    "assign_views": "learners.views.assignment",
    "views_of": "learners.views.marks",
    "join_views": "learners.joining.join",
    "window_signals": "learners.signals",
    "propose_views": "learners.views.proposals",
    "suspect_columns": "learners.data.suspects",
    "summarise_views": "learners.views.marks",
    "select_view": "learners.views.marks",
    "rows_lacking": "learners.views.marks",
    "MultiViewStackingLearner": "learners.stacking.learner",
    "MultiViewStackingModel": "learners.stacking.model",
    "SurvivalStackingModel": "learners.stacking.survival",
    "evaluate_views": "learners.evaluation",
    "ViewEvaluation": "learners.evaluation",
    "evaluate_features": "learners.explanation.stability",
    "BaggedLearner": "learners.ensembles",
    "BoostedLearner": "learners.ensembles",
    "ForestLearner": "learners.ensembles",
    "OOBImportance": "learners.ensembles.importance",
    "ChunkLearner": "learners.chunks.learner",
    "ChunkModel": "learners.chunks.learner",
    "load_sample": "learners.data.samples",
    "list_samples": "learners.data.samples",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
