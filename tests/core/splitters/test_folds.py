import numpy as np
import pytest
import scipy.sparse as sp

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.data.duplicates import find_copies, fingerprints
from orangecontrib.multiview.core.splitters import make_folds
from orangecontrib.multiview.core.targets import Classes


def dataset(y, **columns):
    cells = np.random.default_rng(0).normal(size=(len(y), 2))
    return Dataset(ArrayFeatures(cells, "ab"), y, Classes(np.arange(y.max() + 1)), **columns)


@pytest.mark.parametrize("seed", range(30))
def test_folds_partition_the_rows_and_keep_groups_whole(seed):
    generator = np.random.default_rng(seed)
    n_rows, k = generator.integers(4, 80), generator.integers(2, 12)
    groups = generator.permutation(np.arange(n_rows) % generator.integers(2, 20)) if seed % 2 else None
    folds = make_folds(dataset(generator.integers(0, 6, n_rows), groups=groups), "auto", k, seed)
    units = np.arange(n_rows) if groups is None else groups
    assert len(folds) == min(k, len(set(units)))
    assert sorted(np.concatenate([fold.test for fold in folds])) == [*range(n_rows)]
    for train, test in folds:
        assert len(train) + len(test) == n_rows
        assert set(units[train]).isdisjoint(units[test])


@pytest.mark.parametrize("grouped", [False, True])
def test_folds_are_stratified(grouped):
    y = np.repeat([0, 1], [80, 20])
    data = dataset(y, groups=np.arange(100) // 4 if grouped else None)
    assert [np.bincount(y[fold.test]).tolist() for fold in make_folds(data, "auto", 5, 0)] == [[16, 4]] * 5


def test_fingerprints_tell_rows_apart_in_either_storage():
    cells = np.array(
        [[1, 2, 0], [2, 1, 0], [1, 2, -0.0], [0, 0, 0], [np.nan, 0, 1], [-np.nan, 0, 1], [-1, -2, 0]]
    )
    prints = fingerprints(cells)
    assert (prints[0], prints[4]) == (prints[2], prints[5])
    assert len(set(prints)) == 5
    np.testing.assert_array_equal(fingerprints(sp.csr_matrix(cells)), prints)


def test_equal_rows_of_few_categories_are_not_copies():
    generator = np.random.default_rng(0)
    assert len(set(find_copies(generator.integers(0, 2, (200, 4)).astype(float)))) == 200
    assert len(set(find_copies(np.tile(generator.normal(size=(50, 4)), (4, 1))))) == 50
