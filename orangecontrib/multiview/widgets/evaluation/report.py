"""The report of Per-View Evaluation."""

from collections.abc import Mapping
from html import escape

from ...learners.evaluation import ViewEvaluation
from ..common.base import ComputingWidget
from .pages import Page
from .score_table import report_tables


def report(
    widget: ComputingWidget,
    evaluation: ViewEvaluation,
    learner: object,
    absent: str,
    pages: Mapping[str, Page],
) -> None:
    """Report the findings, every score with its interval, every plot, and the Methods paragraph."""
    settings = [
        ("Learner", learner or "Auto"),
        ("Sampling", evaluation.method),
        ("Absent columns", absent),
        ("Verdict", " ".join(evaluation.findings)),
        ("Note", " ".join(evaluation.notes)),
    ]
    widget.report_text_items("Settings", settings)
    for number, table in enumerate(report_tables(evaluation)):
        widget.report_text_table("" if number else "Scores, with 95% intervals", *table)
    for title, page in pages.items():
        if page.drawing is not None:
            widget.report_drawing(title, page.drawing, page.caption.partition(" Click")[0])
    widget.report_name("Methods")
    for line in filter(None, evaluation.methods.splitlines()):
        widget.report_raw(f"<p>{escape(line)}</p>")
