"""What Signal Windows says about its result, beside the controls and in the report."""

from ...core.exceptions import counted
from ...learners.signals.task import Windows


def facts_of(windows: Windows | None) -> list[tuple[str, str]]:
    """Return a title and a text for what was read, what was made, and each guess."""
    if windows is None:
        return []
    table, study = windows.table, windows.study
    read = f"{counted(len(study.cuts), 'recording')}, {counted(len(study.views), 'sensor')}"
    made = f"{counted(len(table), 'window')}, {counted(table.X.shape[1], 'feature')}"
    return [("Read", read), ("Made", made), *table.attributes.items()]
