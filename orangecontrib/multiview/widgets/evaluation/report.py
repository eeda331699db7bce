"""The report of Per-View Evaluation."""

from collections.abc import Mapping, Sequence
from html import escape

from ..common.base import ComputingWidget
from .pages import Page
from .score_table import report_tables
from .work import Outcome


def report(
    widget: ComputingWidget,
    outcome: Outcome,
    learner: object,
    findings: Sequence[str],
    pages: Mapping[str, Page],
) -> None:
    """Report the findings, every score with its interval, every plot, and the Methods paragraph."""
    evaluation = outcome.evaluation
    widget.report_text_items("Settings", [("Learner", learner or "Auto"), ("Tested by", evaluation.method)])
    _paragraphs(widget, "Findings", [*findings, *outcome.study.task.test_notes, *evaluation.notes])
    for number, table in enumerate(report_tables(evaluation)):
        widget.report_text_table("" if number else "Scores, with 95% intervals", *table)
    for title, page in pages.items():
        if page.drawing is not None:
            widget.report_drawing(title, page.drawing, page.caption.partition(" Click")[0])
    _paragraphs(widget, "Methods", evaluation.methods.splitlines())


def _paragraphs(widget: ComputingWidget, title: str, texts: Sequence[str]) -> None:
    widget.report_name(title)
    for text in filter(None, texts):
        widget.report_raw(f"<p>{escape(text)}</p>")
