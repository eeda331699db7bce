"""Columns that arrive as text: numbers with a stray cell among them, and labels spelled in several ways."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

#: Nobody names a class or a subject so.
MISSING_MARKERS = frozenset(
    ["", "?", "n/a", "n.a.", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"]
)
#: These can be labels ("Na", "none"), so they mean a missing value only among measurements.
MISSING_MARKERS_AMONG_NUMBERS = MISSING_MARKERS | {
    ".",
    "~",
    "-",
    "--",
    "na",
    "nan",
    "null",
    "none",
    "missing",
}
FEW_CATEGORIES = 10

#: A number as people write it: with any separators, a sign on either side, a currency or a unit.
_WRITTEN_NUMBER = re.compile(
    r"[-+\N{MINUS SIGN}<>(]?[$€£]?\s?[.,]?\d[\d.,'\s]*(e[-+]?\d+)?(\D{1,5}\d?)?", re.I
)
#: A whole number with an ending, as in 1001_V1, 1001-2 and 12a.
_CODE = re.compile(r"\d+([_-]\w+|(?!e\d)[^\W\d_]+\d?)", re.I)
_UNIT = re.compile(
    r"[kmcdnuµμ]?(?:g|m|l|s|mol|hz|b)|[khdwy]|oz|ft|in|"
    r"(?:sec|min|hr|hour|day|wk|week|mo|month|yr|year|lb)s?",
    re.I,
)
_WHOLE_WITH_DECIMALS = re.compile(r"(-?\d+)\.0*")
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(?:\.0*)?")
#: A number, with its minus or its bare decimal point unless these merely follow a word, as in "S-1".
_DIGITS = re.compile(r"(?:(?<![^\W_])(?<![-.])-?\.?)?\d+(?:[\W_]+\d+)*")
_SEPARATORS = re.compile(r"(?<=\d)[\W_]+")
#: A minus or a decimal point that may belong to a number, since it follows no word.
_SIGNED = re.compile(r"(?<![a-z0-9.-])[-.]")
#: In ASCII text, punctuation other than that between two digits.
_PUNCTUATION = re.compile(r"[^a-z0-9](?:(?<![^a-z].)[^a-z0-9]*|[^a-z0-9]*(?![^a-z]))")
#: Punctuation that carries meaning, as in "CD4+", "CD4-" and "<5".
_SIGNS = re.compile(r"[+<>≤≥]|-(?![^\W_])")


class StrayCellError(ValueError):
    """A column of numbers has a cell that is no number."""

    finding = ""  # the message without its advice
    words: tuple[str, ...] = ()  # those of the stray cells that have no digit at all


def label(value: Any) -> str:
    """A value as text, in which 7, 7.0 and " 7" are the same. Empty where it is missing."""
    text = "" if not isinstance(value, str) and pd.isna(value) else str(value).strip()
    whole = _WHOLE_WITH_DECIMALS.fullmatch(text) if "." in text else None
    return whole[1] if whole else "" if text.lower() in MISSING_MARKERS else text


def labels(values: Any) -> pd.Series:
    """The `label` of each value."""
    codes, distinct = pd.factorize(np.asarray(values, dtype=object))
    return pd.Series(np.array([*map(label, distinct), ""], dtype=object)[codes])


def could_be_number(text: str) -> bool:
    """Whether a person might mean a number by this."""
    return bool(_WRITTEN_NUMBER.fullmatch(text.strip()))


def meant_as_numbers(cells: pd.Series, is_text: bool = False) -> bool:
    """Whether these texts are measurements that a reader failed on, and not labels.

    `is_text` says that the reader did not even take them for categories, so no learner would see them.
    """
    counts = cells.value_counts().drop("", errors="ignore")
    marks = counts.index.str.lower().isin(MISSING_MARKERS_AMONG_NUMBERS)
    known = counts[~marks]
    written = known[[could_be_number(text) for text in known.index]]
    if written.sum() <= known.sum() / 2 or _are_codes(written):
        return False
    varied = len(written) > min(FEW_CATEGORIES, written.sum() / 2)
    stray = known[pd.to_numeric(known.index, errors="coerce").isna()].sum()
    if stray:  # doors "2", "4" and "more" are categories; one word among many numbers is a slip
        return bool(varied or stray <= max(1, known.sum() / 100))
    # Clean numbers in a column of text were put there on purpose.
    return bool(
        marks.any() and (varied or is_text or counts.index[marks].str.lower().isin(MISSING_MARKERS).all())
    )


def _are_codes(counts: pd.Series) -> bool:
    """Whether most of the counted texts are like 1001_V1, or like 12a beside 12b, and not like 12mg."""
    endings = pd.Series([match[1] if (match := _CODE.fullmatch(text)) else "" for text in counts.index])
    if counts[(endings != "").to_numpy()].sum() <= counts.sum() / 2:
        return False
    distinct = {ending.casefold() for ending in endings.unique()} - {""}
    if all(ending[0] in "_-" for ending in distinct):
        return True
    return len(distinct) > 1 and not all(map(_UNIT.fullmatch, distinct))


def parsed_numbers(cells: pd.Series, name: str) -> np.ndarray:
    """Texts that are only numbers and marks for "missing", as floats."""
    missing = cells.str.lower().isin(MISSING_MARKERS_AMONG_NUMBERS)
    if len(offending := np.flatnonzero(pd.to_numeric(cells, errors="coerce").isna() & ~missing)):
        row = offending[0]
        finding = f"Column '{name}' should hold numbers, but row {row + 1} has '{cells.iloc[row]}'."
        error = StrayCellError(
            f"{finding} Correct the value in the file, or leave the column out.\nIf the file has decimal "
            "commas or thousands separators, set them where it is read. In Orange, CSV File Import does that."
        )
        error.finding = finding
        error.words = tuple(text for text in cells.iloc[offending].unique() if not re.search(r"\d", text))
        raise error
    return cells.mask(missing).to_numpy(dtype=float)


def stripped(values: Any) -> pd.Series:
    """Each value as text without surrounding spaces; empty where it is missing."""
    cells = pd.Series(np.asarray(values, dtype=object), dtype=object)
    return cells.astype(str).mask(cells.isna(), "").str.strip()


def respellings(given: Iterable[str], wanted: Iterable[str]) -> dict[str, str]:
    """For each given name that differs from a missing wanted one only in case or outer spaces, that name."""
    given, wanted = set(given), set(wanted)
    missing = {name.strip().casefold(): name for name in sorted(wanted - given)}
    others = sorted(given - wanted) if missing else []
    return {name: missing.pop(key) for name in others if (key := name.strip().casefold()) in missing}


def plain_spelling(text: str) -> str:
    """The text in small letters and one Unicode form, with single spaces and no outer ones."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("\N{MINUS SIGN}", "-")
    return " ".join(folded.split())


def spelling_key(text: str) -> str:
    """What is left of a text without capitals, punctuation, spaces and its Unicode form.

    Numbers keep their sign and the breaks between their digits, so 1.5, 15 and -15 stay apart,
    and so do "P1_11" and "P11_1". Whole numbers are the same however written: 7, 7.0 and 007.

    Examples
    --------
    >>> spelling_key("Sample-01.A"), spelling_key("7.0"), spelling_key("-1,5")
    ('sample01a', '7', '-1.5')
    """
    plain = plain_spelling(text)
    if whole := _WHOLE_NUMBER.fullmatch(plain):
        return whole[1] + whole[2]
    if plain.isascii() and plain[:1].isalnum() and not _SIGNED.search(plain):  # the usual case, done quickly
        key = _PUNCTUATION.sub("", plain)
        return key if key.isalnum() else _SEPARATORS.sub(".", key)
    parts, end = [], 0
    for number in _DIGITS.finditer(plain):
        parts += [_letters(plain[end : number.start()]), _SEPARATORS.sub(".", number[0])]
        end = number.end()
    return "".join(parts) + _letters(plain[end:]) or plain


def _letters(text: str) -> str:
    if not text or text.isalpha():
        return text
    # Many scripts write their vowels as marks.
    return "".join(character for character in text if unicodedata.category(character)[0] in "LMN")


def signs_agree(one: str, other: str) -> bool:
    """False for "CD4+" beside "CD4-" or "CD4". A dot or an underscore may stand for a sign, as in R."""
    if (one + other).isascii() and not any(map(_SIGNS.search, (one, other))):
        return True
    signs = [_SIGNS.findall(plain_spelling(text)) for text in (one, other)]
    if all(signs) or not any(signs):
        return signs[0] == signs[1]
    return not {".", "_"}.isdisjoint(other if signs[0] else one)


def match_spellings(
    given: Iterable[str], wanted: Iterable[str], key: Callable[[str], str] = spelling_key
) -> dict[str, str]:
    """For each given text that has one, the wanted text that it spells. No two get the same.

    Exact matches come first, then those that differ in capitals and spaces, then those with the same
    `key`. A spelling that several given or several wanted texts share matches nothing.

    Examples
    --------
    >>> match_spellings(["a", "s.1", "CD4."], ["a", "S-1", "CD4+", "CD4-"])
    {'a': 'a', 's.1': 'S-1'}
    """
    sources, targets = dict.fromkeys(given), dict.fromkeys(wanted)
    matches = {text: text for text in sources if text in targets}
    for simplified in (plain_spelling, key):
        if len(matches) == min(len(sources), len(targets)):
            break
        candidates = _by_unique_key(targets, simplified)
        for spelling, text in _by_unique_key(sources, simplified).items():
            match = candidates.get(spelling)
            if match is not None and text not in matches and signs_agree(text, match):
                matches[text] = match
    return matches


def _by_unique_key(texts: Iterable[str], key: Callable[[str], str]) -> dict[str, str]:
    keys = {text: key(text) for text in texts}
    uses = Counter(keys.values())
    return {spelling: text for text, spelling in keys.items() if uses[spelling] == 1}
