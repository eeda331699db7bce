"""What the names of columns and of their values say about survival."""

import re
from collections.abc import Sequence
from itertools import product

_ENDPOINTS = {"os", "pfs", "dfs", "rfs", "dss", "dfi", "pfi", "efs", "dmfs", "mfs", "css", "ttp", "tte"}
_OF_SURVIVAL = {"survival", "surv", "followup", "follow", "fu", "lenfol", *_ENDPOINTS}
_OF_TIME = {"time", "duration", "days", "day", "weeks", "months", "month", "years", "lenfol"}
_OF_EVENT = {"event", "death", "dead", "died", "deceased", "relapse", "recurrence", "fustat", "fstat"}
#: Such a column may hold 1 for the event, or 1 for its absence. Both are common.
_OF_CENSORING = {"cens", "cnsr", "censor", "censored", "censoring", "alive", "living", "survived", "survivor"}
#: So may one whose name ends like "overall_survival" or "event_free".
_ENDS_WITHOUT_EVENT = re.compile(r"(survival|free)\W*$", re.IGNORECASE)
_OF_STATUS = {"status", "vital", "stat", "indicator", "ind", "flag"}
_FILLERS = {"to", "in", "of", "last", "overall", "up", "free", "disease", "progression", "specific"}
_KNOWN = _OF_SURVIVAL | _OF_TIME | _OF_EVENT | _OF_CENSORING | _OF_STATUS | _FILLERS

_UNTIL = {"to", "until", "till"}
_OF_DEATH = {"death", "dead", "died", "deceased", "mortality", "vital"}

_NOT_HAPPENED = {"0", "false", "no", "n", "not", "non", "none", "alive", "living", "censored", "free", "ned"}
_HAPPENED = {"1", "true", "yes", "y", "relapsed", "recurred", "progressed", "progression", *_OF_EVENT}
_BARE_ANSWERS = {"0", "1", "y", "n", "true", "false", "yes", "no"}

_JOINTS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{2})(?=time$|status$|free$)")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_WORD_ENDING = re.compile(r"(?:ure|ence|ion|ed|e)$")


def _words(name: str) -> set[str]:
    """A name's words, without its view's prefix."""
    name = name.rpartition("__")[2].rpartition(": ")[2].removesuffix(".0")
    return set(_WORD.findall(_JOINTS.sub(" ", name).lower()))


def is_about_survival(name: str, surely: bool = False) -> bool:
    """Return whether a name could be a duration's or an event's. `surely` rules out a bare "status"."""
    if name[-1:].isdigit():  # as most of a wide table's names are
        return False
    words = _words(name)
    return words <= _KNOWN and bool(words & (_OF_SURVIVAL | _OF_EVENT) if surely else words - _FILLERS)


def may_mean_no_event(name: str) -> bool:
    """Return whether a column is named like "censored" or "alive", so that 1 may stand for no event."""
    return bool(_words(name) & (_OF_CENSORING | {"no", "not"}) or _ENDS_WITHOUT_EVENT.search(name))


def is_medical_event_name(name: str) -> bool:
    """Return whether a name such as "OS" or "died" can hardly be that of an event in a machine's log."""
    return is_about_survival(name) and bool(_words(name) - {"event"} - _OF_STATUS - _FILLERS)


def is_follow_up_name(name: str) -> bool:
    """Return whether a name by itself says that the column is a time to an event, as "OS.time" does."""
    words = _words(name)
    is_time = bool(words & _OF_TIME) or words >= {"follow", "up"} or "followup" in words
    return is_time and not words & _OF_STATUS and is_about_survival(name, surely=True)


def is_follow_up_of(duration: str, event: str) -> bool:
    """Return whether a name says follow-up, as "OS.time" does, or time to this very event."""
    words = _words(duration)
    is_time_to = bool(words & _UNTIL) and _stems(_words(event)) <= _stems(words)
    if _names_time_and(duration, event) and (is_time_to or is_follow_up_name(duration)):
        return True
    is_general = bool(words & {*_OF_SURVIVAL, "event"})
    return is_general and is_follow_up_name(duration) and bool(endpoint_pairs([duration], [event]))


def may_be_follow_up_of(duration: str, event: str) -> bool:
    """Return whether a name such as "time" or "disease_duration" could be that of the event's follow-up."""
    if _names_time_and(duration, event):
        return True
    return is_about_survival(duration) and is_about_survival(event) and _fit_together(duration, event)


def _names_time_and(duration: str, event: str) -> bool:
    """Whether a name is made of a time and the event, as "days_to_failure" is for "failed"."""
    if duration[-1:].isdigit() or not (words := _words(duration)) & _OF_TIME or _words(event) & _OF_TIME:
        return False
    ours, theirs = _stems(words - _OF_TIME - _UNTIL), _stems(_words(event))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _stems(words: set[str]) -> set[str]:
    """The words that say what happened, cut so that "failed" is the same as "failure"."""
    plain = {"event", "status", "first", "has", "is", "target", "class", "label", "y", *_FILLERS} - {
        "progression"
    }
    return {"death" if word in _OF_DEATH else _WORD_ENDING.sub("", word) for word in words - plain}


def _fit_together(duration: str, event: str) -> bool:
    """Whether one name is a time's and the other is not, and they name no two different endpoints."""
    first, second = _words(duration), _words(event)
    if first & _OF_STATUS or not first & (_OF_TIME | _OF_SURVIVAL) or second & _OF_TIME:
        return False
    ours, theirs = first & _ENDPOINTS, second & _ENDPOINTS
    return not (ours and theirs and ours != theirs)


def endpoint_pairs(durations: Sequence[str], events: Sequence[str]) -> list[tuple[str, str]]:
    """Return the pairs of a duration and an event whose names belong together, the surest first.

    `durations` are the names of numeric columns, and `events` those of columns with few values.
    """
    ranks = {}
    for duration, event in product(filter(is_about_survival, durations), filter(is_about_survival, events)):
        first, second = _words(duration), _words(event)
        is_history = first - _OF_TIME - {"of", "in"} == {"disease"}  # how long a patient has been ill
        if _fit_together(duration, event) and (first & _OF_TIME or duration not in events) and not is_history:
            ours, theirs = first & _ENDPOINTS, second & _ENDPOINTS
            is_overall = bool(first & {"os", "overall"})
            ranks[duration, event] = ours != theirs, not is_overall, len((first ^ second) & _FILLERS)
    return sorted(ranks, key=ranks.__getitem__)


def likely_event_value(name: str, values: Sequence[str]) -> str | None:
    """Return the value of a column that stands for the event, or None unless the words leave no doubt."""
    words, meanings = set().union(*map(_words, values)), [*map(_meaning, values)]
    if words <= _BARE_ANSWERS and may_mean_no_event(name):
        return None
    if all(map(str.isdigit, words)) and not words <= _BARE_ANSWERS:
        return None  # 1 and 2 are coded both ways
    if meanings.count(True) == 1 and (len(values) <= 2 or None not in meanings):
        return values[meanings.index(True)]
    return values[meanings.index(None)] if sorted(meanings, key=str) == [False, None] else None


def _meaning(value: str) -> bool | None:
    """Whether a value says that the event happened. Words count before digits, as in "1:alive"."""
    words = _words(value)
    words = {word for word in words if not word.isdigit()} or words
    return False if words & _NOT_HAPPENED else True if words & _HAPPENED else None
