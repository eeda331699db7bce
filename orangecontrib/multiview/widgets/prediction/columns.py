"""Which columns the table of predictions shows, and in which order."""

from dataclasses import dataclass

import numpy as np
from AnyQt.QtGui import QColor
from Orange.data import Table, Variable

from ...learners.prediction.report import Answers, PredictionReport, listed
from ...learners.signals.table import RECORDING
from ...learners.views.marks import span_of
from ..common.colours import NEUTRAL, view_colours

#: The output has these too, but the table shows them in another way.
_NOT_SHOWN = ("Set size", "Correct", "Covered", "Views used", "Unusual views")
_TIPS = {
    "Prediction": "The model's answer. A red cross marks one that differs from the target.",
    "Confidence": "The probability that the model gives to its answer.",
    "Set": "The classes that cannot be ruled out at the chosen coverage.\n"
    "'(none)' means that no class is probable enough. A red cross marks a set that lacks the target.",
    "Lower": "The lower end of the interval. A red cross marks an interval that misses the target.",
    "Upper": "The upper end of the interval. A red cross marks an interval that misses the target.",
    "Unusual views": "The views whose values are unlike any in training. Check their units.",
    "Views not used": "The views that this row lacks, or in which it has only zeros.",
    "Risk": "The logarithm of the row's hazard, compared with that of an average row.",
    "Risk group": "Whether the risk is above or below the median risk in training.",
}
#: For each answer, the output column that says whether it was right.
_VERDICTS = {"Prediction": "Correct", "Set": "Covered", "Lower": "Covered", "Upper": "Covered"}


@dataclass(frozen=True)
class Column:
    """A column on the screen. `variable` is None for cells that are shown as they are."""

    title: str
    variable: Variable | None
    cells: np.ndarray
    tip: str = ""
    bar: tuple[np.ndarray, QColor] | None = None
    wrong: np.ndarray | None = None
    is_own: bool = False  # it is the user's, and is written as in their table


def columns_to_show(report: PredictionReport, answers: Answers) -> list[Column]:
    """Return what names each row, its target, the model's answer, and then what each view said."""
    table, added = answers.table, answers.added
    columns = [Column("Row", None, np.arange(len(table)) + 1)]
    columns += [Column(v.name, v, table.get_column(v), is_own=True) for v in _own(report, report.data)]
    probabilities: list[Column] = []
    for title, variable in added.items():
        if title in _NOT_SHOWN:
            continue
        cells, verdict = table.get_column(variable), added.get(_VERDICTS.get(title, ""))
        bar = (cells, NEUTRAL) if title == "Confidence" or title.startswith("P(") else None
        wrong = None if verdict is None else table.get_column(verdict) == 0
        column = Column(title, variable, cells, _TIPS.get(title, ""), bar, wrong)
        (probabilities if title.startswith("P(") else columns).append(column)
    # A view that no row uses is already named above the table.
    not_used = {view: ~rows for view, rows in report.used.items() if rows.any()}
    for title, masks in (("Unusual views", report.unusual or {}), ("Views not used", not_used)):
        if any(rows.any() for rows in masks.values()):
            columns.append(Column(title, None, listed(masks), _TIPS[title]))
    return columns + _per_view(report, answers) + probabilities


def _own(report: PredictionReport, data: Table) -> list[Variable]:
    domain, marks = data.domain, report.model.marks
    is_windows = marks.time in domain and RECORDING in domain and span_of(domain[marks.time])
    targets = [variable.name for variable in report.model.domain.class_vars]
    first_text = next((v.name for v in domain.metas if v.is_string and v.name not in targets), None)
    names = [first_text, RECORDING if is_windows else marks.group, marks.time, *targets]
    return [domain[name] for name in dict.fromkeys(names) if name and name in domain]


def _per_view(report: PredictionReport, answers: Answers) -> list[Column]:
    colours, table, columns = view_colours(report.model.views), answers.table, []
    each = len(answers.per_view) // len(report.per_view)  # with classes, a confidence follows each answer
    for position, view in enumerate(report.per_view):
        variable, *confidence = answers.per_view[each * position : each * (position + 1)]
        if not np.isnan(cells := table.get_column(variable)).all():
            bar = (table.get_column(confidence[0]), colours.get(view, NEUTRAL)) if confidence else None
            tip = "What this view predicts alone." + " The bar is its confidence." * bool(confidence)
            columns.append(Column(variable.name, variable, cells, tip, bar))
    return columns
