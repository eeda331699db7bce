"""Our choice between threads and processes, against plain joblib with either backend."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import joblib
import numpy as np
from joblib.externals.loky import get_reusable_executor
from Orange import classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from orangecontrib.multiview import MultiViewStackingLearner
from orangecontrib.multiview.core.parallel import processes
from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from .common import header, row, timed
from .same_learners import marked_table
from .sets import positions

LEARNERS = {
    "Logistic Regression": classification.LogisticRegressionLearner(),
    "Tree": classification.TreeLearner(),
    "Naive Bayes": classification.NaiveBayesLearner(),
    "kNN": classification.KNNLearner(),
    "Random Forest": classification.RandomForestLearner(),
    "LogisticRegression": LogisticRegression(),
    "DecisionTreeClassifier": DecisionTreeClassifier(),
    "GaussianNB": GaussianNB(),
    "KNeighborsClassifier": KNeighborsClassifier(),
    "RandomForestClassifier": RandomForestClassifier(20),
}


class _NoHistory:
    seconds_lost = property(lambda _: 0.0, lambda _, _seconds: None)


WAYS = {
    "Ours": nullcontext,
    "Ours without history": partial(patch.object, processes, "_History", _NoHistory()),
    "joblib's threads": partial(joblib.parallel_config, backend="threading"),
    "joblib's processes": partial(joblib.parallel_config, backend="loky"),
}


def _seconds(way, name, data):
    learner = LEARNERS[name]
    if hasattr(learner, "get_params"):
        stack = MultiViewStackingClassifier(positions(data.complete), learner, n_jobs=2)
        fit = partial(stack.fit, data.complete.to_numpy(), data.y)
    else:
        fit = partial(MultiViewStackingLearner(learner, n_jobs=2), marked_table(data))
    with WAYS[way]():
        seconds = [timed(fit)[1] for _ in range(10)]
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)  # or this process could not end
    return seconds


def backends(sets):
    """Each cell has a new process. It is forked, so that the imports are not paid for every time."""
    header("Set", "Seconds: first fit / all ten / median of the last three", *WAYS)
    for data in (sets[name] for name in ("iris", "htad", "digits") if name in sets):
        for name in LEARNERS:
            cells = []
            for way in WAYS:
                with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as new:
                    seconds = new.submit(_seconds, way, name, data).result()
                cells.append(f"{seconds[0]:.3f} / {sum(seconds):.2f} / {np.median(seconds[-3:]):.3f}")
            row(data.name, name, *cells)
