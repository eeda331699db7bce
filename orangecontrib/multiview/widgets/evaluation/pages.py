"""The pages of Per-View Evaluation: for each, a caption and a plot."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtGui import QColor

from ...core.evaluation import sentences
from ...core.evaluation.intervals import Estimates
from ...core.evaluation.sentences import on_risk_groups
from ...core.exceptions import numbered
from ...core.stacking.build import ALL_VIEWS
from ...core.targets import Score
from ...learners.data.survival import endpoints_of
from ...learners.evaluation import ViewEvaluation
from ...learners.evaluation.breakdowns import Breakdown
from ..common.colours import NEUTRAL, view_colours
from ..plots.heatmap import draw_heat_map
from ..plots.intervals import Panel, draw_intervals
from ..plots.survival import draw_survival
from ..plots.view import Drawing

TITLES = ("Scores", "Contributions", "Fewer views", "By class", "Agreement", "By subject")
RISK_GROUPS = "Risk groups"
RISK_COLOURS = (QColor("#2166AC"), QColor("#D6404D"))
MOST_VIEWS_IN_SIGHT, MOST_VIEWS_NAMED = 4, 3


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


def scores_for(evaluation: ViewEvaluation | None, title: str) -> list[str]:
    """The scores that a page can plot. The first is its default."""
    if evaluation is None or title not in TITLES[:3]:
        return []
    deciding = [] if title == TITLES[0] else [evaluation.score_named().name]
    return list(dict.fromkeys(deciding + evaluation.score_names))


def title_for(evaluation: ViewEvaluation | None, title: str) -> str:
    """What one of `TITLES` is called. Survival has no classes, and shows its risk groups in their place."""
    return RISK_GROUPS if title == "By class" and evaluation and evaluation.risks else title


def page_of(
    evaluation: ViewEvaluation, title: str, score: str | None, chosen: tuple[int, int] | None
) -> Page:
    """One of `TITLES`. `score` is the one to plot, and `chosen` the cell to mark."""
    if plot := {"Scores": _scores, "Contributions": _contributions, "Fewer views": _fewer_views}.get(title):
        return plot(evaluation, evaluation.score_named(score))
    if title_for(evaluation, title) == RISK_GROUPS:
        return _risk_groups(evaluation)
    classes = evaluation.results.domain.has_discrete_class
    breakdown, hint = {
        "By class": (evaluation.by_class, "the rows of its class" if classes else "the rows in its range"),
        "Agreement": (evaluation.agreement, "the rows on which the two disagree"),
        "By subject": (evaluation.by_group, "the subject's rows"),
    }[title]
    if breakdown is None:
        return Page("Choose the subject in View Splitter to see each subject's scores.")
    drawing = partial(draw_heat_map, breakdown, _model_colours(evaluation), chosen)
    return Page(f"{breakdown.title}. Click a cell to send {hint}.", drawing, breakdown)


def _risk_groups(evaluation: ViewEvaluation) -> Page:
    groups, endpoints = evaluation.risk_groups(), endpoints_of(evaluation.results.domain)
    assert endpoints is not None
    codes = np.unique(groups.codes).tolist()
    curves = {f"{groups.names[code]} risk": groups.outcomes[groups.codes == code] for code in codes}
    colours, test = [RISK_COLOURS[code] for code in codes], on_risk_groups(groups)
    caption = (
        "Kaplan-Meier curves of the held-out rows. Each is of high risk if the stack puts it above the "
        "median of its training rows. Ticks are censored rows."
    )
    return Page(caption, partial(draw_survival, curves, colours, endpoints.duration.name, test))


def _model_colours(evaluation: ViewEvaluation) -> list[QColor]:
    known = view_colours(evaluation.views)
    return [*(known.get(view, NEUTRAL) for view in evaluation.comparison.unique), *[NEUTRAL] * 3]


def _panel(title: str, rows: Iterable[Estimates | None], score: Score, **options: Any) -> Panel:
    columns = np.array([row[score.name] if row else [np.nan] * 3 for row in rows]).T
    return Panel(title, columns[0], columns[1:], **options)


def _page(caption: str, labels: list[str], colours: list[QColor], *panels: Panel) -> Page:
    return Page(f"{caption} Lines are 95% intervals.", partial(draw_intervals, labels, colours, panels))


def _scores(evaluation: ViewEvaluation, score: Score) -> Page:
    found, order, colours = evaluation.comparison, listing(evaluation), _model_colours(evaluation)
    labels = [evaluation.results.learner_names[position] for position in order]
    panel = _panel(score.name, map(found.scores.get, labels), score, guessing=found.chance[score.name])
    caption = f"{evaluation.method}, the same for every model. {found.scoring.target.describe_scores()}"
    caption = f"{caption.strip()} {sentences.on_present_views(found)}"
    return _page(caption.strip(), labels, [colours[position] for position in order], panel)


def _contributions(evaluation: ViewEvaluation, score: Score) -> Page:
    found, colours = evaluation.comparison, _model_colours(evaluation)
    labels = list(found.unique)
    unique: list[Estimates | None] = list(found.unique.values())
    caption = (
        f"In {score.phrase}. Unique is what is lost without the view. Shapley is its fair share of the gain."
    )
    if found.all_views:
        labels, unique = numbered([*labels, ALL_VIEWS]), [*unique, found.all_views]
        caption += " All views is what Auto adds by seeing them together."
    panels = (
        _panel(f"Unique, in {score.phrase}", unique, score, from_zero=True),
        _panel(f"Shapley, in {score.phrase}", map(found.shapley.get, labels), score, from_zero=True),
    )
    return _page(caption, labels, colours[: len(labels)], *panels)


def _fewer_views(evaluation: ViewEvaluation, score: Score) -> Page:
    found = evaluation.comparison
    labels = [
        f"{size}: {names}" if size <= MOST_VIEWS_NAMED else f"{size}: with {added}"
        for size, (names, added) in enumerate(evaluation.best_subsets.metas, start=1)
    ]
    title, rows = score.phrase[0].upper() + score.phrase[1:], [subset.scores for subset in found.best_subsets]
    caption = (
        f"{evaluation.advice(score.name)} Each fold picks the best views on its training rows; "
        "the usual pick is named."
    )
    panel = _panel(title, rows, score, guessing=found.chance[score.name])
    return _page(caption, labels, [NEUTRAL] * len(labels), panel)
