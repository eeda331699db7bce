"""Proposes views from column names alone."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

Proposal: TypeAlias = dict[str, list[str]]

_SEPARATORS = re.compile(r"[\s_.:/|,;=()\[\]-]+")
_INNER_BOUNDARIES = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)")
_AXES = frozenset(["x", "y", "z", "w", "mag", "magnitude", "norm"])


def propose_views(names: Sequence[str]) -> Proposal:
    """Views from shared beginnings or endings of names. Empty if the names show no views."""
    explicit = grouped((name.split("__")[0].strip(), name) for name in names if "__" in name.strip(" _"))
    if _convincing(explicit, names):
        return explicit
    for split in (_words, _word_parts):
        proposal = _by_words({name: split(name) for name in names})
        if _convincing(proposal, names):
            return proposal
    return {}


def by_end(names: Sequence[str], end: int, separator: str | None) -> Proposal:
    """Views from each name's first (0) or last (-1) part."""
    parts = {name: name.split(separator) if separator else _words(name) for name in names}
    parts = {name: some if len(some) > 1 or separator else _word_parts(name) for name, some in parts.items()}
    return grouped(
        (some[end].strip(), name) for name, some in parts.items() if len(some) > 1 and some[end].strip()
    )


def by_first_words(names: Sequence[str], count: int) -> Proposal:
    """Views from each name's first words: `phone_acc_x` is in "phone" by one, and in "phone acc" by two."""
    return grouped((" ".join(words[:count]), name) for name in names if len(words := _words(name)) > count)


def finer_views(proposal: Proposal) -> Proposal:
    """The views by two words, if each view has several that are more than axes or single columns."""
    names = [name for some in proposal.values() for name in some]
    finer = by_first_words(names, 2)
    if sum(map(len, finer.values())) < len(names) or not len(proposal) < len(finer) <= len(names) / 3:
        return {}
    return {} if _are_axes(view.rpartition(" ")[2] for view in finer) else finer


def _are_axes(words: Iterable[str]) -> bool:
    distinct = {word.casefold() for word in words}
    return {"x", "y"} <= distinct and len(distinct & _AXES) > len(distinct) / 2


def _words(name: str) -> list[str]:
    return [word for word in _SEPARATORS.split(name) if word]


def _word_parts(name: str) -> list[str]:
    """Words, also split where capitals or digits begin: `accX`, `mfcc12`."""
    return [part for word in _words(name) for part in _INNER_BOUNDARIES.split(word)]


def _by_words(words: dict[str, list[str]]) -> Proposal:
    """Group by first word, and what is then left alone by last word: `mean radius`, `radius error`."""
    words = {name: parts for name, parts in words.items() if len(parts) > 1}
    proposal = _shared(words, lambda parts: parts[0])
    if _are_axes(proposal):  # `x_acc` and `x_gyro` have only a direction in common
        rest = {name: parts[1:] if parts[0].casefold() in _AXES else parts for name, parts in words.items()}
        sensors = _shared(rest, lambda parts: parts[0])
        if len(sensors) > 1 and not any(map(str.isdigit, sensors)):
            return sensors
    placed = {name for names in proposal.values() for name in names}
    left = {name: parts for name, parts in words.items() if name not in placed and not parts[-1].isdigit()}
    for view, names in _shared(left, lambda parts: parts[-1]).items():
        proposal.setdefault(view, []).extend(names)
    if len(proposal) == 1 and len(placed) > len(words) / 2:
        # A word that all share says nothing: `feat_audio_1`, `feat_acc_1`.
        return _by_words({name: parts[1:] for name, parts in words.items() if name in placed})
    order = {name: position for position, name in enumerate(words)}
    return dict(sorted(proposal.items(), key=lambda item: order[item[1][0]]))


def _shared(words: dict[str, list[str]], key: Callable[[list[str]], str]) -> Proposal:
    groups = grouped((key(parts), name) for name, parts in words.items())
    return {view: names for view, names in groups.items() if len(names) > 1}


def grouped(keyed_names: Iterable[tuple[str, str]]) -> Proposal:
    """Names by key, whatever its letter case. A view is spelled as its first column spells it."""
    spelling: dict[str, str] = {}
    groups: Proposal = {}
    for key, name in keyed_names:
        groups.setdefault(spelling.setdefault(key.casefold(), key), []).append(name)
    return groups


def _convincing(proposal: Proposal, names: Sequence[str]) -> bool:
    return len(proposal) >= 2 and "" not in proposal and sum(map(len, proposal.values())) > len(names) / 2
