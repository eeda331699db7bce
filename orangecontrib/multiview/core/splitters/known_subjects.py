"""Folds in time order can train and test on the same subjects."""

from collections.abc import Sequence

import numpy as np

from ..data.dataset import Dataset
from .kfold import Fold

#: Ends the description of such folds.
OF_KNOWN_SUBJECTS = ", testing known subjects"
#: The settings that hold out whole subjects instead, as a widget and as a script name them.
AUTOMATIC = "'Automatic' under 'Hold rows out by' in Multi-View Stacking", "blending='auto'"
CROSS_VALIDATION = "'Cross validation' under 'Test by'", "by_time=False"


def count_known_subjects(data: Dataset, folds: Sequence[Fold], cures: Sequence[tuple[str, str]]) -> int:
    """Return the number of subjects that some fold both trains and tests on.

    If there are any and no subject's target ever changes, raise an error that names the settings in `cures`.
    """
    if data.groups is None:
        return 0
    groups = np.unique(data.groups, return_inverse=True)[1]
    known = np.unique(np.concatenate([np.intersect1d(groups[train], groups[test]) for train, test in folds]))
    pairs = groups * len(data) + np.unique(data.y, return_inverse=True)[1]
    if len(known) and len(np.unique(pairs)) == groups.max() + 1:
        in_widgets, in_scripts = (" and ".join(names) for names in zip(*cures, strict=True))
        raise ValueError(
            "The target never changes within a subject, and time order trains and tests on the same "
            "subjects, so a score would only measure how well they are recognised. "
            f"Choose {in_widgets}. In a script, use {in_scripts}."
        )
    return len(known)
