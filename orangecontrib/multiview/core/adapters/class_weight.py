"""Finds the weighting of classes that a learner of any library was told to use."""

from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.pipeline import Pipeline

BALANCED = "balanced"
#: The parameters under which wrappers, searches, ensembles and stacks keep other learners.
_HOLDERS = (
    *("meta_learner", "final_estimator", "aggregate"),
    *("learner", "learners", "base_learner", "estimator", "estimators", "base_estimator"),
)


def class_weight_of(learner: Any) -> Any:
    """Return "balanced", a mapping from classes to weights, a tuple of weights by position, or None."""
    return next(_requests(learner), None)


def _requests(learner: Any) -> Iterator[Any]:
    if isinstance(learner, Pipeline):
        # Earlier steps, such as a selector with a weighted model, do not move the probabilities.
        learner = [step for _, step in learner.steps[:-1] if hasattr(step, "fit_resample")] + [learner[-1]]
    if isinstance(learner, Mapping | list | tuple):
        for each in learner.values() if isinstance(learner, Mapping) else learner:
            yield from _requests(each)
        return
    if type(learner).__name__.startswith("Calibrated"):
        return  # it was asked to restore the classes' true shares
    parameters = dict(getattr(learner, "__dict__", {}))
    for name in ("kwargs", "_params", "params"):  # where Orange's learners keep theirs
        if isinstance(parameters.get(name), Mapping):
            parameters |= parameters[name]
    if (own := _own_request(parameters)) is not None:
        yield own
    for holder in _HOLDERS:
        if parameters.get(holder) is not None:
            yield from _requests(parameters[holder])


def _own_request(parameters: Mapping[str, Any]) -> Any:
    if isinstance(class_weight := parameters.get("class_weight"), Mapping):
        return class_weight
    if class_weight in (BALANCED, "balanced_subsample"):
        return BALANCED
    if parameters.get("scale_pos_weight") not in (None, 1):  # XGBoost, LightGBM and CatBoost
        return 1, parameters["scale_pos_weight"]
    sampling = parameters.get("sampling_strategy")  # imbalanced-learn
    return BALANCED if parameters.get("is_unbalance") or isinstance(sampling, str) else None
