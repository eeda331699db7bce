"""What becomes of the columns and views that new data lacks."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from ..data.text import plain_spelling
from ..exceptions import ViewWarning, absent_columns, quoted

ABSENT_CHOICES = ("error", "zero", "missing")
_WAY_OUT = (
    'To count them as zero or as missing, choose that under "Absent columns" in this widget or in '
    "Multi-View Stacking."
)
_WAY_OUT_IN_SCRIPTS = 'In a script, align the data with absent="zero" or absent="missing".'
#: After more names than this, a widget's one line for messages has no room left for the way out.
MOST_NAMES_FIRST = 2
_WORD = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")

_Words: TypeAlias = tuple[str, ...]


class Needs(NamedTuple):
    """What a model asks of new data. Columns are positions among those that it uses."""

    check: Callable[[Collection[int], Sequence[str]], None]  # as `Predictor.check_absent`
    views: Mapping[str, Sequence[int]] = {}
    spare: Collection[str] = ()  # views that it reads only in rows that lack another


def check_absent_choice(absent: object) -> None:
    """Refuse anything but one of `ABSENT_CHOICES`."""
    if not isinstance(absent, str) or absent not in ABSENT_CHOICES:
        raise ValueError(f"absent must be one of {quoted(ABSENT_CHOICES)}, not {absent!r}.")


def settle_absent(
    needs: Needs, lacking: set[int], names: Sequence[str], unknown: Sequence[str], absent: str
) -> list[tuple[list[int], list[int]]]:
    """Refuse or report the `lacking` columns. `unknown` names the data's columns that the model never met.

    Returns the columns to fill with zeros, view by view, each with the view's other columns: a row that
    has no value in those lacks the view, and gets no zeros. All other lacking columns are to be missing.
    """
    needed = {view: columns for view, columns in needs.views.items() if view not in needs.spare}
    for view, columns in needed.items():
        gone = [names[column] for column in columns if column in lacking]
        if len(gone) > len(columns) / 2 and (pairs := stand_ins(gone, unknown)):
            raise ValueError(
                f"The data lacks the columns of view '{view}', such as {quoted(list(pairs)[:3])}, but has "
                f"others that seem to stand in their place, such as {quoted(list(pairs.values())[:3])}. "
                "If they are the same, rename them. If not, leave them out."
            )
    whole = {view: columns for view, columns in needs.views.items() if lacking.issuperset(columns)}
    if len(lacking) == len(names) or (whole and len(whole) == len(needs.views)):
        raise absent_columns(dict.fromkeys(names[column] for column in sorted(lacking)))
    if absent == "error":
        try:
            needs.check(lacking, names)
        except ValueError as error:
            message = f"{error} {_WAY_OUT}"
            if len(lacking) > MOST_NAMES_FIRST:
                message = (
                    f"{len(lacking)} of the model's {len(names)} columns are absent. {_WAY_OUT}\n{error}"
                )
            raise ValueError(f"{message} {_WAY_OUT_IN_SCRIPTS}") from None
    if gone := [view for view in whole if view in needed]:
        message = f"The data lacks every column of {quoted(gone)}, so the other views alone are used."
        warnings.warn(message, ViewWarning, stacklevel=2)
    if absent != "zero":
        return []
    fillable = lacking.difference(*whole.values())
    parts = [
        ([column for column in columns if column in fillable], [c for c in columns if c not in lacking])
        for columns in needs.views.values()
    ]
    present = [column for column in range(len(names)) if column not in lacking]
    parts.append((sorted(fillable.difference(*needs.views.values())), present))
    return [part for part in parts if part[0]]


def stand_ins(absent: Sequence[str], unknown: Sequence[str]) -> dict[str, str]:
    """If most `absent` names are among the `unknown` with another start or end, which is which.

    Examples
    --------
    >>> stand_ins(["watch_x", "watch_y"], ["note", "wrist_x", "wrist_y"])
    {'watch_x': 'wrist_x', 'watch_y': 'wrist_y'}
    """
    if not unknown:
        return {}
    for step in (1, -1):  # an end is the start of the reversed words
        old, new = ({_words(name)[::step]: name for name in names} for names in (absent, unknown))
        extended = {old[rest]: new[words] for words, rest in _extensions(new, old)}
        shortened = {old[words]: new[rest] for words, rest in _extensions(old, new)}
        for pairs in (extended, shortened, *_with_another_start(old, new)):
            if len(pairs) > len(absent) / 2:
                return pairs
    return {}


def _words(name: str) -> _Words:
    return tuple(map(plain_spelling, _WORD.findall(name)))


def _splits(names: Collection[_Words]) -> Iterator[tuple[_Words, _Words]]:
    return ((words[:cut], words[cut:]) for words in names for cut in range(1, len(words)))


def _extensions(longer: Collection[_Words], shorter: Collection[_Words]) -> Iterator[tuple[_Words, _Words]]:
    return ((start + rest, rest) for start, rest in _splits(longer) if rest in shorter)


def _with_another_start(old: Mapping[_Words, str], new: Mapping[_Words, str]) -> Iterator[dict[str, str]]:
    """For each start that most old names share, and each start of new names, the names that go on alike."""
    old_starts, new_starts = (Counter(start for start, _ in _splits(names)) for names in (old, new))
    shared = [start for start, count in old_starts.items() if count > max(1, len(old) / 2)]
    found: dict[tuple[_Words, _Words], dict[str, str]] = {}
    for new_start, rest in _splits(new):
        for start in shared:
            if start + rest in old:
                found.setdefault((start, new_start), {})[old[start + rest]] = new[new_start + rest]
    # The first three of fifty numbered questions are no evidence.
    return (pairs for (_, start), pairs in found.items() if len(pairs) > new_starts[start] / 2)
