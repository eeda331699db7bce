"""Time and peak memory at default settings on large simulated data, each size in a process of its own."""

import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier

from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from .common import header, row, timed

#: Rows, columns, views.
SHAPES = [(20_000, 100, 5), (200_000, 100, 5), (1_000_000, 100, 5), (200, 50_000, 5), (2000, 500, 50)]


def run(n_rows, n_columns, n_views):
    import resource  # not on Windows

    n_test = min(20_000, 5 * n_rows)
    n_redundant = n_columns // 50
    X, y = make_classification(
        n_rows + n_test, n_columns, n_informative=20, n_redundant=n_redundant, flip_y=0.05, random_state=0
    )
    stack = MultiViewStackingClassifier(np.array_split(np.arange(n_columns), n_views))
    seconds = timed(stack.fit, X[:n_rows], y[:n_rows])[1]
    peak_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    boosting = HistGradientBoostingClassifier(random_state=0).fit(X[:n_rows], y[:n_rows])
    return seconds, peak_bytes / 1e9, *(model.score(X[n_rows:], y[n_rows:]) for model in (stack, boosting))


def large_data(_sets):
    header(
        "Rows", "Columns", "Views", "Fit", "Peak memory, with the data", "Accuracy", "HistGradientBoosting's"
    )
    for shape in SHAPES:
        # A spawned process would report this one's peak memory, if that is higher.
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            seconds, gigabytes, ours, peer = process.submit(run, *shape).result()
        row(
            *(f"{size:,}" for size in shape),
            f"{seconds:.1f} s",
            f"{gigabytes:.2f} GB",
            f"{ours:.3f}",
            f"{peer:.3f}",
        )
