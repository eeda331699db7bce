"""The pages of Per-View Evaluation: for each, a caption and a plot."""

from functools import partial
from typing import NamedTuple

from AnyQt.QtGui import QColor

from ...learners.evaluation import ViewEvaluation
from ...learners.evaluation.breakdowns import Breakdown
from ...learners.evaluation.scores import possible_values
from ..common.colours import NEUTRAL, view_colours
from ..plots.heatmap import draw_heat_map
from ..plots.intervals import Panel, draw_intervals
from ..plots.view import Drawing

TITLES = ("Scores", "Contributions", "Fewer views", "By class", "Agreement", "By subject")
MOST_VIEWS_IN_SIGHT, MOST_VIEWS_NAMED = 4, 3
_INTERVALS = "Lines are 95% intervals."


class Page(NamedTuple):
    """A page with a breakdown has cells that can be clicked."""

    caption: str
    drawing: Drawing | None = None
    breakdown: Breakdown | None = None


def listing(evaluation: ViewEvaluation) -> list[int]:
    """The order in which models are listed. Behind many views, the stack would be out of sight."""
    *views, concatenated, average, stack = range(len(evaluation.scores))
    combined = [concatenated, average, stack]
    return [*views, *combined] if len(views) <= MOST_VIEWS_IN_SIGHT else [*combined, *views]


def page_of(evaluation: ViewEvaluation, title: str, score: str, chosen: tuple[int, int] | None) -> Page:
    """One of `TITLES`. `score` is the one to plot, and `chosen` the cell to mark."""
    known = view_colours(evaluation.views)
    models = evaluation.results.learner_names
    model_colours = [
        *(known.get(view, NEUTRAL) for view in evaluation.contributions.metas[:, 0]),
        *[NEUTRAL] * 3,
    ]
    classes = evaluation.results.domain.has_discrete_class
    loss = "log loss" if classes else "squared error"

    def intervals(labels: list[str], colours: list[QColor], *panels: Panel) -> Drawing:
        return partial(draw_intervals, labels, colours, panels)

    if title == "Scores":
        order = listing(evaluation)
        panel = Panel(
            score,
            evaluation.scores.get_column(score)[order],
            evaluation.margins.get_column(score)[order],
            possible=possible_values(score),
        )
        drawing = intervals([models[i] for i in order], [model_colours[i] for i in order], panel)
        return Page(f"{evaluation.method}, the same for every model. {_INTERVALS}", drawing)
    if title == "Contributions":
        table = evaluation.contributions_with_all_views
        labels = table.metas[:, 0].tolist()
        panels = [
            Panel(name, table.get_column(name), table.get_column(f"{name} margin"), True)
            for name in ("Unique", "Shapley")
        ]
        caption = (
            f"In {loss}. Unique is what is lost without the view. Shapley is its fair share of the gain."
        )
        if evaluation.all_views_gain:
            caption += " All views is what Auto adds by seeing them together."
        return Page(
            f"{caption} {_INTERVALS}",
            intervals(labels, [known.get(label, NEUTRAL) for label in labels], *panels),
        )
    if title == "Fewer views":
        table = evaluation.best_subsets
        labels = [
            f"{size}: {names}" if size <= MOST_VIEWS_NAMED else f"{size}: with {added}"
            for size, (names, added) in enumerate(table.metas, start=1)
        ]
        panel = Panel(
            loss.capitalize(),
            table.get_column("Loss"),
            table.get_column("Loss margin"),
            possible=possible_values("LogLoss"),
        )
        caption = "Each fold picks the best views on its training rows; the usual pick is named."
        return Page(f"{caption} {_INTERVALS}", intervals(labels, [NEUTRAL] * len(labels), panel))

    breakdown, hint = {
        "By class": (evaluation.by_class, "the rows of its class" if classes else "the rows in its range"),
        "Agreement": (evaluation.agreement, "the rows on which the two disagree"),
        "By subject": (evaluation.by_group, "the subject's rows"),
    }[title]
    if breakdown is None:
        return Page("Set the group in View Splitter to see each subject's scores.")
    drawing = partial(draw_heat_map, breakdown, model_colours, chosen)
    return Page(f"{breakdown.title}. Click a cell to send {hint}.", drawing, breakdown)
