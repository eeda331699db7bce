"""Time and memory at default settings, on large simulated data."""

import pickle
import tracemalloc

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import as_table
from .common import header, row, timed
from .sweep.common import study

N_COLUMNS, N_VIEWS, N_TEST_ROWS = 80, 4, 100_000


def clusters(n_rows):
    return make_classification(n_rows, N_COLUMNS, n_informative=20, flip_y=0.05, random_state=0)


def rules(n_rows):
    """Forty rules of two thresholds each, which suit trees."""
    generator = np.random.default_rng(0)
    X, logits = generator.normal(size=(n_rows, N_COLUMNS)), np.zeros(n_rows)
    for _ in range(40):
        pair = X[:, 2 * generator.choice(N_COLUMNS // 2, 2)]
        logits += generator.normal(0, 4) * (pair > generator.normal(0, 0.5, 2)).all(axis=1)
    return X, (logits + generator.logistic(size=n_rows) > np.median(logits)).astype(int)


def long_data(sizes=(300_000, 1_000_000), kinds=(clusters, rules)):
    header("Data", "Rows", "Fit", "Ratio", f"Predicting {N_TEST_ROWS:,} rows", "Ratio", "Log loss", "Ratio")
    for n_rows in sizes:
        for simulate in kinds:
            X, y = simulate(n_rows + N_TEST_ROWS)
            figures, views = [], np.array_split(np.arange(N_COLUMNS), N_VIEWS)
            for model in (MultiViewStackingClassifier(views), HistGradientBoostingClassifier(random_state=0)):
                to_fit = timed(model.fit, X[:n_rows], y[:n_rows])[1]
                probabilities, to_predict = timed(model.predict_proba, X[n_rows:])
                figures.append([to_fit, to_predict, log_loss(y[n_rows:], probabilities)])
            pairs = [(float(ours), float(ours / theirs)) for ours, theirs in zip(*figures, strict=True)]
            row(simulate.__name__, f"{n_rows:,}", *(cell for pair in pairs for cell in pair))


def long_evaluation(n_rows=100_000):
    data = assign_views(as_table(*study(n_rows)), group="subject")
    to_fit, to_evaluate = timed(MultiViewStackingLearner(), data)[1], timed(evaluate_views, data)[1]
    print(
        f"{n_rows:,} rows: a fit takes {to_fit:.1f} s, and evaluation {to_evaluate / to_fit:.1f} times that"
    )


def wide_memory(shapes=((500, 12_000), (500, 450_000))):
    header("Rows", "Columns", "Data, GB", "Peak besides the data, in copies of it", "Saved model, in copies")
    for n_rows, n_columns in shapes:
        X, y = np.random.default_rng(0).normal(size=(n_rows, n_columns)), np.arange(n_rows) % 2
        X[:, ::50] += 0.1 * y[:, None]
        tracemalloc.start()
        model = MultiViewStackingClassifier(np.array_split(np.arange(n_columns), 3)).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(n_rows, f"{n_columns:,}", X.nbytes / 1e9, peak / X.nbytes, len(pickle.dumps(model)) / X.nbytes)
