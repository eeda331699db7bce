"""The figures that Wide Learning's manual prints for iris."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.model_selection import train_test_split

from orangecontrib.multiview.estimators import ChunkClassifier

X, y = load_iris(return_X_y=True, as_frame=True)
X.columns = ["sl", "sw", "pl", "pw"]
TEST = [49, 99, 149]
STATISTICS = ["len", "npos", "nneg", "supp", "conf", "chi2", "nmi"]


def items(preproc, X, y):
    return " ".join(ChunkClassifier(preproc, solver=None, max_len=1).fit(X, y).features_)


@pytest.mark.parametrize(
    ("preproc", "names"),
    [
        ("scale", "sl↗ sl↘ sw↗ sw↘ pl↗ pl↘ pw↗ pw↘"),
        ("qscale", "sl⇧ sl⇩ sw⇧ sw⇩ pl⇧ pl⇩ pw⇧ pw⇩"),
        (
            {"sl": "cut3", "sw": "qcut3", "pl": "ecut3", "pw": "ebin3"},
            "sl<5.5 sl≥5.5 sl<6.7 sl≥6.7 sw<2.9 sw≥2.9 sw<3.2 sw≥3.2 "
            "pl<2.0 pl≥2.0 pl<4.8 pl≥4.8 pw<0.8 0.8≤pw<1.8 pw≥1.8",
        ),
    ],
)
def test_the_items_of_numbers(preproc, names):
    assert items(preproc, X.drop(TEST), y.drop(TEST)) == names


def test_the_items_of_categories():
    values = {"A": ["a0", "a1", "a2"], "B": ["b0", "b1"], "C": [0, 1, 2], "D": ["0", "1", "2"]}
    generator = np.random.default_rng(0)
    data = (
        pd.DataFrame({name: generator.choice(some, 100) for name, some in values.items()}),
        np.arange(100) // 50,
    )
    assert items(("qscale", "onehot"), *data) == "A='a0' A='a1' A='a2' B='b0' B='b1' C⇧ C⇩ D='0' D='1' D='2'"
    assert (
        items(("cut3", "onecold"), *data)
        == "A≠'a0' A≠'a1' A≠'a2' B='b0' B='b1' C<1 C≥1 C<2 C≥2 D≠'0' D≠'1' D≠'2'"
    )


def test_the_thirteen_chunks(chunks):
    middle = 50, 8, 1, 0.862069, 118.965517, 0.756287
    printed = {
        ("0", "pw<0.8"): (1, 1, 50, 0, 1, 1, 150, 1),
        ("0", "pl<2.0"): (1, 1, 50, 0, 1, 1, 150, 1),
        ("¬0", "pw≥0.8"): (-1, 1, 100, 0, 1, 1, 150, 1),
        ("¬0", "pl≥2.0"): (-1, 1, 100, 0, 1, 1, 150, 1),
        ("¬0", "pl≥1.8 ∧ pw≥0.5"): (-1, 2, 100, 0, 1, 1, 150, 1),
        ("1", "pl<5.3 ∧ pw≥0.8 ∧ pw<1.9"): (1, 2, *middle),
        ("1", "pl≥2.0 ∧ pl<5.3 ∧ pw<1.9"): (1, 2, *middle),
        ("1", "pl≥1.8 ∧ pl<5.3 ∧ pw≥0.5 ∧ pw<1.9"): (1, 2, *middle),
        ("1", "sl≥4.9 ∧ sw<3.8 ∧ pl≥1.8 ∧ pl<5.3 ∧ pw<1.9"): (1, 4, *middle),
        ("¬1", "pw<0.8"): (-1, 1, 50, 0, 0.5, 1, 37.5, 0.274018),
        ("¬1", "pl<2.0"): (-1, 1, 50, 0, 0.5, 1, 37.5, 0.274018),
        ("2", "pl≥4.4 ∧ pw≥1.5"): (1, 2, 49, 14, 0.98, 0.777778, 96.551724, 0.593289),
        ("¬2", "pl<5.3 ∧ pw<1.9"): (-1, 2, 100, 8, 1, 0.925926, 116.666667, 0.701315),
    }
    model = chunks(X, y.astype(str), preproc="cut7", max_len=None, chunk_limit=1, solver=None).model
    table = model.chunkdata(all=True)
    assert (model.n_chunks(all=True), len(table), model.exact_up_to_) == (13, 13, None)
    assert list(table.columns) == ["weight", *STATISTICS]
    assert list(table.index.unique("label")) == ["0", "¬0", "1", "¬1", "2", "¬2"]
    np.testing.assert_allclose(table.loc[list(printed)], list(printed.values()), atol=1e-6, rtol=0)


def test_the_predictions():
    model = ChunkClassifier(random_state=0).fit(X.drop(TEST), y.drop(TEST))
    assert model.predict(X.iloc[TEST]).tolist() == [0, 1, 2]
    assert model.score(X.iloc[TEST], y.iloc[TEST]) == 1


#: The label, the items, and the statistics.
SCALE_CHUNKS = """
True pl↘ pw↘ 2 28.439972 9.099576 0.861817 0.757600 49.701686 0.414764
True sl↘ pl↘ pw↘ 3 22.800912 5.027521 0.690937 0.819339 41.759278 0.329134
True sw↗ pl↘ pw↘ 3 17.523717 2.768597 0.531022 0.863564 32.780539 0.253875
True sw↗ pl↘ 2 18.795904 7.536723 0.569573 0.713788 23.812898 0.181879
True sl↘ pl↘ 2 24.354905 11.407807 0.738027 0.681014 31.024387 0.246821
True sl↘ sw↗ pl↘ pw↘ 4 13.657534 1.377991 0.413865 0.908351 26.771670 0.208692
True sw↗ pw↘ 2 19.024306 7.493056 0.576494 0.717428 24.498501 0.187346
True sl↘ pw↘ 2 24.698232 11.502525 0.748431 0.682257 31.844430 0.254197
True sl↘ sw↗ pl↘ 3 14.625535 3.440699 0.443198 0.809551 22.934289 0.173656
True sl↘ sw↗ pw↘ 3 14.818550 3.396991 0.449047 0.813511 23.550275 0.178560
True pl↘ 1 30.423729 22.542373 0.921931 0.574400 30.422906 0.272887
True pw↘ 1 30.833333 22.958333 0.934343 0.573199 31.140801 0.283293
True sl↘ sw↗ 2 15.877525 9.618687 0.481137 0.622741 13.263995 0.100278
True sw↗ 1 20.416667 24.166667 0.618687 0.457944 5.956385 0.047081
False sl↗ sw↘ pw↗ 3 15.789247 0.137574 0.235660 0.991362 8.848554 0.100453
False sl↗ sw↘ pl↗ 3 16.110448 0.168464 0.240454 0.989651 8.985762 0.101108
False sl↗ pw↗ 2 26.241162 0.470960 0.391659 0.982369 16.085091 0.168928
False sl↗ pl↗ 2 26.562404 0.537237 0.396454 0.980176 16.175589 0.168501
False sw↘ pl↗ pw↗ 3 18.693385 0.062735 0.279006 0.996655 11.141477 0.128453
False sl↗ sw↘ 2 23.148990 2.066919 0.345507 0.918031 9.381863 0.087559
False sl↗ 1 37.696970 6.606061 0.562641 0.850889 11.771678 0.098219
False pl↗ pw↗ 2 30.598870 0.182910 0.456700 0.994058 21.121739 0.227261
False sw↘ pw↗ 2 27.368056 0.774306 0.408478 0.972486 16.207266 0.164727
False sw↘ pl↗ 2 27.827684 0.955508 0.415339 0.966803 16.102934 0.161124
False sw↘ 1 42.833333 12.583333 0.639303 0.772932 5.956385 0.047081
False pw↗ 1 44.041667 2.166667 0.657338 0.953111 31.140801 0.283293
False pl↗ 1 44.457627 2.576271 0.663547 0.945225 30.422906 0.272887
"""


def setosa(**parameters):
    X_train, X_test, y_train, y_test = train_test_split(
        X, y == 0, test_size=0.33, stratify=y == 0, random_state=0
    )
    model = ChunkClassifier("scale", random_state=1, **parameters).fit(X_train, y_train)
    assert model.score(X_test, y_test) == 1
    return model


def test_the_statistics_of_the_scale_chunks():
    table = setosa(fit_intercept=False, l1_ratio=0.5).chunkdata(all=True)
    rows = [line.split() for line in SCALE_CHUNKS.strip().splitlines()]
    assert len(rows) == 27
    names = [(row[0], " \N{MULTIPLICATION SIGN} ".join(row[1:-7])) for row in rows]
    printed = np.array([row[-7:] for row in rows], dtype=float)
    np.testing.assert_allclose(table.loc[names, STATISTICS], printed, atol=1e-6, rtol=0)


def test_the_lasso_with_an_intercept():
    model = setosa(fit_intercept=True, l1_ratio=1)
    table = model.chunkdata()
    assert [name.split()[::2] for _, name in table.index] == [["pl↘", "pw↘"], ["sw↗", "pl↘"], []]
    assert table.loc[("False", ""), STATISTICS].tolist() == pytest.approx([0, 67, 33, 1, 0.67, 0, 0])
    assert model.n_chunks() == 2


def test_the_lasso_without_an_intercept():
    table = setosa(fit_intercept=False, l1_ratio=1).chunkdata()
    assert [name.split()[::2] for _, name in table.index] == [["pl↘", "pw↘"], ["pw↗"], ["sw↘"], ["pl↗"]]
    assert np.sign(table["weight"]).tolist() == [1, -1, -1, -1]
