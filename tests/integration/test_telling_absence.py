"""Noise that mostly one class has must not pass for a finding about its values."""

import warnings

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import (
    ChunkLearner,
    ChunkWarning,
    OOBImportance,
    ViewWarning,
    assign_views,
    evaluate_features,
)
from orangecontrib.multiview.estimators import ChunkClassifier

from ..apis import as_table

VIEWS = {"a": "a_*", "b": "b_*"}
LACKING = {"b": ["b_0", "b_1", "b_2"], "b_1": ["b_1"]}


def lacking(name="b", shares=(0.15, 0.85), shift=0):
    """Each class has the view or the feature in its share of the rows. `shift` makes b_1's values matter."""
    generator, y = np.random.default_rng(1), np.arange(200) % 2
    X = pd.DataFrame(generator.normal(size=(200, 6)), columns=[f"{v}_{i}" for v in "ab" for i in range(3)])
    X["b_1"] += shift * y
    X.loc[generator.random(200) > np.take(shares, y), LACKING[name]] = np.nan
    return X, np.where(y, "yes", "no")


def table(*arguments, **options):
    return assign_views(as_table(*lacking(*arguments, **options)), VIEWS)


def finding(name):
    return rf"Whether a row has '{name}' predicts the target by itself \(AUC 0\.76"


@pytest.mark.parametrize("name", LACKING)
@pytest.mark.parametrize("sparse", [False, True])
def test_out_of_bag_importance_is_that_of_the_values(name, sparse):
    data, scorer = table(name).to_sparse() if sparse else table(name), OOBImportance(30, n_jobs=1)
    with pytest.warns(ViewWarning, match=finding(name)):
        assert abs(scorer.of_views(data)["b"]) < 4  # one data set strays by about 1.5
    assert np.abs(scorer(data)).max() < 4


def test_values_that_matter_are_found_despite_the_gaps():
    data = table(shares=(0.4, 0.9), shift=3)
    with pytest.warns(ViewWarning, match="Whether a row has 'b'"):
        assert OOBImportance(30, n_jobs=1)(data, "b_1") > 10
    with pytest.warns(ViewWarning, match="Whether a row has 'b'"):
        assert evaluate_features(data, repeats=1).get_column("Reliable").tolist() == [0, 0, 0, 0, 1, 0]


@pytest.mark.parametrize("name", LACKING)
def test_gaps_make_no_feature_reliable(name):
    with pytest.warns(ViewWarning, match=finding(name)):
        assert not evaluate_features(table(name), repeats=1).get_column("Reliable").any()


@pytest.mark.parametrize("name", LACKING)
def test_a_chunk_says_that_it_is_the_absence(name):
    with pytest.warns(ChunkWarning, match=finding(name)):
        weights = ChunkLearner(max_len=2)(table(name)).chunkdata()["weight"]
    assert weights["yes", f"has {name}"] > 2
    assert weights.drop([("yes", f"has {name}"), ("no", "")]).abs().sum() < 0.5


def test_without_views_the_features_are_named():
    with pytest.warns(ChunkWarning, match=finding("b_0") + ".* The same goes for 'b_1'.*'b_2'"):
        assert "has b_0" in ChunkClassifier(max_len=1).fit(*lacking()).features_


@pytest.mark.parametrize("name", LACKING)
def test_gaps_that_say_nothing_bring_no_warning_and_no_item(name):
    data = table(name, shares=(0.6, 0.6), shift=3)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Whether a row")
        assert not OOBImportance(5, n_jobs=1).tables(data).notes
        assert not any("has" in item for item in ChunkLearner(max_len=1)(data).features_)
