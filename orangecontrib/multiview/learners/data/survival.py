"""Survival in a table: two targets, the duration and the event, marked as Orange3-Survival-Analysis does."""

from typing import NamedTuple

import numpy as np
from Orange.data import Domain, Table, Variable

from ...core.data.text import label
from ...core.exceptions import quoted
from ...core.survival.names import likely_event_value

ENDPOINT_KEY = "_time_to_event_var"
#: Our own mark on the event: a list of the value that the user chose. To the add-on, it is the second.
EVENT_VALUE_KEY = "multiview_event"


class Endpoints(NamedTuple):
    """The two targets of survival data."""

    duration: Variable
    event: Variable


def endpoints_of(domain: Domain) -> Endpoints | None:
    """Return the duration and the event, or None if the domain is not marked as survival."""
    by_mark = {str(variable.attributes.get(ENDPOINT_KEY)): variable for variable in domain.class_vars}
    if len(domain.class_vars) != 2 or by_mark.keys() != {"time", "event"}:
        return None
    return Endpoints(by_mark["time"], by_mark["event"])


def marked_event_value(event: Variable) -> str | None:
    """Return the value that the user chose as the event, if the column still has it."""
    chosen = event.attributes.get(EVENT_VALUE_KEY)
    value = str(chosen[0]) if isinstance(chosen, list) and chosen else None
    return value if value in getattr(event, "values", ()) else None


def event_value(event: Variable) -> str:
    """Return the value of a categorical event that means that it happened."""
    if (chosen := marked_event_value(event)) is not None:
        return chosen
    values, advice = [value for value in event.values if label(value)], "Choose the event in View Splitter."
    likely = likely_event_value(event.name, values)
    if len(values) > 2 or (len(values) < 2 and likely is None):
        raise ValueError(
            f"It is not clear which of {quoted(values)} in '{event.name}' is the event. {advice}"
        )
    if likely not in (None, values[-1]):
        raise ValueError(
            f"In '{event.name}', the second value, '{values[1]}', is marked as the event, "
            f"but '{likely}' sounds like it. {advice}"
        )
    return values[-1]


def outcome_columns(table: Table, endpoints: Endpoints) -> np.ndarray:
    """Return the durations and the events (0 or 1) as two columns, with NaN where unknown."""
    duration, event = endpoints
    if not duration.is_continuous:
        raise ValueError(f"The duration '{duration.name}' must be numeric.")
    happened = table.get_column(event)
    if event.is_discrete:
        value = event_value(event)
        meanings = [float(each == value) if label(each) else np.nan for each in event.values]
        happened = np.array([*meanings, np.nan])[np.nan_to_num(happened, nan=-1).astype(int)]
    return np.column_stack([table.get_column(duration), happened])


def as_targets(y: np.ndarray, domain: Domain) -> np.ndarray:
    """Return outcomes as the two target columns of a survival domain."""
    endpoints = endpoints_of(domain)
    assert endpoints is not None
    happened = y["event"].astype(float)
    if endpoints.event.is_discrete:
        values, value = endpoints.event.values, event_value(endpoints.event)
        other = next((code for code, each in enumerate(values) if each != value and label(each)), 0)
        happened = np.where(y["event"], values.index(value), other)
    return np.column_stack(
        [y["duration"] if v is endpoints.duration else happened for v in domain.class_vars]
    )
