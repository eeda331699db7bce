"""Finds the subject inside a sample's ID, such as P3 in P3_V2."""

import re
from collections.abc import Sequence
from itertools import chain, product

import numpy as np

from .dates import look_like_dates
from .text import spelling_key

#: An ID can be cut at punctuation, and where a letter follows a digit.
_CUT = re.compile(r"([\W_]+|(?<=\d)(?=[^\W\d_]))")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_SUBJECT = re.compile(
    r"(?:.*[\W_])?(?:p|pt|pat|patient|participant|sub|subj|subject|donor|mouse|rat|animal)[\W_]?\d+", re.I
)
_VISIT = re.compile(
    r"(?:(?:v|visit|t|tp|d|day|w|wk|week|m|mo|month|yr|year|ses|session|fu|rep)[\W_]?\d+|"
    r"\d+(?:wk|weeks?|mo|months?|days?)|pre|post|before|after|baseline|bl|screening|fu|follow[\W_]?up|"
    r"od|os|left|right|(?:19|20)\d\d\W?\d\d\W?\d\d)(?:[\W_].*)?",
    re.I,
)
_CLASS = re.compile(
    r"control|ctrl|case|healthy|normal|tumou?r|(?:un)?treated|placebo|vehicle|mock|sham|wt|ko|low|high", re.I
)
_FIRST_LETTERS = re.compile(r"[^\W\d_]*")
_BATCH = re.compile(
    r"(?:.*[\W_])?(?:plate|batch|run|lane|chip|site|cent(?:er|re)|cohort|study|group|class|dose)[\W_]?\d+",
    re.I,
)
#: Fewer subjects are enough if a word in the IDs says which part is the subject or the visit.
FEWEST_SUBJECTS, FEWEST_UNNAMED_SUBJECTS = 3, 8
#: The ways to cut the IDs are chosen on so many of them, and then checked on all.
SCREENED_IDS, MOST_CUTS = 40, 6
#: So large a share of the IDs must follow the pattern. Each of the others is a subject of its own.
LEAST_SHARE = 0.8
#: Where nothing else tells visits from the numbers of samples, there are at most so many visits.
MOST_VISITS = 6


def subjects_in(ids: Sequence[str]) -> list[str] | None:
    """Return the part of each ID that names its subject, or None if the IDs show no repeated subjects.

    Examples
    --------
    >>> subjects_in(["P1_V1", "P1_V2", "P2_V1", "P2_V2", "P3_V1"])
    ['P1', 'P1', 'P2', 'P2', 'P3']
    >>> subjects_in(["control_1", "control_2", "case_1", "case_2", "other_1"]) is None
    True
    >>> subjects_in(["anna_pre", "anna_wk4", "ben_pre", "cleo_pre"])
    ['anna', 'anna', 'ben', 'cleo']
    """
    screened = _screened(ids)
    if not screened or look_like_dates(np.array(screened)):
        return None
    if _end_in_a_visit(ids):
        ids = [text and f"{text[:-1]}_{text[-1]}" for text in ids]
        screened = _screened(ids)
    return _numbered_subjects(ids, screened) or _named_subjects(ids, screened)


def first_parts(ids: Sequence[str]) -> list[str] | None:
    """Return the shortest start of each ID that sorts the IDs into groups, whatever these stand for.

    Examples
    --------
    >>> first_parts(["x-anna-1", "x-anna-2", "x-ben-1"])
    ['x-anna', 'x-anna', 'x-ben']
    """
    screened = _screened(ids)
    for cut in (*range(1, MOST_CUTS + 1), 0):
        starts = [_start(text, cut) for text in screened]
        if starts != screened and len(set(starts)) > 1:
            parts = _in_one_spelling([_start(text, cut) for text in ids])
            if 1 < len(set(parts) - {""}) < len(set(ids) - {""}):
                return list(parts)
    return None


def _screened(ids: Sequence[str]) -> list[str]:
    return [text for text in ids[:: max(1, len(ids) // SCREENED_IDS)] if text]


def _start(text: str, cut: int) -> str:
    """What comes before a cut. The cut 0 is after the first letters, as in anna2."""
    return _parts(text, cut, True)[0] if cut else (_FIRST_LETTERS.findall(text)[0] or text)


def _end_in_a_visit(ids: Sequence[str]) -> bool:
    """Orange reads 1001_2 as 10012. Unlike other numbers, such IDs never end in a high digit."""
    return all(len(text) > 1 and text.isdecimal() and int(text[-1]) < MOST_VISITS for text in ids if text)


def _named_subjects(ids: Sequence[str], screened: list[str]) -> list[str] | None:
    """Names and initials, which only a visit beside them tells from classes."""
    for subject_first, cut in product((True, False), range(1, MOST_CUTS + 1)):
        parts = [_parts(text, cut, subject_first) for text in screened]
        if sum(_is_name(name) and bool(_VISIT.fullmatch(rest)) for name, rest in parts) < LEAST_SHARE * len(
            parts
        ):
            continue
        subjects, rests = zip(*(_parts(text, cut, subject_first) for text in ids), strict=True)
        subjects, visits = _in_one_spelling(subjects), set(rests) - {""}
        # A few words can also be treatments with replicates, or the organs in M1_liver and M1_lung.
        are_replicates = any(visit.casefold().startswith("rep") for visit in visits)
        is_clear = subject_first and len(visits) <= MOST_VISITS and not are_replicates
        fewest = FEWEST_SUBJECTS if is_clear else FEWEST_UNNAMED_SUBJECTS
        if fewest <= len(set(subjects) - {""}) < len(set(ids) - {""}):
            return list(subjects)
    return None


def _is_name(text: str) -> bool:
    return not (any(map(str.isdigit, text)) or _CLASS.fullmatch(text) or _VISIT.fullmatch(text))


def _numbered_subjects(ids: Sequence[str], screened: list[str]) -> list[str] | None:
    for subject_first in (True, False):
        for cut in range(1, MOST_CUTS + 1):  # the earliest cut keeps the most rows together
            if fewest := _fewest_subjects(
                [_parts(text, cut, subject_first) for text in screened], subject_first
            ):
                subjects, rests = zip(*(_parts(text, cut, subject_first) for text in ids), strict=True)
                subjects = _in_one_spelling(subjects)
                count = len(set(subjects) - {""})
                # Many subjects have a few visits each. A few batches with many samples each are no subjects.
                is_vouched_for = fewest == FEWEST_SUBJECTS and subject_first
                has_few_visits = is_vouched_for or len(set(rests) - {""}) < count
                if fewest <= count < len(set(ids) - {""}) and has_few_visits:
                    return list(subjects)
    return None


def subjects_of_new(ids: Sequence[str], known: Sequence[str]) -> list[str]:
    """Return the subjects of new IDs, which need not repeat. Those among the `known` ones are recognised.

    Examples
    --------
    >>> subjects_of_new(["p1_V9", "P11_V1"], ["P1", "P2"])
    ['P1', 'P11_V1']
    """
    spelling = {_key(subject): subject for subject in known}
    are_names, end_in_a_visit = all(map(_is_name, known)), _end_in_a_visit(ids)

    def recognised(text: str) -> str | None:
        cuts = product((True, False), range(1, MOST_CUTS + 1))
        parts = (_parts(text, cut, subject_first) for subject_first, cut in cuts)
        # In K17_2, the 2 is a visit, even if a known subject is called 2.
        subjects = (subject for subject, rest in parts if text.startswith(subject) or _VISIT.fullmatch(rest))
        keys = map(_key, chain(subjects, [text[:-1] if end_in_a_visit else _start(text, 0)]))
        return next((spelling[key] for key in keys if key in spelling), None)

    found = subjects_in(ids) or (first_parts(ids) if are_names else None) or ids
    return [recognised(text) or own for text, own in zip(ids, found, strict=True)]


def _key(subject: str) -> str:
    return _LEADING_ZEROS.sub("", spelling_key(subject))


def _in_one_spelling(subjects: Sequence[str]) -> tuple[str, ...]:
    """IDs that came from several tables may spell one subject as P007 and as p7."""
    firsts: dict[str, str] = {}
    spelling = {subject: firsts.setdefault(_key(subject), subject) for subject in dict.fromkeys(subjects)}
    return tuple(map(spelling.__getitem__, subjects))


def _parts(text: str, cut: int, subject_first: bool) -> tuple[str, str]:
    """The subject and the rest, if the ID is cut at its first, second or a later possible place."""
    pieces = _CUT.split(text, maxsplit=cut)
    if len(pieces) <= 2 * cut:
        return text, ""
    start, end = "".join(pieces[:-2]), pieces[-1]
    return (start, end) if subject_first else (end, start)


def _fewest_subjects(parts: list[tuple[str, str]], subject_first: bool) -> int:
    """How many subjects it takes to believe in this way of cutting, or 0 if nothing would do."""
    enough = LEAST_SHARE * len(parts)
    usable = [(subject, rest) for subject, rest in parts if _can_be_subject(subject, rest)]
    rests = [rest for _, rest in usable if rest]
    n_visits = sum(bool(_VISIT.fullmatch(rest)) for rest in rests)
    if len(usable) < enough or not rests or (not subject_first and n_visits < enough):
        return 0
    n_named = sum(bool(_SUBJECT.fullmatch(subject)) and not _is_well(rest) for subject, rest in usable)
    if max(n_visits, n_named) >= enough:
        return FEWEST_SUBJECTS
    # K3 and K3_FU are two visits. Among genes, IL10 and IL10RA are not.
    are_visits = n_visits == len(rests) >= len(parts) / 10
    return FEWEST_UNNAMED_SUBJECTS if len(rests) >= enough or are_visits else 0


def _can_be_subject(subject: str, rest: str) -> bool:
    """A subject has a number, which a class such as "control" has not. In V2_P3, it is the other part."""
    is_swapped = _VISIT.fullmatch(subject) and _SUBJECT.fullmatch(rest)
    return any(map(str.isdigit, subject)) and not _BATCH.fullmatch(subject) and not is_swapped


def _is_well(text: str) -> bool:
    """In P1_A01, the P more likely stands for a plate than for a patient."""
    return bool(re.fullmatch(r"[a-p]\d\d?", spelling_key(text)))
