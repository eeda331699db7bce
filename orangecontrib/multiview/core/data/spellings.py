"""Column names, categories, subjects and classes that another file or program spells differently."""

import re
import warnings
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..exceptions import ViewWarning, quoted
from .text import label, match_spellings, plain_spelling, signs_agree, spelling_key


def match_columns(given: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """For each given name that is another spelling of an absent wanted one, that name.

    Examples
    --------
    >>> match_columns(["age", "hsa.miR.1", "X16S"], ["age", "hsa-miR-1", "16S"])
    {'hsa.miR.1': 'hsa-miR-1', 'X16S': '16S'}
    """
    given, wanted = dict.fromkeys(given), dict.fromkeys(wanted)
    matches: dict[str, str] = {}
    for key in (spelling_key, _as_in_r):
        if len(matches) == min(len(given.keys() - wanted), len(wanted.keys() - given)):
            break
        taken = set(matches.values())
        for name, match in match_spellings(given, wanted, key).items():
            if name != match and match not in taken:
                matches.setdefault(name, match)
    return matches


def _as_in_r(name: str) -> str:
    """The name as R's `make.names` rewrites it."""
    prefix = "" if re.match(r"[^\W\d_]|\.(?!\d)", name) else "X"
    return prefix + re.sub(r"\W", ".", name)


def match_categories(given: Iterable[str], known: Sequence[str]) -> dict[str, str]:
    """For each given category that spells exactly one known category, that one. Several may spell it."""
    matches: dict[str, str] = {}
    left = list(given)
    keys: list[Callable[[str], str]] = [str, label, plain_spelling, spelling_key]
    for key in keys:
        if not left:
            break
        spelled = _grouped(known, key)
        for value in left:
            alike = [name for name in spelled.get(key(value), ()) if signs_agree(value, name)]
            if len(alike) == 1:
                matches[value] = alike[0]
        left = [value for value in left if value not in matches and label(value)]
    return matches


def check_categories(column: str, new: Sequence[str], known: Sequence[str], unreadable: bool) -> None:
    """Name the `new` categories of a column. If they make it `unreadable`, refuse it."""
    if len(known) < 2:
        return  # nothing was learnt from it; a reader takes a column of zeros for one category
    if unreadable:
        raise ValueError(
            f"Column '{column}' has no value that the model knows. It has {quoted(new)}, and the training "
            f"data had {quoted(known)}. Rename the values, or empty the column."
        )
    if new:
        message = f"Column '{column}' has values that the model never saw, which count as missing"
        warnings.warn(f"{message}: {quoted(new)}.", ViewWarning, stacklevel=2)


def first_spellings(subjects: Sequence[str]) -> np.ndarray:
    """For each subject's name, the position of the first one that spells the same: "S1" for "s1"."""
    positions: dict[str, list[int]] = {}
    firsts = []
    for position, name in enumerate(subjects):
        alike = positions.setdefault(spelling_key(name), [])
        first = next((other for other in alike if signs_agree(name, subjects[other])), position)
        if first == position:
            alike.append(position)
        firsts.append(first)
    return np.array(firsts, dtype=int)


def twin_class_notes(classes: Iterable[object]) -> list[str]:
    """A sentence on the classes that differ only in capitals, spaces, a full stop or Unicode form."""
    if twins := twins_among(name for name in classes if isinstance(name, str)):
        return [f"These classes are spelled nearly alike, but count as different: {quoted(twins)}."]
    return []


def twins_among(texts: Iterable[str]) -> list[str]:
    """Those that differ from another only in capitals, spaces, a full stop or Unicode form."""
    spelled = _grouped(texts, lambda name: plain_spelling(name).replace(" ", "").rstrip("."))
    return [name for names in spelled.values() if len(names) > 1 for name in names]


def _grouped(texts: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(key(text), []).append(text)
    return groups
