"""The table of scores, in the widget and in its report."""

import numpy as np
from AnyQt.QtGui import QStandardItemModel

from ...core.evaluation.intervals import Estimate
from ...core.evaluation.sentences import number
from ...learners.evaluation import ViewEvaluation
from ..common.colours import view_colours
from ..common.tables import cell, show_scores
from .pages import listing

GUESSING = "Guessing"


def _interval(estimate: Estimate) -> str:
    largest = max(map(abs, estimate))
    return (
        "?"
        if np.isnan(estimate.low)
        else f"{number(estimate.low, largest)} to {number(estimate.high, largest)}"
    )


def _listed(evaluation: ViewEvaluation) -> list[tuple[str, dict[str, Estimate]]]:
    models = list(evaluation.comparison.scores.items())
    return [models[position] for position in listing(evaluation)]


def show_table(model: QStandardItemModel, evaluation: ViewEvaluation | None, score: str) -> None:
    """Show each model's scores and guessing's. One score's intervals get a column, and all a tooltip."""
    model.clear()
    if evaluation is None:
        return
    show_scores(model, evaluation.scores[listing(evaluation)], view_colours(evaluation.views))
    rows = [estimates for _, estimates in _listed(evaluation)]
    for column, name in enumerate(evaluation.score_names, start=1):
        model.horizontalHeaderItem(column).setText(name.replace("Average ", "Avg. "))
        for row, estimates in enumerate(rows):
            model.item(row, column).setToolTip(f"95% interval: {_interval(estimates[name])}")
    model.appendColumn([cell(_interval(estimates[score])) for estimates in rows])
    model.setHorizontalHeaderItem(model.columnCount() - 1, cell(f"95% interval of {score}"))
    model.appendRow([cell(GUESSING), *(cell(number(value)) for value in evaluation.chance.values()), cell()])


def report_tables(evaluation: ViewEvaluation, width: int = 3) -> list[tuple[list[str], list[list[str]]]]:
    """Return headers and rows with every interval, a few scores to a table so that they fit a page."""
    tables = []
    for start in range(0, len(evaluation.score_names), width):
        names = evaluation.score_names[start : start + width]
        rows = [
            [model, *(f"{number(estimates[name].value)} ({_interval(estimates[name])})" for name in names)]
            for model, estimates in _listed(evaluation)
        ]
        tables.append(
            (["Model", *names], [*rows, [GUESSING, *(number(evaluation.chance[n]) for n in names)]])
        )
    return tables
