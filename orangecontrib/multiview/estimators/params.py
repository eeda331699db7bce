"""Nested parameters for learners that are held in lists and mappings: `learners__audio__C`."""

from collections.abc import Iterator, Mapping
from typing import Any

from sklearn.base import clone


def nested_parameters(name: str, holder: Any) -> Iterator[tuple[str, Any]]:
    """Every name under `name`, with its value."""
    if isinstance(holder, Mapping | list | tuple):
        for key in _keys(holder):
            yield f"{name}__{key}", holder[key]
            yield from nested_parameters(f"{name}__{key}", holder[key])
    elif hasattr(holder, "get_params") and not isinstance(holder, type):
        yield from ((f"{name}__{key}", value) for key, value in holder.get_params().items())


def with_parameter(holder: Any, path: str, value: Any) -> Any:
    """A copy of `holder` with one parameter set. The same learner on another view keeps its own."""
    if not isinstance(holder, Mapping | list | tuple):
        if not hasattr(holder, "set_params"):
            raise ValueError(f"Invalid parameter '{path}': {holder!r} has no parameters.")
        return clone(holder).set_params(**{path: value})
    changed: Any = dict(holder) if isinstance(holder, Mapping) else list(holder)
    # Longest first, since one view's name may begin with another's.
    for key in sorted(_keys(holder), key=lambda key: -len(str(key))):
        if path == str(key):
            changed[key] = value
            return changed
        if path.startswith(f"{key}__"):
            changed[key] = with_parameter(holder[key], path.removeprefix(f"{key}__"), value)
            return changed
    raise ValueError(f"Invalid parameter '{path}': it must start with one of {_keys(holder)}.")


def learners_in(holder: Any) -> Iterator[Any]:
    """The learners themselves, however they are held."""
    if isinstance(holder, Mapping | list | tuple):
        for key in _keys(holder):
            yield from learners_in(holder[key])
    elif hasattr(holder, "fit"):
        yield holder


def _keys(holder: Any) -> list[Any]:
    return list(holder if isinstance(holder, Mapping) else range(len(holder)))
