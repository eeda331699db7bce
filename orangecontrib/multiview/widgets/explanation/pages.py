"""The two figures of Explain Stack."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtGui import QColor
from Orange.data import Variable

from ...core.exceptions import counted
from ...core.explanation.stability import LEAST_STABILITY, Stability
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
#: Of a class's or a category's name in a heading or a column, where it takes room from the features.
LONGEST_LABEL = 20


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


def _label(name: str, canvas: Canvas) -> str:
    """The name on one line. It is shortened on the screen, and whole in a saved figure."""
    return shortened(name, LONGEST_LABEL if canvas.shorten else len(name))


def _wording(report: ExplanationReport, output: int | None) -> tuple[str, str, str]:
    """The title of the importances' axis, their unit, and what a feature's direction refers to."""
    if len(report.labels):
        return "Importance (log-odds)", "in log-odds", "it" if output is None else report.labels[output]
    if (target := report.model.domain.class_var) is None:
        return "Importance (log hazard ratio)", "as the logarithm of a hazard ratio", "risk"
    return "Importance", f"in the units of '{shortened(target.name)}'", target.name


def _stability_caption(stable: Stability) -> str:
    top = f"the top {stable.n_leading}"
    if stable.n_leading == stable.n_beyond_chance:
        top += " (that many features did better than with shuffled targets)"
    return (
        f"\nThe stack was trained {stable.n_fits} more times, on parts of the data. Stability is how often "
        f"the feature was in {top}. A feature is reliable if it beats shuffled targets and its stability "
        f"is at least {LEAST_STABILITY:.0%}. "
        f"Reliable features: {stable.reliable.sum()} of {len(stable.shares)}."
    )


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
    outputs = found.sizes[top].argmax(axis=1) if choices.output is None else [choices.output] * len(top)
    trends = [
        _trend(direction, report.features.attributes[i])
        for i, direction in zip(top, found.directions[top, outputs], strict=True)
    ]
    title, unit, moved = _wording(report, choices.output)
    verb, of_stability = "Favours" if len(report.labels) else "Raises", {}
    rows = counted(len(found.rows), "row")
    rows = rows if len(found.rows) == len(report.data) else f"a sample of {rows}"
    caption = f"A bar shows how far the feature moves a prediction, {unit}, on average over {rows}."
    if with_stability and (stable := report.stability) is not None:
        of_stability["Stability"] = [f"{share:.0%}" for share in stable.shares[top]]
        of_stability["Reliable"] = ["yes" if each else "no" for each in stable.reliable[top]]
        for colour, is_reliable in zip(colours, stable.reliable[top], strict=True):
            colour.setAlpha(255 if is_reliable else UNRELIABLE_ALPHA)
        caption += _stability_caption(stable)

    def draw(canvas: Canvas) -> None:
        columns = {"": [number(size, sizes.max()) for size in sizes[top]]}
        if choices.output is None:
            columns["Matters most to"] = [_label(report.labels[output], canvas) for output in outputs]
        columns[f"{verb} {_label(moved, canvas)} when"] = [_label(trend, canvas) for trend in trends]
        draw_bars(title, names, sizes[top], colours, columns | of_stability, choices.selected, canvas)
        draw_legend(legend, canvas)

    return Page(draw, caption, names)


def _trend(direction: float, feature: Variable) -> str:
    if np.isnan(direction):
        return "by category"
    if abs(direction) < LEAST_TREND:
        return "no trend"
    if feature.is_discrete:  # with a direction, it has two categories
        return str(feature.values[-1 if direction > 0 else 0])
    return "\N{BLACK UP-POINTING TRIANGLE} high" if direction > 0 else "\N{BLACK DOWN-POINTING TRIANGLE} low"


def row_page(report: ExplanationReport, choices: Choices, row: int) -> Page:
    """The way from the prior, through the views and their features, to one row's prediction."""
    if (story := report.stories.get(row)) is None:
        return Page()
    output = int(story.ends[1].argmax()) if choices.output is None else choices.output
    steps = _steps(report, story, output, choices.n_features)
    target = report.model.domain.class_var

    def draw(canvas: Canvas) -> None:
        scale = "log hazard ratio" if target is None else _label(target.name, canvas)
        if len(report.labels):
            scale = f"log-odds of {_label(report.labels[output], canvas)}"
        draw_waterfall(f"Row {row + 1}: {scale}", steps, choices.selected, canvas)

    caption = _about_row(story, target) + (
        "The prior is the prediction without any features. The first arrow leads to the prediction for a row "
        "of typical values. The others show how this row's own values move it."
    )
    if len(report.labels) > 2:
        caption += " The log-odds compare this class with the average of the others."
    listed = [step.choice for step in steps if step.choice is not None]
    return Page(draw, caption, listed)


def _about_row(story: RowStory, target: Variable | None) -> str:
    """The row's ID and its true target, as far as the data has them."""
    domain = story.cells.domain
    names = [variable.name for variable in domain.metas if variable.is_string][:1]
    names += [target.name] if target is not None and target.name in domain else []
    facts = [
        f"{shortened(name)} = {shortened(text)}"
        for name in names
        if (text := _cell(story, name)) not in ("", "?")
    ]
    return f"In this row, {' and '.join(facts)}.\n" if facts else ""


def _cell(story: RowStory, name: str) -> str:
    value = story.cells[0][name]
    is_number = value.variable.is_continuous and not value.variable.is_time and not np.isnan(value)
    return f"{float(value):z.6g}" if is_number else str(value)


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
        steps.append(step(view, reached, totals[view], colour))
        end = steps[-1].end
        for column in own:
            label = f"{names[column]} = {_cell(story, names[column])}"
            steps.append(step(label, reached, values[column], colour, False)._replace(choice=names[column]))
            reached = steps[-1].end
        if len(own) and (n_others := int((views == view).sum()) - len(own)):
            steps.append(step(counted(n_others, "other feature"), reached, end - reached, colour, False))
        reached = end
    if others := [totals[view] for view in ranked if view not in listed]:
        steps.append(step(counted(len(others), "other view"), reached, sum(others), NEUTRAL))
        reached = steps[-1].end
    return [*steps, Step("Prediction", None, reached, last, NEUTRAL)]
