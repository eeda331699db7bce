"""What users can choose about windows, and the sizes past which we refuse."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from ..exceptions import quoted
from .digit_times import DIGIT_UNITS

ROLES = ("signal", "time", "subject", "recording", "sensor", "label", "ignored")
#: How many of each unit make a second.
UNITS = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9, "min": 1 / 60}
TARGETS = ("classes", "numbers")
VIEWS = ("sensor", "device")
DEFAULT_SIZE = 1.0

MOST_FILES = 100_000
MOST_CHANNELS = 500
#: For one file, which is in memory whole.
MOST_BYTES, MOST_VALUES = 2_000_000_000, 200_000_000
MOST_OUTPUT_CELLS = 150_000_000


@dataclass(frozen=True)
class Settings:
    """The parameters of `window_signals`, checked. Times are in seconds."""

    size: float = DEFAULT_SIZE
    step: float = DEFAULT_SIZE / 2
    pattern: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    rate: float | Mapping[str, float] | None = None
    unit: str | None = None
    purity: float = 0.0
    target: str | None = None
    views: str | None = None
    #: From the model that will predict these windows: its classes, and its study's pattern and sensors.
    classes: Sequence[str] = ()
    known_pattern: str = ""
    known_sensors: Mapping[str, str] = field(default_factory=dict)  # the device of each
    #: The roles that were set for the model's study. Those in `columns` overrule them.
    known_columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_positive("size", self.size)
        check_positive("step", self.step)
        if self.rate is not None:
            for rate in self.rate.values() if isinstance(self.rate, Mapping) else [self.rate]:
                check_positive("rate", rate)
        if not isinstance(self.purity, Real) or not 0 <= self.purity <= 1:
            raise ValueError(f"The purity must be a share from 0 to 1, not {self.purity!r}.")
        choices = [
            ("time unit", self.unit, (*UNITS, *DIGIT_UNITS)),
            ("kind of target", self.target, TARGETS),
            ("choice of views", self.views, VIEWS),
        ]
        choices += [(f"role of '{name}'", role, ROLES) for name, role in self.columns.items()]
        for what, value, allowed in choices:
            if value is not None and value not in allowed:
                raise ValueError(f"The {what} must be one of {quoted(allowed)}, not {value!r}.")


def check_positive(name: str, value: Any) -> None:
    """Refuse anything but a finite number above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"The {name} must be a number above zero, not {value!r}.")
