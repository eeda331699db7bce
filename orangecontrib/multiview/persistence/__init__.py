"""Saving and loading with pickle. This is the only module of ours that a saved model names.

A file refers to each of our classes by a tag from `tags.py`, so the classes are free to move.
"""

from importlib import import_module
from typing import Any, Self, TypeVar

from .tags import PACKAGE, TAGS

#: Raise it when a released class changes its attributes, and give the class's tag a migration.
MODEL_FORMAT = 2

T = TypeVar("T")
_TAG_AT = {f"{PACKAGE}.{entry.path}": tag for tag, entry in TAGS.items()}


class Saved:
    """The base of every class that can be part of a saved model."""

    saved_as: type | None = None  # by default, its own class

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() or {}  # type: ignore[return-value]

    def saved_state(self) -> dict[str, Any]:
        """The attributes, as they are written to a file."""
        return self.__getstate__()

    def restore(self, state: dict[str, Any]) -> None:
        """Set the attributes from a `saved_state` of the current format."""
        vars(self).update(state)

    def __reduce_ex__(self, _protocol: Any) -> tuple[Any, ...]:
        return reduced(self, self.saved_state())

    def __setstate__(self, saved: Any) -> None:
        model_format, state = saved if isinstance(saved, tuple) else (1, saved)
        if model_format < MODEL_FORMAT:
            for tag in filter(None, map(tag_of, type(self).__mro__)):
                for old_format, migrate in TAGS[tag].migrations.items():
                    if old_format >= model_format:
                        migrate(state)
        self.restore(state)

    def __copy__(self) -> Self:
        copy: Any = object.__new__(self.saved_as or type(self))
        vars(copy).update(self.__getstate__())
        return copy


def reduced(value: Saved, state: dict[str, Any]) -> tuple[Any, ...]:
    """What pickle writes for `value`. A user's own subclass has no tag, so the file names it."""
    kind = value.saved_as or type(value)
    return create, (MODEL_FORMAT, tag_of(kind) or kind), (MODEL_FORMAT, state)


def saved_tuple(kind: type[T]) -> type[T]:
    """Decorate a named tuple, which cannot inherit from `Saved`, so that it is saved by its tag too."""
    kind.__reduce_ex__ = lambda value, _: (create, (MODEL_FORMAT, tag_of(kind), *value))  # type: ignore
    return kind


def create(model_format: int, tag: str | type, *fields: Any) -> Any:
    """Return the object that pickle then fills. The format is checked before any content can be misread."""
    if model_format > MODEL_FORMAT or (isinstance(tag, str) and tag not in TAGS):
        raise ValueError(
            f"This model has format {model_format}, and was saved by a later Orange3-MultiView. "
            "Update the add-on."
        )
    kind: Any = class_of(tag) if isinstance(tag, str) else tag
    return kind.__new__(kind, *fields)


def tag_of(kind: type) -> str | None:
    """Return the tag of one of our classes, or None if it has none."""
    return _TAG_AT.get(f"{kind.__module__}.{kind.__qualname__}")


def class_of(tag: str) -> type:
    """Import and return the class that has this tag."""
    module, _, name = TAGS[tag].path.rpartition(".")
    return getattr(import_module(f"{PACKAGE}.{module}"), name)
