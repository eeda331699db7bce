"""How a study was cut into windows. Its table and its models remember that, for new recordings."""

from collections.abc import Mapping
from typing import Any

from Orange.base import Model
from Orange.data import Domain, Table

from ...core.signals.settings import DEFAULT_SIZE, Settings, check_positive
from ..data.windows import window_sizes

#: On the Start column. It holds only literals, so that it survives Save Data.
RECIPE_KEY = "multiview_cut"


def recipe_to_store(
    settings: Settings, pattern: str, sensors: Mapping[str, str], roles: Mapping[str, str], target: str | None
) -> dict[str, Any]:
    """Return the choices that new recordings should share, under their names in `Settings`."""
    rate: Any = settings.rate
    recipe = {
        "step": float(settings.step),
        "known_pattern": pattern,
        "known_sensors": dict(sensors),
        "known_columns": dict(roles),
        "rate": {name: float(each) for name, each in rate.items()}
        if isinstance(rate, Mapping)
        else rate and float(rate),
        "unit": settings.unit,
        "purity": float(settings.purity),
        "target": target,
        "views": settings.views,
    }
    return {name: value for name, value in recipe.items() if value}


def recipe_of(like: Model | Table) -> dict[str, Any]:
    """Return how the windows of a table, or those that a model was trained on, were cut."""
    if not isinstance(like, Model | Table):
        raise ValueError(f"like must be a model or a table of windows, not {type(like).__name__}.")
    domain: Domain = like.domain if isinstance(like, Table) else like.original_domain
    if len(sizes := {size for _, size in window_sizes(domain.attributes)}) != 1:
        cause = "windows of several sizes" if sizes else "data that did not come from Signal Windows"
        raise ValueError(
            f"'{like.name}' was made from {cause}, so it cannot say how to cut these recordings. "
            "Disconnect it, and set the Size yourself. In a script, pass size in place of like."
        )
    stored: dict[str, Any] = next(
        (v.attributes[RECIPE_KEY] for v in domain.metas if RECIPE_KEY in v.attributes), {}
    )
    return {**stored, "size": sizes.pop(), "classes": getattr(domain.class_var, "values", ())}


def completed_settings(like: Model | Table | None, **chosen: Any) -> Settings:
    """Return the `chosen` settings. Those that are None are as they were for `like`, or else the defaults."""
    known = {} if like is None else recipe_of(like)
    values: dict[str, Any] = (
        {"size": DEFAULT_SIZE} | known | {name: v for name, v in chosen.items() if v is not None}
    )
    check_positive("size", size := values["size"])
    if size != known.get("size", size):
        raise ValueError(
            f"The size is {size:g} s, but like has windows of {known['size']:g} s. Leave it out."
        )
    values.setdefault("step", size / 2)
    return Settings(**values)
