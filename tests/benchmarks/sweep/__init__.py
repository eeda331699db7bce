"""Every feature through every interface, at three sizes, on data that nothing was tuned to."""

from ..common import header, row
from . import explanation, prediction, stacking, survival

SIZES = (500, 10_000, 100_000)
#: Each has `features(n_rows)`, which yields a name and the seconds in the widget, Orange and scikit-learn.
PARTS = (stacking, explanation, prediction, survival)


def sweep(_sets):
    header("Rows", "Feature", "Widget (longest hold)", "Orange script", "scikit-learn")
    for n_rows in SIZES:
        for part in PARTS:
            for cells in part.features(n_rows):
                row(n_rows, *cells)
