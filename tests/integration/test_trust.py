"""Conformal sets and intervals, and the views that are unusual or dead, through both APIs."""

import gzip
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.multiview import MultiViewStackingLearner, ViewWarning

from ..apis import OrangeAPI, two_views
from ..stored.test_formats import FOLDERS
from .test_explanation import given


def regions(fit, X, *arguments, **keywords):
    method = fit.model.predict_sets if fit.classes else fit.model.predict_intervals
    return method(given(fit, X), *arguments, **keywords)


def covered(fit, found, y):
    if fit.classes:
        return found[np.arange(len(y)), pd.Index(fit.classes).get_indexer(y)]
    return (found[:, 0] <= y) & (y <= found[:, 1])


def size(fit, found):
    return found.sum(axis=1).mean() if fit.classes else np.diff(found).mean()


def study(n_rows, seed, numbers=False):
    X, y = two_views(n_rows, seed=seed)
    return X, (
        X["a_1"] + X["b_2"] + np.random.default_rng(seed + 99).normal(size=n_rows)
    ).to_numpy() if numbers else y


@pytest.mark.parametrize("numbers", [False, True])
def test_the_coverage_holds_with_all_views_with_one_and_with_none(api, numbers):
    fit, (X, y), sizes = api(*study(900, 0, numbers)), study(3000, 1, numbers), []
    for blanked in ([], ["a_1", "a_2", "a_3"], list(X)):
        found = regions(fit, X.assign(**dict.fromkeys(blanked, np.nan)), 0.9)
        sizes.append(size(fit, found))
        assert 0.87 < covered(fit, found, y).mean() <= (1 if len(blanked) == 6 and not numbers else 0.93)
    assert 1.1 * sizes[0] < sizes[1] < sizes[2] / 1.1
    assert covered(fit, regions(fit, X, 0.6), y).mean() == pytest.approx(0.6, abs=0.04)


def test_a_rows_answer_does_not_depend_on_its_batch(api):
    fit, X = api(*study(100, 0, numbers=True)), study(3, 1)[0]
    X.iloc[0, :3], X.iloc[1, 3:] = np.nan, np.nan
    assert regions(fit, X) == pytest.approx(np.vstack([regions(fit, X[i : i + 1]) for i in range(3)]))


def test_with_subjects_the_coverage_is_about_new_ones(api):
    def subjects(count, seed):
        generator, who = np.random.default_rng(seed), np.arange(count).repeat(8)
        cells = generator.normal(size=(count, 7))[who] + generator.normal(0, 0.1, (len(who), 7))
        return pd.DataFrame(cells[:, :6], columns=study(1, 0)[0].columns).assign(who=who), cells[
            :, 0
        ] + cells[:, 6]

    fit, (X, y) = api(*subjects(150, 0), group="who"), subjects(500, 1)
    assert covered(fit, regions(fit, X), y).mean() == pytest.approx(0.9, abs=0.05)
    with pytest.warns(ViewWarning, match="only 8 subjects"):
        regions(api(*subjects(8, 0), group="who"), X)


def test_a_rare_class_is_covered_when_each_class_is_asked_for(api):
    def rare(n_rows, seed):
        X, y = two_views(n_rows, 2, seed)
        kept = (y == "c0") | (np.arange(n_rows) % 20 == 1)
        return X[kept] + np.random.default_rng(seed + 9).normal(0, 1.5, (kept.sum(), 6)), y[kept]

    fit, (X, y) = api(*rare(2000, 0)), rare(8000, 1)
    assert covered(fit, regions(fit, X), y)[y == "c1"].mean() < 0.7
    by_class = covered(fit, regions(fit, X, by_class=True), y)
    assert [by_class[y == name].mean() for name in ("c0", "c1")] == pytest.approx([0.9, 0.9], abs=0.06)


@pytest.mark.parametrize("numbers", [False, True])
def test_too_few_rows_are_named(api, numbers):
    X, y = study(19, 0, numbers)
    fit = api(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("error", ViewWarning)
        assert np.isfinite(regions(fit, X, 0.95)).all()
    with pytest.warns(ViewWarning, match="too few rows for a coverage of 96%. It takes 24"):
        assert size(fit, regions(fit, X, 0.96)) == (np.inf if numbers else 3)
    if not numbers:
        with pytest.warns(ViewWarning, match="too few rows of 'c1', 'c2'"):
            assert regions(fit, X, 0.87, by_class=True)[:, 1:].all()


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan, "0.9", None])
def test_a_coverage_must_be_a_share(api, coverage):
    X, y = two_views(30)
    with pytest.raises(ValueError, match="between 0 and 1"):
        regions(api(X, y), X, coverage)


def test_sets_are_for_classes_and_intervals_for_numbers(iris):
    with pytest.raises(ValueError, match="Call predict_sets"):
        MultiViewStackingLearner()(iris).predict_intervals(iris)
    fit = OrangeAPI(*study(30, 0, numbers=True))
    with pytest.raises(ValueError, match="Call predict_intervals"):
        fit.model.predict_sets(fit.data)


@pytest.mark.parametrize("views", [{"a": "a_*", "b": "b_*"}, {"x": {"a": "a_*", "b": "b_*"}, "y": "c"}])
def test_a_dead_view_counts_as_absent(api, views):
    X, y = two_views()
    X = X.assign(c=X["a_1"] ** 2) if "y" in views else X
    fit, dead, absent = api(X, y, views), X[:9].copy(), X[:9].copy()
    dead.iloc[:4, :3], absent.iloc[:4, :3] = 0, np.nan
    with pytest.warns(ViewWarning, match="a' holds only zeros in 4 rows"):
        assert fit.predict(dead) == pytest.approx(fit.predict(absent))
    with pytest.warns(ViewWarning, match="only zeros"):
        assert (regions(fit, dead) == regions(fit, absent)).all()


def test_zeros_are_a_reading_if_one_training_row_had_them(api):
    X, y = two_views(1500)
    X.iloc[1234, :3] = 0
    fit = api(X, y)
    with warnings.catch_warnings():
        warnings.simplefilter("error", ViewWarning)
        zeros, tiny = (fit.predict(X[:9].assign(a_1=value, a_2=0.0, a_3=0.0)) for value in (0.0, 1e-9))
    assert zeros == pytest.approx(tiny, abs=1e-5)


def test_the_flag_names_the_view_and_the_rows(api):
    X, y = two_views(200)
    X = np.exp(X / 2 + 7)
    fit, new = api(X[:150], y[:150]), X[150:].copy()
    new.iloc[0, :3], new.iloc[1, 3:], new.iloc[2, 3:] = np.log(new.iloc[0, :3]), 0, np.nan
    flags = pickle.loads(pickle.dumps(fit.model)).unusual_views(given(fit, new))
    assert [np.flatnonzero(flags[view]).tolist() for view in "ab"] == [[0], [1]]


@pytest.mark.filterwarnings("ignore")
def test_a_model_of_format_1_has_sets_but_no_flag():
    model = pickle.loads(gzip.decompress((FOLDERS[0] / "stack.pkcls.gz").read_bytes()))
    data = Table(str(FOLDERS[0] / "marked.tab"))
    assert model.predict_sets(data, 0.8)[np.arange(len(data)), data.Y.astype(int)].mean() >= 0.8
    with pytest.raises(ValueError, match="needs training again"):
        model.unusual_views(data)
