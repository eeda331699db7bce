"""The two figures of Explain Stack."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from AnyQt.QtGui import QColor
from Orange.data import Variable

from ...core.exceptions import counted
from ...core.explanation.stability import LEAST_STABILITY
from ...learners.explanation.report import ExplanationReport, RowStory
from ..common.colours import NEUTRAL, view_colours
from ..common.tables import number
from ..plots.bars import draw_bars, draw_legend, shortened
from ..plots.view import Canvas, Drawing
from ..plots.waterfall import Step, draw_waterfall

TITLES = ("Whole model", "One row")
MOST_VIEWS_IN_A_WATERFALL = 12
UNRELIABLE_ALPHA = 80
#: With a weaker correlation, a feature's effect goes both ways or depends on other features.
LEAST_TREND = 0.3


class Page(NamedTuple):
    """A figure, the sentences that explain it, and the features that it lists."""

    drawing: Drawing | None = None
    caption: str = ""
    listed: Sequence[str] = ()


class Choices(NamedTuple):
    """What the user has asked to see."""

    output: int | None  # a class, the number, or None for all classes together
    n_features: int
    selected: Collection[str]


def _scale(report: ExplanationReport, output: int | None) -> str:
    if not len(report.labels):
        target = report.model.domain.class_var
        return "log hazard ratio" if target is None else target.name
    return "log-odds" if output is None else f"log-odds of {report.labels[output]}"


def model_page(report: ExplanationReport, choices: Choices, with_stability: bool) -> Page:
    """The most important features."""
    if (found := report.importances) is None:
        return Page()
    sizes = found.sizes.mean(axis=1) if choices.output is None else found.sizes[:, choices.output]
    top = np.argsort(-sizes, kind="stable")[: min(choices.n_features, np.count_nonzero(sizes))]
    if not len(top):
        return Page(None, "No feature moves the predictions: the model gives every row the same answer.")
    names, palette = [report.features.names[i] for i in top], view_colours(report.model.views)
    legend = {report.views[i]: palette.get(report.views[i], NEUTRAL) for i in sorted(top)}
    colours = [QColor(legend[report.views[i]]) for i in top]
    columns = {"": [number(size, sizes.max()) for size in sizes[top]]}
    outputs = found.sizes[top].argmax(axis=1) if choices.output is None else [choices.output] * len(top)
    trends = [
        _trend(direction, report.features.attributes[i])
        for i, direction in zip(top, found.directions[top, outputs], strict=True)
    ]
    if choices.output is None:
        columns["Matters most to"] = [shortened(report.labels[output]) for output in outputs]
        columns["Favours it when"] = trends
    else:
        moved = shortened(report.labels[choices.output]) if len(report.labels) else ""
        columns[f"Favours {moved} when" if moved else "Raises it when"] = trends
    rows = counted(len(found.rows), "row")
    rows = rows if len(found.rows) == len(report.data) else f"a sample of {rows}"
    caption = f"A bar is the mean size of the feature's contribution in {rows}."
    if with_stability and (stable := report.stability) is not None:
        columns["Stability"] = [f"{share:.0%}" for share in stable.shares[top]]
        columns["Reliable"] = ["yes" if each else "no" for each in stable.reliable[top]]
        for colour, is_reliable in zip(colours, stable.reliable[top], strict=True):
            colour.setAlpha(255 if is_reliable else UNRELIABLE_ALPHA)
        caption += (
            f" Stability is the share of {stable.n_fits} refits in which it was among the first "
            f"{stable.n_leading}. It is reliable if that is at least {LEAST_STABILITY:.0%} and it stands out "
            f"from permuted targets. That holds for {stable.reliable.sum()} of the {len(sizes)} features."
        )

    def draw(canvas: Canvas) -> None:
        title = f"Importance ({_scale(report, choices.output)})"
        draw_bars(title, names, sizes[top], colours, columns, choices.selected, canvas)
        draw_legend(legend, canvas)

    return Page(draw, caption, names)


def _trend(direction: float, feature: Variable) -> str:
    if np.isnan(direction):
        return "by category"
    if abs(direction) < LEAST_TREND:
        return "no trend"
    if feature.is_discrete:  # with a direction, it has two categories
        return shortened(feature.values[-1 if direction > 0 else 0])
    return "\N{BLACK UP-POINTING TRIANGLE} high" if direction > 0 else "\N{BLACK DOWN-POINTING TRIANGLE} low"


def row_page(report: ExplanationReport, choices: Choices, row: int) -> Page:
    """The way from the prior, through the views and their features, to one row's prediction."""
    if (story := report.stories.get(row)) is None:
        return Page()
    output = int(story.ends[1].argmax()) if choices.output is None else choices.output
    steps = _steps(report, story, output, choices.n_features)
    scale = _scale(report, output)
    title = f"Row {row + 1}: {scale}"
    caption = (
        "The prior is the answer before any feature is seen. The first arrow leads to the answer for typical "
        "values, and the others show how this row's own values move it."
    )
    if len(report.labels) > 2:
        caption += " The log-odds are against the mean of the other classes."
    listed = [step.choice for step in steps if step.choice is not None]
    return Page(partial(draw_waterfall, title, steps, choices.selected), caption, listed)


def _cell(story: RowStory, name: str) -> str:
    value = story.cells[0][name]
    is_number = value.variable.is_continuous and not value.variable.is_time and not np.isnan(value)
    return f"{float(value):z.6g}" if is_number else shortened(str(value))


def _steps(report: ExplanationReport, story: RowStory, output: int, count: int) -> list[Step]:
    values, names, views = (
        story.values[:, output],
        report.features.names,
        np.array(report.views, dtype=object),
    )
    shown = np.argsort(-np.abs(values), kind="stable")[: min(count, np.count_nonzero(values))]
    palette, largest = view_colours(report.model.views), np.abs(values).max()
    first, last = (f"{end:.1%}" if len(report.labels) else number(end) for end in story.ends[:, output])

    def step(label: str, start: float, change: float, colour: QColor, is_heading: bool = True) -> Step:
        text = number(change, max(largest, abs(change)))
        return Step(label, start, start + change, text if text[0] == "-" else f"+{text}", colour, is_heading)

    prior = story.prior[output]
    steps = [
        Step("Prior", None, prior, first, NEUTRAL),
        step("Typical values", prior, story.base[output] - prior, NEUTRAL),
    ]
    totals = {view: values[views == view].sum() for view in dict.fromkeys(views)}
    ranked = sorted(totals, key=lambda view: -abs(totals[view]))
    listed = [
        view for place, view in enumerate(ranked) if place < MOST_VIEWS_IN_A_WATERFALL or view in views[shown]
    ]
    reached = story.base[output]
    for view in listed:
        colour, own = palette.get(view, NEUTRAL), shown[views[shown] == view]
        steps.append(step(shortened(view), reached, totals[view], colour))
        end = steps[-1].end
        for column in own:
            label = f"{shortened(names[column])} = {_cell(story, names[column])}"
            steps.append(step(label, reached, values[column], colour, False)._replace(choice=names[column]))
            reached = steps[-1].end
        if len(own) and (n_others := int((views == view).sum()) - len(own)):
            steps.append(step(counted(n_others, "other feature"), reached, end - reached, colour, False))
        reached = end
    if others := [totals[view] for view in ranked if view not in listed]:
        steps.append(step(counted(len(others), "other view"), reached, sum(others), NEUTRAL))
        reached = steps[-1].end
    return [*steps, Step("Prediction", None, reached, last, NEUTRAL)]
