"""Sentences on what may make scores wrong, which both APIs and the widgets say alike."""

import warnings
from collections.abc import Iterable, Mapping, Sequence

from ..exceptions import ViewWarning, counted, quoted
from .spellings import twins_among

#: Capitals tell such short labels apart, as in the genotypes AA, Aa and aa.
LONGEST_SYMBOL = 2


def id_notes(features: Sequence[str]) -> list[str]:
    """On features that name rows or subjects."""
    advice = "If it is one, take it out of its view, or set it as the subject."
    return [f"A feature looks like a subject or an ID: {quoted(features)}. {advice}"] if features else []


def subject_notes(columns: Sequence[str]) -> list[str]:
    """On subjects whose rows will be on both sides of a split."""
    advice = "Set it as the subject, or the scores may be too good."
    return (
        [f"A column looks like a subject, but is not set as one: {quoted(columns)}. {advice}"]
        if columns
        else []
    )


def giveaway_notes(target: str, features: Sequence[str]) -> list[str]:
    """On features that are nearly a copy of the target."""
    advice = "Leave it out, unless it is known before the target is."
    return (
        [f"A feature all but gives the target '{target}' away: {quoted(features)}. {advice}"]
        if features
        else []
    )


def twin_category_notes(categories: Mapping[str, Sequence[str]]) -> list[str]:
    """On features with categories such as "Male" and "male"."""
    found = {
        column: twins
        for column, values in categories.items()
        if (twins := twins_among(value for value in values if len(value) > LONGEST_SYMBOL))
    }
    if not found:
        return []
    first, *others = found
    where = f"'{first}'" + (f" and {counted(len(others), 'other column')}" if others else "")
    return [
        f"In {where}, categories are spelled nearly alike but count as different: {quoted(found[first])}."
    ]


def warn_of(notes: Iterable[str]) -> None:
    """Give each sentence as a warning, at the line that called the public function."""
    for note in notes:
        warnings.warn(note, ViewWarning, stacklevel=3)
