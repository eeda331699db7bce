"""Writes what users store, into a new folder for each format: python -m tests.stored.make FOLDER

A folder is never changed once a release has its format. Run this with the oldest libraries that we support.
CI also runs it with the newest, and opens the result with the oldest.
"""

import gzip
import json
import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from Orange import classification
from Orange.data import ContinuousVariable, Table
from Orange.preprocess import Impute, Normalize
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from orangecontrib import multiview
from orangecontrib.multiview import estimators
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.learners.data.predictions import with_metas

from ..apis import as_table, two_views
from ..core.survival.cohorts import follow
from .reading import predictions, read_frame


def marked_table():
    X, y = two_views(36)
    X = X.round(2).assign(
        colour=np.resize(["red", "green", "blue", "red", None], 36),
        subject=[f"s{row // 4}" for row in range(36)],
        day=np.arange(36.0),
    )
    X.loc[[3, 20], ["b_1", "b_2", "b_3"]] = np.nan
    views = {"加速度": ["a_*", "colour"], "3-4": "b_*", "a,b": ["a_1", "b_1"]}
    return multiview.assign_views(as_table(X, y), views, group="subject", time="day")


def orange_models(data):
    stack, tree = multiview.MultiViewStackingLearner, classification.TreeLearner()
    bayes, knn = classification.NaiveBayesLearner(), classification.KNNLearner()
    nested = {"outer": {"first": ["a_1", "a_2"], "second": ["a_3", "colour"]}, "b": "b_*"}
    learners = {f"stack, {name}": stack(bayes, name, k=3) for name in COMBINERS} | {
        "stack": stack(),
        "stack of Orange's learners": stack([tree, knn], bayes, k=3, preprocessors=[Normalize()]),
        "stack of estimators": stack(GaussianNB(), tree, k=3, meta_features="paper", pass_through="a_1"),
        "stack of stacks": stack(bayes, views=nested, blending=multiview.Holdout()),
        "stack with chunks on top": stack(bayes, multiview.ChunkLearner(chunk_limit=5), k=3),
        "bag": multiview.BaggedLearner(tree, 3),
        "bag of stacks": multiview.BaggedLearner(stack(bayes, k=2), 2),
        "boosting": multiview.BoostedLearner(t=3),
        "forest": multiview.ForestLearner(3),
        "forest of another learner": multiview.ForestLearner(3, 4, bayes),
        "chunks": multiview.ChunkLearner(
            ("qscale", "scale", "cut3", "bin3", "onehot", "onecold"), chunk_limit=9
        ),
    }
    cached = stack(bayes, views=nested, k=3, memory=True)
    cached(data)
    learners |= {
        "stack from the cache": cached,
        "stack with a preprocessor": stack(preprocessors=[Impute(), Normalize()], all_views=False),
        "stack of ensembles": stack(
            [learners["forest"], learners["boosting"]], blending=multiview.Repeated(2), k=2
        ),
        "stack in time order": stack(bayes, blending=multiview.TimeSeries(), k=3),
    }
    models = {name: learner(data) for name, learner in learners.items()}
    numeric = multiview.assign_views(data, [["a_2", "a_3"], "b_*"], target="a_1")
    survival = multiview.assign_views(
        with_metas(data, [(ContinuousVariable("years"), np.exp(np.nan_to_num(data.get_column("a_1"))))]),
        duration="years",
        event="y",
        event_value=["c0", "c1"],
    )
    return models | {
        "stack for numbers": stack()(numeric),
        "stack for survival": stack()(survival),
        "boosting for numbers": learners["boosting"](numeric),
        "stack of 10000 rows": stack()(multiview.assign_views(as_table(*long_data(3)), {"a": "a_1"})),
    }


def long_data(n_classes):
    """Enough rows for Auto to use gradient boosting."""
    X, y = two_views(10_000, n_classes)
    return X[["a_1"]].round(1), y


def curved_survival():
    """A risk that a Cox model cannot follow, so that Auto for numbers joins it."""
    X, _ = two_views(120)
    return X, follow(X["a_1"].sub(0.5).abs().to_numpy() * 2 - 2, np.random.default_rng(0))


def scikit_learn_models(X, y):
    views, logistic = {"a": "a_*", "b": "b_*"}, LogisticRegression()
    return {
        "classifier": estimators.MultiViewStackingClassifier(views).fit(X, y),
        "regressor": estimators.MultiViewStackingRegressor(views).fit(X, pd.factorize(y)[0] * 1.0),
        "survival estimator": estimators.MultiViewStackingSurvival(views).fit(*curved_survival()),
        "paper": estimators.MultiViewStacking([[0, 1], [2, 3]], [logistic, GaussianNB()], logistic, 3).fit(
            X, y
        ),
        "classifier of 10000 rows": estimators.MultiViewStackingClassifier().fit(*long_data(2)),
        "blending": estimators.BlendingTransformer(logistic, k=3).fit(X, y),
        "chunk classifier": estimators.ChunkClassifier(chunk_limit=5).fit(X, y),
    }


def all_models(table):
    """A model of every kind, under the name of its file."""
    models = orange_models(table) | scikit_learn_models(*read_frame(table))
    return {"-".join(re.sub("[',]", "", name).lower().split()): model for name, model in models.items()}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    marked_table().save(str(folder / "marked.tab"))
    table = Table(str(folder / "marked.tab"))
    expected = {}
    for file, model in all_models(table).items():
        (folder / f"{file}.pkcls.gz").write_bytes(gzip.compress(pickle.dumps(model), mtime=0))
        expected[file] = predictions(model, table).round(9).tolist()
    lines = (f"{json.dumps(name)}: {json.dumps(numbers)}" for name, numbers in expected.items())
    (folder / "predictions.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
