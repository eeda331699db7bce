"""Notices when a model is scored on subjects that it was trained on.

Test and Score gives a model rows with their targets, and Predictions does not, except for survival. The
subjects are read from the training table, which a saved model does not keep.
"""

import inspect
import warnings
from collections.abc import Iterator
from types import FrameType

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ...core.data.spellings import first_spellings
from ...core.exceptions import LeakageWarning, quoted
from .cells import as_categories
from .id_subjects import with_subjects_like

CHOICES = ("warn", "error", "allow")
#: The title of the widgets' switch, which the error names.
SWITCH = "Allow scoring on known subjects"
PREDICTIONS_WIDGET = "Orange.widgets.evaluate.owpredictions"


def check_known_subjects_choice(choice: object) -> None:
    """Refuse a value of `known_subjects` that is none of the choices."""
    if choice not in CHOICES:
        raise ValueError(f"known_subjects must be one of {quoted(CHOICES)}, not {choice!r}.")


def check_subjects(training: Table, data: Table, group: str, choice: str, learner_name: str) -> None:
    """Warn of, or refuse, `data` that has targets for subjects of the training table."""
    data = with_subjects_like(data, training.domain, group)
    if (
        choice == "allow"
        or len(data.domain.class_vars) != len(training.domain.class_vars)
        or group not in data.domain
    ):
        return
    if np.array_equal(data.ids, training.ids):
        return  # the training score was asked for, which nobody takes for a score on new subjects
    if len(data.domain.class_vars) > 1 and any(
        frame.f_globals.get("__name__") == PREDICTIONS_WIDGET for frame in _callers()
    ):
        return  # that widget hides a single target from the model, but not the two of survival
    known, tested = _subjects(training, group), _subjects(data, group)
    if not (count := int(np.sum(first_spellings([*known, *tested])[len(known) :] < len(known)))):
        return
    finding = (
        f"The model was trained on {count} of the {len(tested)} subjects in '{group}' that it is tested on, "
        "so its score would be too good for new subjects."
    )
    if choice == "error" and not _is_inside_a_fit():
        raise ValueError(
            f"{finding} In Test and Score, choose 'Cross validation by feature' and '{group}', or use "
            f"test data of other subjects. To score it anyway, tick '{SWITCH}' in {learner_name}."
        )
    warnings.warn(
        f"{finding} Hold out whole subjects, as CrossValidationFeature and evaluate_views do. "
        "If this is meant, give the learner known_subjects='allow'.",
        LeakageWarning,
        stacklevel=3,
    )


def _subjects(data: Table, group: str) -> list[str]:
    """The names of the subjects that have a row with a target."""
    variable, codes = as_categories(data, data.domain[group])
    codes = codes[~np.isnan(data.Y).reshape(len(data), -1).any(axis=1)].astype(float)
    return [variable.values[int(code)] for code in np.unique(codes[~np.isnan(codes)])]


def _is_inside_a_fit() -> bool:
    """Whether another learner is scoring the model for its own use, as Orange's Stacking does.

    No figure is shown then, and Orange would swallow an error and train on uninitialised memory.
    """
    return any(frame.f_code is Learner.__call__.__code__ for frame in _callers())


def _callers() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame is not None:
        yield frame
        frame = frame.f_back
