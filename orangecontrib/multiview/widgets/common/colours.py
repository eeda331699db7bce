"""A view has one colour in all our widgets: that of its place among the data's views."""

from collections.abc import Iterable, Mapping
from html import escape

from AnyQt.QtGui import QColor
from Orange.data import Variable
from Orange.widgets.utils.colorpalettes import LimitedDiscretePalette

from ...core.views.selection import VIEW_SEPARATOR

#: For models that are no view. It shows on light and on dark backgrounds.
NEUTRAL = QColor(135, 135, 135)
_FIRST = ("#2F9BDB", "#F0803C", "#35AE72", "#D95F9F", "#C9A800", "#8D6FD6", "#1FB5B5", "#D9534F")
#: For a plot that has no views to tell apart.
PLAIN = QColor(_FIRST[0])
MOST_IN_A_LEGEND, LONGEST_NAME = 16, 40


def view_colours(views: Iterable[str]) -> dict[str, QColor]:
    """Return a colour for each view. A view that holds other views takes the colour of the first of them."""
    colours: dict[str, QColor] = {}
    for number, view in enumerate(views):
        # Steps of the golden angle keep neighbours apart however many there are.
        colours[view] = (
            QColor(_FIRST[number]) if number < len(_FIRST) else QColor.fromHsv(number * 137 % 360, 150, 205)
        )
        colours.setdefault(view.partition(VIEW_SEPARATOR)[0], colours[view])
    return colours


def class_colours(target: Variable | None) -> dict[str, QColor]:
    """Return the colour that Orange's own plots give to each class, darkened to show in thin bars."""
    if target is None or not target.is_discrete:
        return {}
    palette = LimitedDiscretePalette(len(target.values))
    return {name: palette[code].darker(120) for code, name in enumerate(target.values)}


def legend(colours: Mapping[str, QColor]) -> str:
    """Return rich text that lists the first names, each after a square of its colour."""
    lines = [
        f'<span style="color: {colour.name()}">\N{BLACK SQUARE}</span> {escape(name[:LONGEST_NAME])}'
        for name, colour in list(colours.items())[:MOST_IN_A_LEGEND]
    ]
    return "<br>".join(lines + ["\N{HORIZONTAL ELLIPSIS}"] * (len(colours) > MOST_IN_A_LEGEND))
