import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import MinMaxScaler, QuantileTransformer

from orangecontrib.multiview.core.chunks import items as items_module
from orangecontrib.multiview.core.chunks.items import item_values
from orangecontrib.multiview.estimators import ChunkClassifier

pytestmark = pytest.mark.filterwarnings("ignore:No chunk meets")


def names(preproc, y=None, weights=None, **columns):
    X = pd.DataFrame(columns)
    y = np.arange(len(X)) % 2 if y is None else y
    return " ".join(ChunkClassifier(preproc, solver=None).fit(X, y, weights).features_)


@pytest.mark.parametrize(
    ("preproc", "x", "expected"),
    [
        ("cut2", [120, 480], "x<300 x≥300"),
        ("cut2", [-0.37, 0.21], "x<0.0 x≥0.0"),
        ("cut2", [0.123456789012, 0.123987654321], "x<0.1237 x≥0.1237"),
        ("cut2", [1.0, np.nextafter(1, 2)], "x<1.0000000000000002 x≥1.0000000000000002"),
        ("cut2", [1e-30, 3e-30], "x<2e-30 x≥2e-30"),
        ("bin10", [0, 1, 2, 98, 99, 100], "x<50 x≥50"),
        ("qbin3", [1, 2, 3, 4, 5, 600], "x<3 3≤x<5 x≥5"),
        ("qcut4", [0] * 9 + [1], "x<1 x≥1"),
        ("cut5", [7, 7, np.nan], ""),
        ("scale", [np.nan, np.nan], ""),
    ],
)
def test_cuts_are_round_and_no_interval_is_empty(preproc, x, expected):
    assert names(preproc, x=x) == expected


def test_entropy_cuts_only_where_it_gains():
    assert names("ebin9", y=[0, 0, 1, 1, 0, 0], x=range(6)) == "x<2 2≤x<4 x≥4"


def test_a_tuple_in_any_order_gives_each_item_once():
    columns = {"x": [1, 2, 3, 4], "c": list("abca"), "d": list("abab")}
    methods = ("onehot", "onecold", "cut2", "qcut2", "scale")
    expected = "x<3 x≥3 x↗ x↘ c='a' c='b' c='c' c≠'a' c≠'b' c≠'c' d='a' d='b'"
    assert names(methods, **columns) == names(methods[::-1], **columns) == expected


def test_a_mapping_takes_patterns_and_leaves_other_columns_the_default():
    assert names({"a*": ("cut2", "scale")}, a1=[1, 2], b=[1, 2]) == "a1<2 a1≥2 a1↗ a1↘ b⇧ b⇩"


@pytest.mark.parametrize("preproc", ["qscale", "qcut3", "ecut3"])
def test_whole_weights_are_repeated_rows(preproc, made_items):
    generator = np.random.default_rng(0)
    x, y, weights = generator.normal(size=30), generator.integers(2, size=30), generator.integers(2, 6, 30)
    names(preproc, y, weights, x=x)
    names(preproc, y.repeat(weights), x=x.repeat(weights))
    assert made_items[0] == made_items[1] != []


@pytest.mark.parametrize(
    ("preproc", "peer"), [("scale", MinMaxScaler(clip=True)), ("qscale", QuantileTransformer(n_quantiles=65))]
)
def test_ramps_agree_with_scikit_learns(preproc, peer, made_items):
    x = np.random.default_rng(0).poisson(5, (65, 1)).astype(float)
    names(preproc, x=x[:, 0])
    new = np.vstack([x, [[-5], [99]]])
    rising = peer.fit(x).transform(new)[:, 0]
    np.testing.assert_allclose(item_values(made_items[0], new), [rising, 1 - rising], atol=1e-12)


def test_a_missing_value_makes_no_item_true(made_items):
    names(
        ("scale", "qscale", "cut2", "bin3", "onehot", "onecold"), x=[1, 2, 3, None], c=["a", "b", "c", None]
    )
    values = item_values(made_items[0], np.full((1, 2), np.nan))
    assert len(values) > 10
    assert not values.any()


def test_an_id_makes_no_items_but_its_repeated_values_do():
    assert names("onehot", id=[f"row{i}" for i in range(300)] + ["row7"]) == "id='row7'"


@pytest.mark.parametrize(("limit", "cause"), [(100, "items"), (300, "chunks.*chunk_limit")])
def test_too_many_values_are_refused(monkeypatch, limit, cause):
    monkeypatch.setattr(items_module, "MOST_CELLS", limit)
    with pytest.raises(ValueError, match=f"30 rows and .* {cause}"):
        ChunkClassifier().fit(np.random.default_rng(0).random((30, 5)), np.arange(30) % 2)
