"""Shows in a widget what a script is told through warnings."""

from contextlib import suppress
from typing import Any

from Orange.data import Table

from ...learners.data.training import notes_on
from ...learners.views.marks import marks_of


def show_notes(message: Any, data: Table | None, learner: Any = None) -> None:
    """Name the features that are in no view or in several, and the classes that are spelled nearly alike."""
    notes = []
    if data is not None:
        with suppress(ValueError):  # the fit meets the same fault, and shows it
            notes = notes_on(data, marks_of(data.domain), getattr(learner, "pass_through", None) or ())
    message(" ".join(notes), shown=bool(notes))
