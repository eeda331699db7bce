"""Labels that are spread over several columns of 0 and 1, with a column for each class."""

import re
from collections.abc import Mapping
from itertools import groupby

import numpy as np
import pandas as pd

from ..data.text import label
from ..exceptions import numbered, quoted
from . import names
from .names import bare_words

_ON, _OFF = {"1", "true"}, {"0", "false", "", "nan"}
_LABEL_WORD = "|".join(sorted(names.LABEL_WORDS | {"is"}, key=lambda word: (-len(word), word)))
_AFFIX = re.compile(rf"^(?i:{_LABEL_WORD})([\W_]+|(?=[A-Z\d]))|[\W_]+(?i:{_LABEL_WORD})$")


def is_binary(cells: pd.Series) -> bool:
    """Return whether a column holds nothing but 0 and 1, or true and false."""
    distinct = cells.unique()
    return len(distinct) <= len(_ON | _OFF) and {label(value).lower() for value in distinct} <= _ON | _OFF


def class_of(column: str) -> str:
    """Return the class that a column stands for.

    Examples
    --------
    >>> class_of("label:WALKING"), class_of("isSitting"), class_of("fall_label"), class_of("island")
    ('WALKING', 'Sitting', 'fall', 'island')
    """
    return _AFFIX.sub("", column, count=1) or column


def one_hot_columns(head: pd.DataFrame, roles: Mapping[str, str]) -> list[str]:
    """Return the columns that spell one label together, or none. `roles` are those of each column alone.

    They are named like "activity_walk" and "activity_sit". Or they stand side by side, and at least two
    are named like "walking" and "sitting".
    """
    binary = [name for name in roles if is_binary(head[name])]
    if len(affixed := [name for name in binary if class_of(name) != name]) > 1:
        return affixed
    activities = {name for name in binary if any(map(names.ACTIVITY.fullmatch, bare_words(name)))}
    possible = activities.union(name for name in binary if roles[name] in ("signal", "text"))
    for _, neighbours in groupby(roles, possible.__contains__):
        if len(activities.intersection(run := list(neighbours))) > 1:
            return run
    return []


def merged_labels(columns: Mapping[str, pd.Categorical], advice: str) -> pd.Categorical:
    """Return, for each row, the class whose column holds 1; or "" if none does. `advice` ends the errors."""
    titles, codes = list(columns), np.full(len(next(iter(columns.values()))), len(columns))
    for position, (name, cells) in enumerate(columns.items()):
        texts = cells.categories.astype(str).str.lower()
        if len(stray := np.flatnonzero(~texts.isin(_ON | _OFF)[cells.codes])):
            raise ValueError(
                f"The columns {quoted(titles)} were read as one label, with a column of 0 and 1 for each "
                f"class. But row {stray[0] + 1} has '{cells[stray[0]]}' in '{name}'. {advice}"
            )
        is_on = texts.isin(_ON)[cells.codes]
        if len(both := np.flatnonzero(is_on & (codes < position))):
            raise ValueError(
                f"Row {both[0] + 1} has a 1 in both '{titles[codes[both[0]]]}' and '{name}', but a moment "
                f"can have only one label. {advice}"
            )
        codes[is_on] = position
    return pd.Categorical.from_codes(codes, pd.Index([*numbered(map(class_of, titles)), ""], dtype=object))
