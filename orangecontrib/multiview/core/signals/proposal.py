"""Proposes the pattern for a folder, from the names of its files and what their first rows hold."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from . import names
from .names import vocabulary, words
from .patterns import OR

_SEPARATOR = re.compile(r"([_\-. ]+)")
_PREFIXES = {
    "subject": names.SUBJECT_WORDS | vocabulary("s p u id pp vp"),
    "recording": names.RECORDING_WORDS | vocabulary("r t day night visit part week"),
    "label": names.LABEL_WORDS | vocabulary("a act g"),
    "sensor": names.SENSOR_WORDS | vocabulary("dev node"),
}
_OCCASIONS = names.RECORDING_WORDS - {"run"} | vocabulary(
    "train training test testing val valid validation new morning afternoon evening night pre post before "
    "after baseline first second"
)
#: Files that begin within this many seconds of each other were recorded together.
TOGETHER = 5.0
PAIRS_COMPARED = 3


@dataclass(frozen=True)
class Evidence:
    """What the files' contents say about their names."""

    given: Collection[str]  # the fields that columns or a table of labels provide
    start: Callable[[str], float | None]  # a file's first time, if that is a date
    header: Callable[[str], object]
    label: Callable[[str], str] = lambda _: ""  # the first value of a file's label column


@dataclass
class _Slot:
    """One place in the paths, with its text in each of them."""

    values: list[str]
    before: str  # the separator
    in_folder: bool
    role: str | None = None  # "" for text that the pattern spells out

    @property
    def varies(self) -> bool:
        return len(set(self.values)) > 1

    @property
    def is_numbered(self) -> bool:
        return all(value[-1:].isdigit() for value in self.values)

    def mostly(self, expression: re.Pattern[str]) -> bool:
        distinct = set(self.values)
        return 2 * sum(any(map(expression.fullmatch, words(value))) for value in distinct) >= len(distinct)


def propose_pattern(paths: Sequence[str], evidence: Evidence, with_suffix: bool = True) -> str:
    """Return a pattern that every path fits."""
    kinds: dict[tuple[int, str], list[str]] = {}
    for path in paths:
        kinds.setdefault((path.count("/"), _suffix(path, with_suffix).lower()), []).append(path)
    stems = {path: path.removesuffix(_suffix(path, with_suffix)) for path in paths}
    if len(kinds) > 1 and len({(s.count("/"), len(_SEPARATOR.split(s))) for s in stems.values()}) == 1:
        kinds = {(0, ".*"): list(paths)}
    return OR.join(
        _pattern(alike, [stems[path] for path in alike], evidence) + suffix
        for (_, suffix), alike in kinds.items()
    )


def _suffix(path: str, with_suffix: bool) -> str:
    return PurePosixPath(path).suffix if with_suffix else ""


def _pattern(paths: list[str], stems: list[str], evidence: Evidence) -> str:
    levels = list(zip(*(stem.split("/") for stem in stems), strict=True))
    slots = []
    for depth, level in enumerate(levels):
        slots += _slots(level, "/" if depth else "", depth < len(levels) - 1)
    _name_by_words(slots)
    _keep_one_subject(slots)
    for slot in slots:
        if slot.role is None and _repeats_label(slot, paths, evidence):
            slot.role = "label"
        elif slot.role is None and slot.varies and not slot.is_numbered:
            slot.role = _role_by_contents(slot, slots, paths, evidence)
    _name_by_place(slots, evidence.given)
    _pass_over_sensor_details(slots)
    text = ""
    for slot in slots:
        role = "recording" if slot.role in {"subject", "label"} & set(evidence.given) else slot.role
        spelled = "*" if slot.varies else re.sub(r"[{}|]", "*", slot.values[0])
        text += slot.before + (f"{{{role}}}" if role else spelled)
    return text


def _slots(level: Sequence[str], before: str, in_folder: bool) -> list[_Slot]:
    """Cut the names at their separators. Where their lengths differ, the uneven part stays in one piece."""
    rows = [_SEPARATOR.split(name) for name in level]
    even = len({tuple(row[1::2]) for row in rows}) == 1 and all(row[0] and row[-1] for row in rows)

    def stands_alone(end: int, separator: int) -> bool:
        if min(map(len, rows)) < 3 or len({row[separator] for row in rows}) > 1:
            return False
        slot = _Slot([row[end] for row in rows], "", in_folder)
        known = not slot.varies or slot.is_numbered or (end < 0 and slot.mostly(names.SENSOR_NAME))
        # In "ann_walk_fast" and "ann_sit", the first word is a field, since the rest recurs with others.
        crossed = end == 0 and len({tuple(row[2:]) for row in rows}) <= len(set(level)) / 2
        return all(slot.values) and (even or known or crossed)

    left: list[_Slot] = []
    right: list[_Slot] = []
    while stands_alone(0, 1):
        left += _unglued(_Slot([row[0] for row in rows], before, in_folder))
        before, rows = rows[0][1], [row[2:] for row in rows]
    while stands_alone(-1, -2):
        right[:0] = _unglued(_Slot([row[-1] for row in rows], rows[0][-2], in_folder))
        rows = [row[:-2] for row in rows]
    return [*left, *_unglued(_Slot(["".join(row) for row in rows], before, in_folder)), *right]


def _unglued(slot: _Slot) -> list[_Slot]:
    """Cut "walk3" into a word and a number, and "S1R2" into its numbered parts."""
    rows = [re.findall(r"\D+|\d+", value) for value in slot.values]
    if len(set(map(len, rows))) > 1 or not all(re.fullmatch(r"([^\W\d_]+\d+)+", v) for v in slot.values):
        return [slot]
    parts = [_Slot(list(values), "", slot.in_folder) for values in zip(*rows, strict=True)]
    parts[0].before = slot.before
    if len(parts) > 2:
        return [slot] if any(part.varies for part in parts[::2]) else parts
    return parts if parts[0].varies and parts[0].mostly(names.ACTIVITY) else [slot]


def _name_by_words(slots: list[_Slot]) -> None:
    for previous, slot in zip([None, *slots], slots, strict=False):
        stems = {"".join(word for word in words(value) if not word.isdigit()) for value in slot.values}
        if slot.is_numbered and stems == {""} and previous and not previous.varies and slot.before != "/":
            if not previous.is_numbered and (role := _role_of_prefix({previous.values[0].lower()})):
                previous.role, slot.role = "", role  # as in "sub-01"
        elif slot.is_numbered and (role := _role_of_prefix(stems)):
            slot.role = role
        elif stems <= names.FILLER_WORDS | _OCCASIONS:
            slot.role = "recording" if slot.varies else ""
        elif slot.mostly(names.SENSOR_NAME) or (
            stems == {"left", "right"} and any(s.role == "label" for s in slots)
        ):
            slot.role = "sensor"
        elif slot.mostly(names.ACTIVITY) and not slot.is_numbered:
            slot.role = "label"
        if slot.role is None and all(re.fullmatch(r"(19|20)\d\d|\d{6,}", value) for value in slot.values):
            slot.role = "recording"  # a date


def _role_of_prefix(stems: set[str]) -> str | None:
    return next((role for role, known in _PREFIXES.items() if stems <= known), None)


def _keep_one_subject(slots: list[_Slot]) -> None:
    """In "p1/s03", the "s" is a session. As part of the subject, it would put a person into several folds."""

    def doubt(slot: _Slot) -> int:
        stem = words(slot.values[0])[0]
        return 0 if stem in names.SUBJECT_WORDS or stem.isdigit() else 2 if stem == "s" else 1

    subjects = sorted((slot for slot in slots if slot.role == "subject"), key=doubt)
    for slot in subjects[1:]:
        if slot.values != subjects[0].values:
            slot.role = "recording"


def _repeats_label(slot: _Slot, paths: list[str], evidence: Evidence) -> bool:
    """Whether a place in the names says what the files' label column says, and so is no subject."""
    examples = list(dict(zip(slot.values, paths, strict=True)).items())[:PAIRS_COMPARED]
    return not slot.is_numbered and all(
        evidence.label(path).lower() == text.lower() for text, path in examples
    )


def _pass_over_sensor_details(slots: list[_Slot]) -> None:
    """A rate or serial number that changes only with the sensor must not part the files of a recording."""
    sensors = list(zip(*(slot.values for slot in slots if slot.role == "sensor"), strict=True))
    if not 1 < len(set(sensors)) <= len(sensors) / 2:
        return
    recordings = [slot for slot in slots if slot.role == "recording"]
    details = [
        s for s in recordings if s.varies and len({*zip(sensors, s.values, strict=True)}) == len({*sensors})
    ]
    for slot in details:
        slot.role = "" if len(details) < len(recordings) else "sensor"  # a lone * would name the recording


def _role_by_contents(slot: _Slot, slots: list[_Slot], paths: list[str], evidence: Evidence) -> str | None:
    """A place names sensors if files that differ only there have other columns, or begin together."""
    others = [other.values for other in slots if other.values != slot.values]
    siblings: dict[tuple[str, ...], list[str]] = {}
    for row, path in enumerate(paths):
        siblings.setdefault(tuple(values[row] for values in others), []).append(path)
    pairs = [group[:2] for group in siblings.values() if len(group) > 1][:PAIRS_COMPARED]
    if pairs and all(evidence.header(one) != evidence.header(other) for one, other in pairs):
        return "sensor"
    starts = [[start for path in pair if (start := evidence.start(path)) is not None] for pair in pairs]
    if not starts or any(len(pair) < 2 for pair in starts):
        return None
    if any(abs(one - other) > TOGETHER for one, other in starts):
        return "not a sensor"
    # Clocks that were never set all begin at one moment.
    return "sensor" if len({start for pair in starts for start in pair}) > 1 else None


def _continues_label(slot: _Slot, earlier: list[_Slot]) -> bool:
    """As "chips" does in a lone "acc-eat_chips", whose sensor is already named."""
    has_sensor = any(other.role == "sensor" for other in earlier)
    return has_sensor and earlier[-1].role == "label" and slot.before not in ("/", earlier[-1].before)


def _name_by_place(slots: list[_Slot], given: Collection[str]) -> None:
    """Name the rest by custom: subjects come first, then labels and recordings, and sensors last."""
    for position, slot in enumerate(slots):
        if slot.role not in (None, "not a sensor"):
            continue
        taken = {*given, *(other.role for other in slots)}
        earlier, later = slots[:position], [other for other in slots[position + 1 :] if other.role != ""]
        twin = next((o for o in slots if o.role in _PREFIXES and o.values == slot.values), None)
        is_first = all(other.role == "" for other in earlier)
        open_words = [o for o in later if o.role is None and o.varies and not o.is_numbered]
        # Of two places with unknown words, the one with fewer is the label: studies have more people.
        rivals = [
            o for o in open_words if o.values != slot.values and len(set(o.values)) <= len(set(slot.values))
        ]
        if twin and (slot.varies or not slot.is_numbered):
            slot.role = twin.role
        elif slot.is_numbered:
            leads = slot.in_folder or any(other.role != "sensor" for other in later)
            after_date = any(other.role == "recording" for other in earlier)
            if earlier and earlier[-1].role == "label" and slot.before != "/":  # as in "walk 2"
                leads = any(other.is_numbered for other in later)
            slot.role = "subject" if leads and not after_date and "subject" not in taken else "recording"
        elif not slot.varies and _continues_label(slot, earlier):
            slot.role = "label"
        elif not slot.varies:
            # A lone new recording must get the sensor's name that it would have among the others.
            is_sensor = not later and not is_first and (slot.before != "/" or "label" in given)
            slot.role = "sensor" if is_sensor else "" if later else "recording"
        elif "label" not in taken and not (rivals and "subject" not in taken):
            slot.role = "label"
        elif "subject" not in taken and (later or slot.in_folder or not is_first):
            slot.role = "subject"
        elif slot.role is None and not later and not is_first and "label" in given:
            slot.role = "sensor"
        else:
            slot.role = "recording"
