"""What a stack does for survival alone: it refuses some options, and gives curves and risk groups."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base import Trainer
from ..data.dataset import Features
from ..limits import check_count
from ..stacking.build import COMBINERS, Settings, build_stack
from ..stacking.combiners.cox import Hazards, suits_survival
from ..stacking.missing_views import Combinations
from ..stacking.model import FittedStack
from ..stacking.stack import Stack
from ..views.selection import Columns, Views
from .auto import SurvivalAuto
from .cox import PartialLikelihood, survival_at

SURVIVAL_COMBINERS = {name: combiner for name, combiner in COMBINERS.items() if suits_survival(combiner)}
GROUP_NAMES = {2: ("low", "high"), 3: ("low", "medium", "high")}


def build_survival_stack(
    settings: Settings,
    views: Views,
    columns: Columns,
    adapt: Callable[[Any], Trainer],
    prepare: Callable[[Trainer], Trainer] = lambda trainer: trainer,
) -> tuple[Stack, list[int]]:
    """Return what `build_stack` does, but refuse the options that are made for classes or numbers."""
    name = settings.meta_learner
    if isinstance(name, str) and name not in SURVIVAL_COMBINERS:
        raise ValueError(
            f"The combiner '{name}' does not work on survival. Choose the pool or the plain average, "
            "or use a survival learner as the meta-learner."
        )
    if settings.meta_features != Settings.meta_features:
        raise ValueError(
            f"The meta-features '{settings.meta_features}' need classes, but the target is survival."
        )
    if settings.class_weight is not None:
        raise ValueError(
            "The target holds survival, so there are no classes to balance. Untick 'Balance the classes'."
            " In a script, leave class_weight unset."
        )
    return build_stack(settings, views, columns, adapt, prepare, SurvivalAuto())


def survival_of(
    combinations: Combinations, predictions: np.ndarray, passed: Features, times: Any
) -> np.ndarray:
    """Return the probability of having had no event, of shape (n_samples, n_times).

    Each set of views has a baseline of its own, so the curve of a row that lacks a view is calibrated too.
    """
    times, data = _checked_times(times), combinations.held_out.data
    risks = combinations.predict(predictions, passed)[:, 0]
    survival = np.empty((len(risks), len(times)))
    for positions, rows in combinations.rows_served(predictions).items():
        if positions:
            hazards = combinations.of(positions)
            assert isinstance(hazards, Hazards)
            baseline = hazards.baseline_hazard
        else:
            baseline = PartialLikelihood(data.y, data.weights).baseline_hazard(np.zeros(len(data)))
        survival[rows] = survival_at(baseline, risks[rows], times)
    return survival


def predict_survival(stack: FittedStack, features: Features, times: Any) -> np.ndarray:
    """Return each row's probability of having had no event at each of the times."""
    if not len(features):
        return np.zeros((0, len(_checked_times(times))))
    passed = features.select(stack.pass_through)
    return survival_of(stack.combinations, stack.predict_members(features), passed, times)


def _checked_times(times: Any) -> np.ndarray:
    checked = np.atleast_1d(np.asarray(times, dtype=float))
    if checked.ndim != 1 or not (checked >= 0).all():
        raise ValueError("The times must be a number or a list of numbers, and none may be negative or NaN.")
    return checked


def event_times(stack: FittedStack) -> np.ndarray:
    """Return the distinct times of the training rows' events. The curves step down only there."""
    y = stack.held_out.data.y
    return np.unique(y["duration"][y["event"]])


def risk_groups(combinations: Combinations, risks: np.ndarray, n_groups: int) -> np.ndarray:
    """Return each risk's group, from 0 for the lowest. The cuts split the held-out training rows evenly."""
    return groups_of(risks, held_out_risks(combinations), n_groups)


def predict_risk_groups(stack: FittedStack, features: Features, n_groups: int) -> np.ndarray:
    """Return each row's risk group. A row without any view gets -1, since nothing is known of its risk."""
    predictions = stack.predict_needed(features)
    risks = stack.combine(predictions, features)[:, 0] if len(features) else np.empty(0)
    groups = risk_groups(stack.combinations, risks, n_groups)
    return np.where(np.isnan(predictions[:, :, 0]).all(axis=0), -1, groups)


def held_out_risks(combinations: Combinations) -> np.ndarray:
    """Return the combined risks of the training rows that were held out."""
    held_out = combinations.held_out
    return combinations.predict(held_out.predictions, held_out.data.features)[held_out.covered, 0]


def groups_of(risks: np.ndarray, reference: np.ndarray, n_groups: int) -> np.ndarray:
    """Return each risk's group, by cuts that split the `reference` risks evenly."""
    check_count("The number of risk groups", n_groups, 2)
    return np.searchsorted(np.quantile(reference, np.arange(1, n_groups) / n_groups), risks)


def group_names(n_groups: int) -> tuple[str, ...]:
    """Return the names of the risk groups, from the lowest."""
    return GROUP_NAMES.get(n_groups) or tuple(str(number + 1) for number in range(n_groups))
