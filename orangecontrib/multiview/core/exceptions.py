"""The errors and warnings that users meet, and how they quote users' names."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

MOST_NAMES_QUOTED = 8


class LearnerError(ValueError):
    """A learner failed. The message names it and its view; `__cause__` is its own exception.

    Examples
    --------
    >>> issubclass(LearnerError, ValueError)
    True
    """


class ViewWarning(UserWarning):
    """The data is usable, but not all of it as one might expect.

    Some columns are in no view or in several, a view is absent from new data or barely saw a class,
    a category is new, or two classes are spelled nearly alike.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", ViewWarning)  # in this block, such data is refused
    """


class LeakageWarning(UserWarning):
    """A model was given rows with targets from subjects that it was trained on.

    A score on those rows is too good for new subjects.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", LeakageWarning)  # in this block, such rows are refused
    """


def quoted(names: Iterable[object]) -> str:
    """The first few names in quotes, and a count of the rest."""
    all_names = [f"'{name}'" for name in names]
    shown = ", ".join(all_names[:MOST_NAMES_QUOTED])
    hidden = len(all_names) - MOST_NAMES_QUOTED
    return f"{shown} and {hidden} more" if hidden > 0 else shown


def counted(number: int, noun: str) -> str:
    """Return the number with its noun, as in '1 row' or '2 rows'."""
    return f"{number} {noun}{'' if number == 1 else 's'}"


def numbered(names: Iterable[str]) -> list[str]:
    """The names, with a number added to each repeat: 'kNN', 'kNN 2'."""
    uses: Counter[str] = Counter()
    unique: dict[str, None] = {}
    for name in names:
        candidate = name
        while candidate in unique:
            uses[name] += 1
            candidate = f"{name} {uses[name] + 1}"
        unique[candidate] = None
    return list(unique)


def absent_columns(names: Iterable[object]) -> ValueError:
    """The error for data that lacks columns which a model was trained on."""
    return ValueError(f"The data lacks columns that the model needs: {quoted(names)}.")


def refuse_absent(absent: Collection[int], names: Sequence[str]) -> None:
    """Raise the error for absent columns, for a model that needs every one of its columns."""
    raise absent_columns(dict.fromkeys(names[position] for position in sorted(absent)))
