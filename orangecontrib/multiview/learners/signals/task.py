"""The steps that a script and the widget share: look at the files, cut them, and preview one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table

from ...core.exceptions import numbered, quoted
from ...core.parallel import Progress, no_progress
from ...core.signals.preview import Preview
from ...core.signals.settings import Settings
from ...core.signals.sources import Source, list_files
from ...core.signals.study import Cut, Study, cut_study, read_preview
from ...core.signals.survey import Survey, survey
from ..views.marks import marks_of
from .table import windows_table


@dataclass(frozen=True)
class Windows:
    """The marked table, and how it came about."""

    table: Table
    study: Study
    survey: Survey


class WindowTask:
    """Signals, settings and labels, as `window_signals` takes them."""

    def __init__(self, signals: Any, settings: Settings, labels: Any = None) -> None:
        self.signals, self.settings, self.labels = signals, settings, labels

    def survey(self, progress: Progress = no_progress) -> Survey:
        """Return what each file and column is taken for."""
        sources, roles = _sources(self.signals)
        labels, column = self._label_table(), self._label_column()
        chosen = self._chosen_roles()
        roles = {name: role for name, role in roles.items() if role not in chosen.values()} | chosen
        found = survey(sources, replace(self.settings, columns=roles), labels, progress)
        if column and found.roles and column not in found.roles:
            raise ValueError(f"'{column}' is neither a file nor one of the columns {quoted(found.roles)}.")
        return found

    def run(self, found: Survey, progress: Progress = no_progress) -> Windows:
        """Return the windows of the surveyed files."""
        study = cut_study(found, self.settings, progress)
        # No error, since a new recording may lack a column, such as that of the labels.
        if absent := [name for name in self.settings.columns if name not in found.roles]:
            study.warnings.append(f"A role is set for {quoted(absent)}, but no file has such a column.")
        table = windows_table(study, self.settings, found, self._chosen_roles())
        table.name = Path(self.signals).resolve().stem if _is_path(self.signals) else "Windows"
        return Windows(table, study, found)

    def preview(self, cut: Cut, progress: Progress = no_progress) -> Preview:
        """Read one recording again, and return as much of it as a plot can show."""
        return read_preview(cut, self.settings, progress)

    def _label_column(self) -> str | None:
        return str(self.labels) if self.labels is not None and self._label_table() is None else None

    def _chosen_roles(self) -> dict[str, str]:
        """The roles that the user set, now or for the model's study."""
        roles = dict(self.settings.known_columns)
        column = self._label_column()
        for newer in ({column: "label"} if column else {}, dict(self.settings.columns)):
            roles = {
                name: role for name, role in roles.items() if role != "label" or role not in newer.values()
            }
            roles |= newer
        return roles

    def _label_table(self) -> Source | None:
        if self.labels is None:
            return None
        if not _is_path(self.labels):
            return Source("labels", _frame(self.labels))
        places = [Path(self.labels), *([Path(self.signals, self.labels)] if _is_path(self.signals) else [])]
        return next((Source(path.name, path) for path in places if path.is_file()), None)


def _is_path(value: Any) -> bool:
    return isinstance(value, str | PathLike)


def _sources(signals: Any) -> tuple[list[Source], dict[str, str]]:
    """The files or tables, and the roles that tables declare."""
    if _is_path(signals):
        return list_files(Path(signals).expanduser()), {}
    if not isinstance(signals, Mapping):
        tables = signals if isinstance(signals, list | tuple) else [signals]
        titles = [table.name if isinstance(table, Table) else "recording" for table in tables]
        signals = dict(zip(numbered(titles), tables, strict=True))
    roles: dict[str, str] = {}
    for domain in (table.domain for table in signals.values() if isinstance(table, Table)):
        marks = marks_of(domain)
        declared = {
            marks.group: "subject",
            marks.time: "time",
            getattr(domain.class_var, "name", None): "label",
        }
        roles |= {name: role for name, role in declared.items() if name}
    return [Source(str(name), _frame(table)) for name, table in signals.items()], roles


def _frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        timed = isinstance(table.index, pd.DatetimeIndex | pd.TimedeltaIndex) or any(table.index.names)
        return table.reset_index() if timed else table
    if not isinstance(table, Table):
        raise ValueError(f"Expected a folder, a file, a Table or a data frame, not {type(table).__name__}.")
    columns = {}
    for variable in table.domain.variables + table.domain.metas:
        cells = table.get_column(variable)
        if variable.is_discrete:
            cells = pd.Categorical.from_codes(np.nan_to_num(cells, nan=-1).astype(int), variable.values)
        elif variable.is_time and (variable.have_date or variable.have_time):
            cells = pd.to_datetime(cells, unit="s")
        columns[variable.name] = cells
    return pd.DataFrame(columns)
