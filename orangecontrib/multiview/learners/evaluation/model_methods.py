"""The sentences of a Methods paragraph that describe the stack."""

from collections.abc import Iterator, Mapping

from ...core.evaluation.comparison import Comparison
from ...core.evaluation.sentences import listed
from ...core.stacking.combiners.learned import MetaLearner
from ...core.targets import Survival
from ..stacking.learner import MultiViewStackingLearner, Task
from .parameters import DEFAULTS, as_call, described

_WEIGHTS = "a weighted mean with non-negative weights"
_CALIBRATED = ", followed by isotonic calibration"
#: What each built-in combiner is, for each kind of target. For numbers, the rest are the same as "weights".
_COMBINERS = {
    "classes": {
        "pool": "a softmax of their weighted log-probabilities, with non-negative weights",
        "average": "their plain mean",
        "weights": _WEIGHTS,
        "class-weights": f"{_WEIGHTS} for each class",
        "calibrated-weights": f"{_WEIGHTS}{_CALIBRATED}",
        "calibrated-class-weights": f"{_WEIGHTS} for each class{_CALIBRATED}",
        "layered": "a fixed mixture of four weighted means, two of them calibrated",
        "sparse": "a softmax of the weighted log-probabilities that a non-negative lasso selected",
    },
    "numbers": {
        "pool": "non-negative least squares",
        "average": "their plain mean",
        "sparse": "non-negative least squares on the learners that a non-negative lasso selected",
    },
    "survival": {"pool": "a Cox model with non-negative weights", "average": "their plain mean"},
}
_AUTO = (
    "Auto is the default learner of Orange3-MultiView. It blends ridge, kernel and tree models by their "
    "held-out errors."
)
_SURVIVAL_AUTO = (
    "Auto is the default learner of Orange3-MultiView. It fits a ridge-penalised Cox model, and adds a "
    "flexible regression of the martingale residuals if that raises the held-out likelihood."
)


def on_models(learner: MultiViewStackingLearner, task: Task) -> Iterator[str]:
    """Yield sentences on the learners, the preprocessing and the combiner."""
    stack = task.stack
    names: dict[str, dict[str, None]] = {}
    for member in stack.members:
        if not member.spans:
            names.setdefault(str(member.view), {}).update(
                {described(each): None for each in member.trainer.leaves()}
            )
    views_by_learners: dict[str, list[str]] = {}
    for view, some in names.items():
        views_by_learners.setdefault(listed(list(some)), []).append(view)
    where = [
        f"{some} on {'each view' if len(views_by_learners) == 1 else listed(views)}"
        for some, views in views_by_learners.items()
    ]
    together = ", and also Auto on all views together" if stack.members[-1].spans else ""
    is_survival = isinstance(task.data.target, Survival)
    yield "We used multi-view stacking (Wolpert, 1992; Garcia-Ceja et al., 2018)."
    yield f"We trained {'; '.join(where)}{together}."
    if any(name != "Auto" for some in names.values() for name in some):
        yield DEFAULTS
    if any("Auto" in some for some in names.values()):
        yield _SURVIVAL_AUTO if is_survival else _AUTO
    if preprocessors := [*map(as_call, learner.active_preprocessors)]:
        yield f"Preprocessing ({listed(preprocessors)}) was fitted on each view within each training set."
    yield _on_combiner(task)
    if is_survival:
        yield (
            "Survival curves came from a proportional hazards model of the combined risk (Cox, 1972), with "
            "Efron's handling of ties."
        )


def _on_combiner(task: Task) -> str:
    combiner = task.stack.combiner
    if isinstance(combiner, MetaLearner):
        how = f"the meta-learner {described(combiner.member.trainer)}"
    else:
        what = task.data.target.choose(**_COMBINERS).get(combiner.name, _WEIGHTS)
        how = f"{what} (the combiner '{combiner.name}')"
    passed = [task.data.features.names[column] for column in task.stack.pass_through]
    also = f", which also received {listed(passed)}" if passed else ""
    return (
        f"The learners' predictions were combined by {how}{also}. The combiner saw only predictions for rows "
        "that had been held out of the learners' training."
    )


def on_class_weights(task: Task, comparison: Comparison) -> str:
    """Return a sentence on how the classes were weighted, if they were."""
    if not comparison.weighted:
        return ""
    weights = task.stack.combiner.class_weight
    if isinstance(weights, Mapping):
        how = f"({', '.join(f'{label}: {weight:g}' for label, weight in weights.items())})"
    else:
        how = "as the views' learners did" if weights is None else "as if all were equally common"
    return f"The combiner weighed the classes {how}, except where gains over other models were measured."
