"""Past each limit we refuse before the work starts. The extreme cases run under a cap on memory and time."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from sklearn.model_selection import LeaveOneOut

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    ChunkLearner,
    ForestLearner,
    MultiViewStackingLearner,
    OOBImportance,
    Repeated,
    assign_views,
    evaluate_views,
    propose_views,
)
from orangecontrib.multiview.core import limits
from orangecontrib.multiview.estimators import ChunkClassifier, MultiViewStackingClassifier

from ..apis import VIEWS, as_table, two_views
from ..recording import Recorder

ROOT = Path(__file__).parents[2]


def one_view_per_column(width):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, width))).add_prefix("v").add_suffix("__x")
    return X, np.array(["a", "b"] * 6)


def refuse_the_extremes():
    for n_rows in (900, 200_000):
        X, ids = two_views(n_rows, n_rows)
        data = assign_views(as_table(X, ids))
        learners = (
            MultiViewStackingLearner(),
            BaggedLearner(),
            BoostedLearner(),
            ForestLearner(),
            ChunkLearner(),
        )
        for work in (*learners, OOBImportance(), evaluate_views):
            with pytest.raises(ValueError, match="Is it an ID"):
                work(data)
        for estimator in (MultiViewStackingClassifier(), ChunkClassifier()):
            with pytest.raises(ValueError, match="Is it an ID"):
                estimator.fit(X, ids)
    with pytest.raises(ValueError, match="number of classes is 100,000,000"):
        MultiViewStackingClassifier().fit(*two_views(100_000, 1000))
    with pytest.raises(ValueError, match="held-out predictions would be 600,000,000 numbers"):
        evaluate_views(assign_views(as_table(*two_views(20_000, 1000))))
    with pytest.raises(ValueError, match="100,000 folds"):
        MultiViewStackingClassifier(k=10**9).fit(*two_views(100_000))
    with pytest.raises(ValueError, match="50,000 views"):
        assign_views(as_table(*one_view_per_column(50_000)))
    with pytest.raises(ValueError, match=r"trees would take \d+ GB"):
        ForestLearner(10_000)(as_table(*two_views(2000, 500)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory")
def test_the_extremes_are_refused_within_two_gigabytes_and_two_minutes():
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31));"
        "from tests.integration.test_limits import refuse_the_extremes; refuse_the_extremes()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr


def test_many_classes_with_a_few_rows_each_are_no_id(api):
    X, y = two_views(450, 150)
    assert api(X, y).predict(X[:2]).shape == (2, 150)


def test_too_many_views_are_refused_however_they_come(api, log):
    X, y = one_view_per_column(1001)
    with pytest.raises(ValueError, match="1,001 views, and the limit is 1,000"):
        api(X, y, [[name] for name in X], learners=Recorder())
    for way, argument in [("names", None), ("pattern", ".*"), ("random", 1001), ("correlation", 1001)]:
        with pytest.raises(ValueError, match=r"1,?000"):
            propose_views(as_table(X, y), way, argument)
    with pytest.raises(ValueError, match="201 views, and the limit is 200"):
        evaluate_views(assign_views(as_table(X.iloc[:, :201], y)), Recorder())
    assert not log


@pytest.mark.parametrize("blending", [Repeated(10**6), LeaveOneOut()])
def test_too_many_folds_are_refused(api, blending, log):
    with pytest.raises(ValueError, match=r"limit (is|of) 2,000"):
        api(*two_views(2001), VIEWS, learners=Recorder(), blending=blending)
    assert not log


@pytest.mark.parametrize("pattern", [r"(\w+_?)+x", "(a|a)*b", "(?:.*){9}x", ".*" * 7 + "x", "a" * 201])
def test_a_pattern_that_could_take_hours_is_refused(pattern):
    with pytest.raises(ValueError, match="The pattern"):
        propose_views(Table("iris"), "pattern", pattern)


@pytest.mark.parametrize("pattern", [r"^(\w+)\s+\w+$", r"([a-z]{5})( \(cm\)+)?", r"([^ ()+*]+)[)]*"])
def test_ordinary_patterns_pass(pattern):
    assert list(propose_views(Table("iris"), "pattern", pattern)) == ["sepal", "petal"]


def test_the_manual_states_every_limit():
    stated = set(re.findall(r"\d+(?:,\d{3})*", (ROOT / "doc" / "limits.md").read_text(encoding="utf-8")))
    assert {f"{value:,}" for name, value in vars(limits).items() if name.startswith("MOST_")} <= stated
