from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy

from orangecontrib.multiview.core.chunks import counting, search
from orangecontrib.multiview.core.chunks.items import chunk_name, item_values
from orangecontrib.multiview.estimators import ChunkClassifier, ChunkWarning

pytestmark = pytest.mark.filterwarnings("ignore:No chunk meets")
VIEWS = {"left": ["a", "b"], "right": ["b", "c", "d"]}


def random_problem(seed):
    generator = np.random.default_rng(seed)
    pick, n_rows = lambda *some: some[generator.integers(len(some))], generator.integers(8, 40)
    X = pd.DataFrame(generator.integers(pick(2, 4, 50), size=(n_rows, 3)).astype(float), columns=list("abc"))
    X["d"] = generator.choice(list("xyz"), n_rows)
    X = X.mask(generator.random(X.shape) < pick(0, 0.1))
    y = generator.permutation(n_rows) % pick(2, 3)
    parameters = {
        "preproc": {
            "a": pick("cut3", "scale", "qbin3"),
            "b": pick("qscale", "ecut2"),
            "c": pick("scale", "cut2"),
        }
        | {"d": pick("onehot", "onecold")},
        "max_len": pick(None, None, 1, 2, 3),
        "chunk_limit": pick(None, 1, 3, 20),
        "across_views": pick(False, False, True),
    }
    limits = {
        "min_npos": 3,
        "max_neg": 2,
        "min_supp": 0.25,
        "min_conf": 0.75,
        "min_chi2": 1.5,
        "min_nmi": 0.05,
    }
    parameters |= {name: limit for name, limit in limits.items() if generator.random() < 0.2}
    return X, y, pick(np.ones(n_rows), generator.integers(1, 4, n_rows) / 2), parameters


def brute_force(items, values, inside, weights, asked):
    """Every subset, straight from the definitions."""
    sets = [each for size in range(len(items) + 1) for each in combinations(range(len(items)), size)]
    products = np.array([values[list(each)].prod(axis=0) for each in sets])
    npos, nneg = products @ (weights * inside), products @ (weights * ~inside)
    conf = np.divide(npos, npos + nneg, out=np.zeros(len(sets)), where=npos > 0)
    tables = np.array([[npos, nneg], [npos[0] - npos, nneg[0] - nneg]]).clip(0)
    expected = tables.sum(axis=0) * tables.sum(axis=1)[:, None] / weights.sum()
    chi2 = ((tables - expected) ** 2 / expected.clip(1e-12)).sum(axis=(0, 1))
    of_label = entropy([npos[0], nneg[0]])
    nmi = (of_label + entropy(tables.sum(axis=1)) - entropy(tables.reshape(4, -1))) / of_label

    best_within, found = {}, {}
    for i, each in enumerate(sets):
        below = (
            max((best_within[less] for less in combinations(each, len(each) - 1)), default=0) if each else 1
        )
        best_within[each] = max(below, conf[i]) if each else conf[i]
        columns = {"abcd"[items[item].column] for item in each}
        floors = (npos[i], asked.min_npos), (npos[i] / npos[0], asked.min_supp), (conf[i], asked.min_conf)
        floors += (chi2[i], asked.min_chi2), (nmi[i], asked.min_nmi), (asked.max_neg or np.inf, nneg[i])
        if (
            conf[i] > below + 1e-11
            and all(value >= floor - 1e-11 for value, floor in floors)
            and len(columns) <= (asked.max_len or 4)
            and not (asked.across_views and any(columns <= set(view) for view in VIEWS.values()))
        ):
            found[chunk_name([items[item] for item in each])] = npos[i], nneg[i], chi2[i], nmi[i]
    least = min(sorted((row[-1] for row in found.values()), reverse=True)[: asked.chunk_limit], default=0)
    return {name: row for name, row in found.items() if row[-1] >= least - 1e-11}


@pytest.mark.parametrize("seed", range(40))
def test_the_search_equals_brute_force(seed, monkeypatch, made_items):
    monkeypatch.setattr(counting, "ROWS_AT_ONCE", 7)
    monkeypatch.setattr(counting, "CELLS_AT_ONCE", 3 * 128)
    X, y, weights, parameters = random_problem(seed)
    model = ChunkClassifier(views=VIEWS, solver=None, **parameters)
    with pytest.warns(UserWarning, match="more than one view"):
        model.fit(X, y, weights)
    (items,) = made_items
    values = item_values(
        items, X.assign(d=pd.factorize(X["d"], sort=True)[0]).replace(-1, np.nan).to_numpy(float)
    )
    labels = {str(code): y == code for code in set(y)}
    labels |= {f"¬{code}": y != code for code in set(y) if y.max() > 1}
    expected = {
        (label, name): row
        for label, inside in labels.items()
        for name, row in brute_force(items, values, inside, weights, model).items()
    }
    table = model.chunkdata(all=True)[["npos", "nneg", "chi2", "nmi"]]
    assert model.exact_up_to_ is None
    assert sorted(table.index) == sorted(expected)
    np.testing.assert_allclose(table, np.reshape([expected[key] for key in table.index], (-1, 4)), atol=1e-8)


def noise(n_rows, n_columns):
    generator = np.random.default_rng(0)
    return generator.random((n_rows, n_columns)), np.arange(n_rows) % 2


def test_a_search_stays_within_its_budget_and_says_so(monkeypatch):
    counted, extended = [], counting.Counter.extended
    monkeypatch.setattr(counting.Counter, "extended", lambda *a: counted.append(len(a[-1])) or extended(*a))
    X, y = noise(60, 300)
    X[:, 200:202] += y[:, None] / 2
    with pytest.warns(ChunkWarning, match="stopped short.*more than 1 item"):
        model = ChunkClassifier("qcut3", max_len=None, budget=20_000, solver=None).fit(X, y)
    assert 5000 < sum(counted) <= 20_000  # the pairs alone get nearly half
    assert model.exact_up_to_ == 1
    assert "x20" in model.chunkdata()["nmi"].idxmax()[1]


def test_a_short_search_reports_only_true_chunks_and_misses_none_up_to_the_size_it_names():
    X, y = noise(50, 6)
    parameters = {"preproc": "qcut3", "chunk_limit": None, "solver": None}
    whole = set(ChunkClassifier(**parameters).fit(X, y).chunkdata().index)
    with pytest.warns(ChunkWarning, match="stopped short"):
        model = ChunkClassifier(**parameters, budget=2000).fit(X, y)
    part = set(model.chunkdata().index)
    assert part < whole
    assert min(name.count("∧") + 1 for _, name in whole - part) > model.exact_up_to_ >= 2


def test_endless_ties_are_cut_off_with_a_warning(monkeypatch):
    monkeypatch.setattr(search, "MOST_TIES", 5)
    y = np.arange(20) % 2
    with pytest.warns(ChunkWarning, match="equally informative"):
        model = ChunkClassifier(chunk_limit=1, solver=None).fit(np.tile(y[:, None], 30), y)
    assert model.n_chunks() == 2 * 6
