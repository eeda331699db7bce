import numpy as np
import pandas as pd
import pytest
from Orange.data import Domain, StringVariable, Table

from orangecontrib.multiview import assign_views, propose_views, summarise_views, suspect_columns

from ...apis import VIEWS, as_table, two_views

SEPAL, PETAL = ["sepal length", "sepal width"], ["petal length", "petal width"]
BY_KIND = {"length": [SEPAL[0], PETAL[0]], "width": [SEPAL[1], PETAL[1]]}


def mapping(*rows):
    return Table.from_list(
        Domain([], metas=[StringVariable("view"), StringVariable("feature")]), [*map(list, rows)]
    )


@pytest.mark.parametrize(
    ("by", "argument", "views"),
    [
        ("prefix", None, {"sepal": SEPAL, "petal": PETAL}),
        ("prefix", "al ", {"sep": SEPAL, "pet": PETAL}),
        ("suffix", None, BY_KIND),
        ("pattern", "LENGTH|width", BY_KIND),
        ("pattern", r"^(p\w+) ", {"petal": PETAL}),
        ("ranges", "s: 1-2; 3..4; s: 4", {"s": [*SEPAL, PETAL[1]], "view 2": PETAL}),
        (
            "mapping",
            mapping(("s", "Sepal Length "), ("p", "petal width"), ("p", "stem")),
            {"s": SEPAL[:1], "p": PETAL[1:]},
        ),
        ("all", None, {"all": SEPAL + PETAL}),
    ],
)
def test_each_way_proposes_its_views(by, argument, views):
    assert propose_views(Table("iris"), by, argument) == views


def test_views_from_an_annotation():
    data = as_table(*two_views())
    for variable, assay in zip(data.domain.attributes, ["rna", "RNA", 2, 2], strict=False):
        variable.attributes["assay"] = assay
    assert propose_views(data, "annotation", "assay") == {"rna": ["a_1", "a_2"], "2": ["a_3", "b_1"]}


def test_clusters_gather_correlated_columns_of_either_sign():
    generator = np.random.default_rng(0)
    cells = generator.normal(size=(200, 3))[:, np.arange(12) % 3] * generator.choice([-5, 1], 12)
    cells = np.where(
        generator.random(cells.shape) < 0.05, np.nan, cells + generator.normal(0, 0.5, cells.shape)
    )
    views = propose_views(as_table(pd.DataFrame(cells).add_prefix("x").assign(same=1.0)), "correlation", 3)
    assert [[name for name in names if name != "same"] for names in views.values()] == [
        [f"x{i}" for i in range(first, 12, 3)] for first in range(3)
    ]


def test_random_subspaces_share_the_columns_out_evenly():
    views = propose_views(Table("zoo"), "random", 3)
    assert sorted(map(len, views.values())) == [5, 5, 6]
    assert views == propose_views(Table("zoo"), "random", 3)


@pytest.mark.parametrize(
    ("by", "argument", "cause"),
    [
        ("pattern", "(", "not a valid regular expression"),
        ("pattern", "a" * 201, "limit is 200"),
        ("ranges", "1-9", "must rise within 1-4"),
        ("ranges", "first two", "is not a range"),
        ("mapping", None, "two columns"),
        ("mapping", mapping(("a", "b")), "names no feature"),
        ("random", 5, "from 1 to 4"),
        ("colour", None, "not by 'colour'"),
    ],
)
def test_wrong_arguments_name_the_cause(by, argument, cause):
    with pytest.raises(ValueError, match=cause):
        propose_views(Table("iris"), by, argument)


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        ("a_id", np.arange(120) * 7 % 120, "A feature looks like"),
        ("a_n", np.arange(120), "A feature looks like"),
        ("a_subject", np.arange(120) % 12, "A feature looks like"),
        ("a_site", np.repeat(list("abcdefghijkl"), 10), "A feature looks like"),
        ("patient", np.arange(120) % 12, "not set as one"),
        ("who", np.repeat(list("abcdefghijkl"), 10), "not set as one"),
        ("a_acid", np.arange(120) % 12, None),
        ("a_colour", np.resize(list("abcdefghijkl"), 120), None),
    ],
)
def test_subjects_and_ids_are_pointed_out(name, values, note):
    X, y = two_views()
    data = as_table(X.assign(**{name: values}), y)
    notes = suspect_columns(assign_views(data, VIEWS))
    assert [note in each and name in each for each in notes] == ([True] if note else [])
    assert suspect_columns(assign_views(data, VIEWS, group=name)) == []


def test_the_summary_counts_columns_gaps_and_overlap():
    X, y = two_views()
    X.iloc[:4, :3] = np.nan
    summary = summarise_views(assign_views(as_table(X, y), {"a": "a_*", "b": ["a_3", "b_*"]}))
    assert summary.X.tolist() == [[3, 4, 1], [4, 0, 1]]


def named(*names):
    return as_table(pd.DataFrame(np.zeros((3, len(names))), columns=names))


def test_views_by_one_word_or_two():
    data = named(
        *(f"{d}_{s}_{axis}_mean" for d in ("phone", "watch") for s in ("acc", "gyro") for axis in "xyz")
    )
    assert list(propose_views(data)) == list(propose_views(data, "words", 1)) == ["phone", "watch"]
    assert list(propose_views(data, "words")) == ["phone acc", "phone gyro", "watch acc", "watch gyro"]


def test_a_spectrum_takes_ranges_of_wavenumbers():
    data = named("1700.5", "1650.0", "1600.0", "1100.0", "1000.0")
    views = propose_views(data, "ranges", "amide: 1600-1701; sugar: 1200-900")
    assert views == {"amide": ["1700.5", "1650.0", "1600.0"], "sugar": ["1100.0", "1000.0"]}
    assert propose_views(data, "ranges", "1-2") == {"view 1": ["1700.5", "1650.0"]}
    with pytest.raises(ValueError, match="'2000-3000' has no column: they go from 1000 to 1700"):
        propose_views(data, "ranges", "2000-3000")


def test_a_range_with_two_readings_is_refused_until_it_says_which():
    data = named("3", "4", "5", "6")
    with pytest.raises(ValueError, match="may count columns or give wavenumbers"):
        propose_views(data, "ranges", "3-4")
    assert propose_views(data, "ranges", "a: #3-4") == {"a": ["5", "6"]}
    assert propose_views(data, "ranges", "a: 3-4 nm") == {"a": ["3", "4"]}


def test_a_mapping_may_have_more_columns():
    def table(*titles):
        rows = zip("pqrs", SEPAL + PETAL, "xxyy", "uvuv", strict=True)
        return Table.from_list(Domain([], metas=[*map(StringVariable, titles)]), [*map(list, rows)])

    iris = Table("iris")
    assert propose_views(iris, "mapping", table("note", "name", "assay", "unit")) == {"x": SEPAL, "y": PETAL}
    unclear = table("note", "name", "part", "unit")
    with pytest.raises(ValueError, match="holds the views: 'part', 'unit'"):
        propose_views(iris, "mapping", unclear)
    assert propose_views(iris, "mapping", (unclear, "part")) == {"x": SEPAL, "y": PETAL}
