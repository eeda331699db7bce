"""Keeps a name such as "=1+1" from becoming a formula when Orange saves one of our tables for Excel."""

from collections.abc import Collection
from typing import Any

from Orange.data import Domain

_FORMULA_STARTS = ("=", "{=")


class _NoFormula(str):
    """Equal to the user's text, so that it can still be looked up, but written to xlsx as text.

    Orange leaves each cell's type to XlsxWriter, which asks a string whether it starts like a formula.
    """

    def startswith(self, prefix: Any, *span: Any) -> bool:
        return prefix not in _FORMULA_STARTS and super().startswith(prefix, *span)

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return str, (str(self),)  # a pickled table then opens without the add-on


def is_like_formula(text: str) -> bool:
    """Return whether Excel would take a cell with this text for a formula."""
    return str.startswith(text, _FORMULA_STARTS)


def as_text(text: str) -> str:
    """Return the same text, for a cell or a column's name."""
    return _NoFormula(text) if isinstance(text, str) and is_like_formula(text) else text


def with_names_as_text(domain: Domain, names: Collection[str]) -> Domain:
    """Return an equal domain, in which the named columns' headers are saved as text."""
    if not (risky := {name for name in names if is_like_formula(name)}):
        return domain
    parts = (domain.attributes, domain.class_vars, domain.metas)
    return Domain(*([v.copy(name=as_text(v.name)) if v.name in risky else v for v in part] for part in parts))
