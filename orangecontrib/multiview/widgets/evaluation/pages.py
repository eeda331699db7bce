"""The pages of Per-View Evaluation: for each, a caption and a plot."""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtGui import QColor
from AnyQt.QtWidgets import QTabBar

from ...core.evaluation import sentences
from ...core.evaluation.comparison import BestSubset
from ...core.evaluation.intervals import Estimates
from ...core.evaluation.sentences import on_risk_groups
from ...core.exceptions import counted, numbered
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
BY_SUBJECT = TITLES.index("By subject")
RISK_GROUPS = "Risk groups"
RISK_COLOURS = (QColor("#2166AC"), QColor("#D6404D"))
MOST_VIEWS_IN_SIGHT = 4
#: A longer list of views is described by how it differs from the list above it.
MOST_CHARACTERS_LISTED = 60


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


def title_for(evaluation: ViewEvaluation, title: str) -> str:
    """What one of `TITLES` is called. Where the target has no classes, another page stands in By class."""
    if title != "By class" or evaluation.results.domain.has_discrete_class:
        return title
    return RISK_GROUPS if evaluation.risks else "By range"


def show_tabs(tabs: QTabBar, evaluation: ViewEvaluation) -> None:
    """Name the tabs for this kind of target, and hide By subject if there are no subjects."""
    for index, title in enumerate(TITLES):
        tabs.setTabText(index, title_for(evaluation, title))
    if evaluation.by_group is None and tabs.currentIndex() == BY_SUBJECT:
        tabs.setCurrentIndex(0)
    tabs.setTabVisible(BY_SUBJECT, evaluation.by_group is not None)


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
        return Page("")
    drawing = partial(draw_heat_map, breakdown, _model_colours(evaluation), chosen)
    caption = "Darker cells are better." if breakdown.score else "Darker cells show more agreement."
    if title == "Agreement" and not classes:
        scale = "the stack's risks" if evaluation.risks else "the target"
        caption += f" Two predictions agree if they are within half a standard deviation of {scale}."
    return Page(f"{caption} Click a cell to send {hint}.", drawing, breakdown)


def _risk_groups(evaluation: ViewEvaluation) -> Page:
    groups, endpoints = evaluation.risk_groups(), endpoints_of(evaluation.results.domain)
    assert endpoints is not None
    codes = np.unique(groups.codes).tolist()
    curves = {f"{groups.names[code]} risk": groups.outcomes[groups.codes == code] for code in codes}
    colours, test = [RISK_COLOURS[code] for code in codes], on_risk_groups(groups)
    caption = (
        "Kaplan-Meier curves of the held-out rows. A row has a high risk if the stack puts it above the "
        "median risk of the training rows. A tick on a curve is a censored row."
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


def _axis_title(score: Score) -> str:
    name = score.phrase.removeprefix("the ")
    return f"{name[0].upper()}{name[1:]}{'' if score.higher_is_better else ' (lower is better)'}"


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:]


def _scores(evaluation: ViewEvaluation, score: Score) -> Page:
    found, order, colours = evaluation.comparison, listing(evaluation), _model_colours(evaluation)
    labels = [evaluation.results.learner_names[position] for position in order]
    panel = _panel(
        _axis_title(score), map(found.scores.get, labels), score, guessing=found.chance[score.name]
    )
    parts = (
        f"All models were tested on the same rows ({_lowered(evaluation.method)}).",
        found.scoring.target.describe_scores(),
        sentences.on_present_views(found),
    )
    caption = " ".join(filter(None, parts))
    return _page(caption, labels, [colours[position] for position in order], panel)


def _contributions(evaluation: ViewEvaluation, score: Score) -> Page:
    found, colours = evaluation.comparison, _model_colours(evaluation)
    labels = list(found.unique)
    unique: list[Estimates | None] = list(found.unique.values())
    caption = (
        "Unique is what is lost when only that view is dropped. Shapley is the view's fair share of the gain "
        "over guessing. Further right is better."
    )
    if found.all_views:
        labels, unique = numbered([*labels, ALL_VIEWS]), [*unique, found.all_views]
        caption += " 'All views' is the gain from also running Auto on the columns of all views together."
    panels = (
        _panel(f"Unique gain in {score.phrase}", unique, score, from_zero=True),
        _panel(f"Shapley gain in {score.phrase}", map(found.shapley.get, labels), score, from_zero=True),
    )
    return _page(caption, labels, colours[: len(labels)], *panels)


def subset_labels(subsets: list[BestSubset]) -> list[str]:
    """Name the best subset of each size, and say if some folds chose another."""
    labels, every = [], subsets[-1].views
    for above, subset in zip([[], *(each.views for each in subsets)], subsets, strict=False):
        names = ", ".join(subset.views)
        if subset.views == every and above:
            names = "all"
        elif len(names) > MOST_CHARACTERS_LISTED and above:
            added = [view for view in subset.views if view not in above]
            ways = [names, f"all but {', '.join(view for view in every if view not in subset.views)}"]
            names = min(ways + [f"those above and {added[0]}"] * (len(added) == 1), key=len)
        share = f" (in {subset.share:.0%} of the folds)" * (subset.share < 1)
        labels.append(f"{counted(len(subset.views), 'view')}: {names}{share}")
    return labels


def _fewer_views(evaluation: ViewEvaluation, score: Score) -> Page:
    found = evaluation.comparison
    labels, rows = subset_labels(found.best_subsets), [subset.scores for subset in found.best_subsets]
    caption = (
        f"{evaluation.advice(score.name)} Each fold chooses the best views on its own training rows, and "
        "the plot names the most common choice."
    )
    if found.all_views:
        caption += (
            " The last row can differ from the Stack under Scores, which has one more model, trained on all "
            "columns."
        )
    panel, guessing = _panel(_axis_title(score), rows, score), found.chance[score.name]
    low, high = np.fmin.reduce(panel.ends[0]), np.fmax.reduce(panel.ends[1])
    if max(low - guessing, guessing - high) <= high - low:  # a distant line would squeeze the rows together
        panel = panel._replace(guessing=guessing)
    return _page(caption, labels, [NEUTRAL] * len(labels), panel)
