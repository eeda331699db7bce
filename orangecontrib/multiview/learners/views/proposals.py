"""Ways to propose views. Each gives a mapping for `assign_views`."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table

from ...core.data.text import labels, match_spellings
from ...core.exceptions import quoted
from ...core.limits import MOST_VIEWS, check_limit, check_views
from ...core.views.clustering import correlated_groups
from ...core.views.detection import Proposal, by_end, by_first_words, grouped
from ...core.views.ranges import by_ranges
from ..data.cells import values_of
from ..data.roles import likely_target
from ..data.tables import TableFeatures
from ..joining.names import JOINER
from .assignment import candidates, reserved_columns, views_from_names
from .marks import is_left_out, marks_of
from .survival import both_columns, likely_pair

LONGEST_PATTERN, MOST_REPEATS = 200, 6
_LITERALS = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]")  # an escape, or a set in brackets
_NAME_VIEWS = (re.compile("view", re.I), re.compile("modality|assay|block|omic|layer|sensor|type", re.I))


def propose_views(data: Table, by: str = "names", argument: Any = None) -> Proposal:
    """Propose views for the features of a table, apart from its target, subject and time.

    ==============  ==========================================================================
    `by`            `argument`
    ==============  ==========================================================================
    "names"         none: whatever the column names suggest
    "words"         how many of a name's first words are its view; by default two
    "prefix"        a separator; by default, the name's first word is its view
    "suffix"        likewise, for the last word
    "pattern"       a regular expression, whose first group or whole match is the view
    "ranges"        text such as "audio: 1-36; motion: 37-52", which counts the features
                    from 1, or "amide: 1600-1700" for columns that are named by wavenumbers
    "annotation"    a key of `Variable.attributes`
    "mapping"       a table of features' names and their views, or (table, column of views)
    "all"           none: all columns are one view
    "correlation"   the number of clusters of correlated columns
    "random"        the number of random, equally wide views
    ==============  ==========================================================================

    Parameters
    ----------
    data : Table
        The data.
    by : str, default="names"
        Where the views come from.
    argument : optional
        What that source needs, as in the table above.

    Returns
    -------
    dict of str to list of str
        The names of each view's features, for `assign_views`.

    Examples
    --------
    >>> propose_views(Table("iris"), "suffix")["width"]
    ['sepal width', 'petal width']
    """
    reserved = reserved_columns(
        data, marks_of(data.domain), likely_target(data) or both_columns(*likely_pair(data))
    )
    names = [v.name for v in candidates(data) if v.name not in reserved and not is_left_out(v)]
    return propose(data, names, by, argument)


def propose(data: Table, names: list[str], by: str, argument: Any) -> Proposal:
    """The same for the given columns."""
    if by not in _WAYS:
        raise ValueError(f"Views can be proposed by {quoted(_WAYS)}, not by '{by}'.")
    check_views(views := _WAYS[by](data, names, argument))
    return views


def _check_cost(pattern: str) -> None:
    """A search cannot be cancelled, and one such as `(\\w+_?)+x` takes hours on a long name."""
    check_limit("The pattern has {} characters", len(pattern), LONGEST_PATTERN, "Use a mapping table.")
    syntax = _LITERALS.sub("x", pattern)
    if re.search(r"\)[*+{]", syntax):
        raise ValueError(
            "The pattern repeats a group, as in (...)+, which can take hours. Repeat a [set] instead."
        )
    repeats = len(re.findall(r"[*+]|,\d*}", syntax))
    check_limit("The pattern has {} repeats such as * and +", repeats, MOST_REPEATS, "Use a mapping table.")


def _by_pattern(_data: Table, names: list[str], pattern: str) -> Proposal:
    _check_cost(pattern)
    try:
        search = re.compile(pattern, re.IGNORECASE).search
    except re.error as error:
        raise ValueError(f"The pattern is not a valid regular expression: {error}.") from error
    matches = [
        (match[1 if match.re.groups else 0], name) for name in names if (match := search(name.strip()))
    ]
    return grouped((view, name) for view, name in matches if view)


def _by_annotation(data: Table, names: list[str], key: str) -> Proposal:
    values = {name: data.domain[name].attributes.get(key, []) for name in names}
    pairs = [
        (str(view).strip(), name)
        for name, each in values.items()
        for view in (each if isinstance(each, list) else [each])
    ]
    return grouped(pair for pair in pairs if pair[0])


def _by_mapping(_data: Table, names: list[str], argument: Any) -> Proposal:
    """The column with the most features' names is taken for those."""
    mapping, view_column = argument if isinstance(argument, tuple) else (argument, None)
    variables = () if mapping is None else mapping.domain.variables + mapping.domain.metas
    if len(variables) < 2:
        raise ValueError("Connect a mapping table with two columns: a feature's name, and its view.")
    texts = {variable.name: labels(values_of(mapping, variable)) for variable in variables}
    own_names = {name: name.partition(JOINER)[2] or name for name in names}
    wanted = {*names, *own_names.values()}
    most = max(texts, key=lambda column: texts[column][texts[column].isin(wanted)].nunique())
    searched = [most] if texts[most].isin(wanted).mean() > 0.5 else texts
    found = {column: match_spellings(texts[column], wanted) for column in searched}
    features = max(found, key=lambda column: len(found[column]))
    if not found[features]:
        raise ValueError(f"The mapping table names no feature of the data. It lists {quoted(texts[most])}.")
    views = texts[_view_column({c: cells for c, cells in texts.items() if c != features}, view_column)]
    columns = grouped((own, name) for name, own in own_names.items() if own != name)
    return grouped(
        dict.fromkeys(
            (view, name)
            for view, feature in zip(views, map(found[features].get, texts[features]), strict=True)
            if view and feature
            for name in ([feature] if feature in own_names else columns.get(feature, []))
        )
    )


def _view_column(texts: dict[str, pd.Series], chosen: str | None) -> str:
    """Which of a mapping table's columns holds the views."""
    if chosen:
        if chosen not in texts:
            raise ValueError(f"The mapping table has no column '{chosen}' of views. It has {quoted(texts)}.")
        return chosen
    few = [name for name, cells in texts.items() if 1 < cells.nunique() <= min(MOST_VIEWS, len(cells) - 1)]
    for names in ([*texts], *([name for name in few if word.search(name)] for word in _NAME_VIEWS), few):
        if len(names) == 1:
            return names[0]
    raise ValueError(f"Pick the column of the mapping table that holds the views: {quoted(few or texts)}.")


def _numbered_views(names: list[str], codes: np.ndarray, word: str) -> Proposal:
    numbers = {code: number for number, code in enumerate(dict.fromkeys(codes), start=1)}
    return grouped((f"{word} {numbers[code]}", name) for code, name in zip(codes, names, strict=True))


def _checked_count(count: Any, names: list[str]) -> int:
    if not isinstance(count, int) or not 1 <= count <= min(len(names), MOST_VIEWS):
        raise ValueError(
            f"The number of views must be from 1 to {min(len(names), MOST_VIEWS)}, not {count!r}."
        )
    return count


def _checked_words(count: Any) -> int:
    if count is not None and (not isinstance(count, int) or count < 1):
        raise ValueError(f"The number of words must be 1 or more, not {count!r}.")
    return count or 2


def _by_correlation(data: Table, names: list[str], count: int) -> Proposal:
    names = [name for name in names if data.domain[name].is_primitive()]
    features = TableFeatures.of(data).select([data.domain.index(name) for name in names])
    return _numbered_views(
        names, correlated_groups(features.numbers, _checked_count(count, names)), "cluster"
    )


def _at_random(_data: Table, names: list[str], count: int) -> Proposal:
    return _numbered_views(
        names, np.random.default_rng(0).permutation(len(names)) % _checked_count(count, names), "subspace"
    )


_WAYS: dict[str, Callable[[Table, list[str], Any], Proposal]] = {
    "names": lambda data, names, _: views_from_names(data, names),
    "words": lambda _data, names, count: by_first_words(names, _checked_words(count)),
    "prefix": lambda _data, names, separator: by_end(names, 0, separator),
    "suffix": lambda _data, names, separator: by_end(names, -1, separator),
    "pattern": _by_pattern,
    "ranges": lambda _data, names, text: by_ranges(names, text),
    "annotation": _by_annotation,
    "mapping": _by_mapping,
    "all": lambda _data, names, _: {"all": names} if names else {},
    "correlation": _by_correlation,
    "random": _at_random,
}
