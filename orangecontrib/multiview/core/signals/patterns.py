"""Patterns such as "{subject}/{recording}_{sensor}.csv", which read facts from a file's path."""

import re
from dataclasses import dataclass

from ..exceptions import quoted

FIELDS = ("subject", "recording", "sensor", "label")
#: Separates patterns for files that are named in different ways.
OR = " | "
_PART = re.compile(r"(\{[^{}]*\}|\*\*/|\.\*$|\*)")
MOST_PLACEHOLDERS = 30


@dataclass(frozen=True)
class Fields:
    """What a path says. Each is empty where it says nothing."""

    subject: str = ""
    recording: str = ""
    sensor: str = ""
    label: str = ""


class Pattern:
    """A path with fields in braces, `*` for any text in a name, and `**/` for any folders.

    A field that comes twice joins its values. Without {recording}, the text under `*` names the recording.

    Examples
    --------
    >>> Pattern("{subject}/{recording}_{sensor}.csv").match("ann/day_1_left_wrist.csv")
    Fields(subject='ann', recording='day_1', sensor='left_wrist', label='')
    """

    def __init__(self, text: str) -> None:
        options = [option.strip().replace("\\", "/").removeprefix("./") for option in text.split(OR.strip())]
        self._readers = [_compiled(option, numbered) for option in options for numbered in (True, False)]

    def match(self, path: str) -> Fields | None:
        """Return the fields of a path, or None if it does not fit."""
        for expression, fields in self._readers:
            if found := expression.fullmatch(path):
                values: dict[str, dict[str, None]] = {}
                for field, value in zip(fields, found.groups(), strict=True):
                    values.setdefault(field, {})[value.strip("/ ()")] = None
                values.setdefault("recording", values.pop("*", {}))
                return Fields(*("_".join(filter(None, values.get(field, ()))) for field in FIELDS))
        return None


def within_folders(text: str) -> list[str]:
    """Return a pattern, and what it becomes for the folders inside the one that it was made for.

    Examples
    --------
    >>> within_folders("{subject}/{label}/{sensor}.csv")
    ['{subject}/{label}/{sensor}.csv', '{label}/{sensor}.csv']
    """
    options = [option.strip().partition("/") for option in text.split(OR.strip())]
    if not all(rest and "{sensor}" not in first and "{label}" not in first for first, _, rest in options):
        return [text]
    return [text, *within_folders(OR.join(rest for _, _, rest in options))]


def _compiled(pattern: str, numbered: bool) -> tuple[re.Pattern[str], list[str]]:
    """Where there is a choice, a subject is short, and a `numbered` recording ends in a digit."""
    parts = [part for part in _PART.split(pattern) if part]
    expression, fields = "", []
    for previous, part in zip(["", *parts], parts, strict=False):
        if not _PART.fullmatch(part):
            expression += re.escape(part)
        elif part == ".*":
            expression += r"\.[^./]+"
        elif part.startswith("*"):
            expression += "([^/]*)" if part == "*" else "((?:[^/]+/)*)"
            fields.append("*")
        elif (field := part[1:-1]) in FIELDS:
            if previous.endswith("}"):  # "walk12" is cut where its number begins
                expression += r"(?<!\d)(?=\d)"
            if field == "recording" and numbered:
                expression += r"([^/]*?\d)" if parts.count(part) > 1 else r"([^/]*\d)"
            else:
                expression += "([^/]+?)" if field == "subject" else "([^/]+)"
            fields.append(field)
        else:
            known = quoted(f"{{{field}}}" for field in FIELDS)
            raise ValueError(f"The Pattern has '{part}', but the fields are {known}. Use one of those.")
    if len(fields) > MOST_PLACEHOLDERS:
        raise ValueError(f"The pattern has {len(fields)} fields and stars; the limit is {MOST_PLACEHOLDERS}.")
    return re.compile(expression, re.IGNORECASE), fields
