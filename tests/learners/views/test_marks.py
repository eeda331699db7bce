import numpy as np
import pytest
from Orange.data import Domain, FileFormat, Table
from Orange.preprocess import Continuize, Discretize, Impute, Normalize, impute

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, suspect_columns, views_of
from orangecontrib.multiview.learners.views.marks import marks_of

from ...apis import VIEWS, as_table, two_views
from ...recording import numbered_rows

ODD_NAMES = ["加速度", "1", "3-4", "a,b", "<b>x</b>", "=1+1", "two words", 'it\'s "so"', "line\nbreak"]
HEART_VIEWS = {"patient": ["age", "gender", "chest pain"], "tests": [*range(3, 13)]}


def impute_as_a_value(data):
    """As the Impute widget does it: a numeric column gets a second one that says where it was missing."""
    made = [impute.AsValue()(data, variable) for variable in data.domain.attributes]
    attributes = [variable for item in made for variable in (item if isinstance(item, tuple) else [item])]
    return data.transform(Domain(attributes, data.domain.class_var))


def test_views_are_detected_and_the_original_is_left_alone():
    data = Table("iris")
    marked = assign_views(data)
    assert views_of(marked) == {
        "sepal": ["sepal length", "sepal width"],
        "petal": ["petal length", "petal width"],
    }
    assert views_of(data) == {}
    assert marked.domain == data.domain
    np.testing.assert_array_equal(marked.X, data.X)
    np.testing.assert_array_equal(marked.ids, data.ids)


def test_names_without_views_are_refused():
    with pytest.raises(ValueError, match="show no views"):
        assign_views(Table("heart_disease"))


def test_group_and_time_become_marked_metas_and_no_pattern_takes_them():
    X, y, subjects = numbered_rows()
    data = assign_views(as_table(X.assign(a_id=subjects, a_time=1.0), y), VIEWS, group="a_id", time="a_time")
    marks = marks_of(data.domain)
    assert (marks.views["a"], marks.group, marks.time) == (["a_1", "a_2", "a_3"], "a_id", "a_time")
    assert [variable.name for variable in data.domain.metas] == ["a_id", "a_time"]
    assert marks_of(assign_views(data, {"all": "*"}).domain).group == "a_id"


def test_a_replaced_target_is_no_feature():
    data = assign_views(Table("iris"), {"all": "*"}, target="petal width")
    assert views_of(data) == {"all": ["sepal length", "sepal width", "petal length"]}
    assert [variable.name for variable in data.domain.metas] == ["iris"]


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        ({"group": "who"}, "subject column 'who' does not exist"),
        ({"group": "iris"}, "must be different columns"),
        ({"target": "petal width", "time": "iris"}, "must hold numbers or dates"),
    ],
)
def test_wrong_roles_name_the_cause(roles, cause):
    with pytest.raises(ValueError, match=cause):
        assign_views(Table("iris"), {"all": "*"}, **roles)


@pytest.mark.parametrize(
    "preprocessor", [Continuize(), Discretize(), Normalize(), Impute(), impute_as_a_value]
)
def test_views_survive_preprocessing(preprocessor):
    raw = Table("heart_disease")
    data = preprocessor(assign_views(raw, HEART_VIEWS))
    views = views_of(data)
    assert sorted(views["patient"] + views["tests"]) == sorted(v.name for v in data.domain.attributes)
    assert all(name.startswith(("age", "gender", "chest pain")) for name in views["patient"])
    model = MultiViewStackingLearner()(data)
    np.testing.assert_allclose(model(raw, model.Probs), model(data, model.Probs), atol=1e-9)


def test_new_marks_hide_those_further_upstream(iris):
    data = assign_views(Discretize()(iris), {"lengths": "*length"})
    assert views_of(data) == {"lengths": ["sepal length", "petal length"]}


def test_views_follow_a_selection_of_columns(iris):
    assert views_of(iris.transform(Domain(iris.domain.attributes[1:2], iris.domain.class_var))) == {
        "sepal": ["sepal width"]
    }


@pytest.mark.parametrize("extension", ["tab", "csv", "xlsx", "pkl"])
def test_odd_view_names_survive_saving(extension, tmp_path):
    X, y = two_views()
    views = {name: [position % 6, (position + 1) % 6] for position, name in enumerate(ODD_NAMES)}
    data = assign_views(as_table(X.assign(subject=np.arange(120) // 10), y), views, group="subject")
    path = str(tmp_path / f"data.{extension}")
    FileFormat.writers[f".{extension}"].write(path, data, with_annotations=True)
    assert marks_of(Table(path).domain) == marks_of(data.domain)
    assert sorted(views_of(data)) == sorted(ODD_NAMES)


def test_a_role_is_found_whatever_its_letter_case_and_outer_spaces():
    X, y = two_views()
    data = assign_views(as_table(X.assign(**{"Subject ": np.arange(120) // 10}), y), group="subject")
    assert marks_of(data.domain).group == "Subject "


def test_classes_that_differ_only_in_capitals_are_pointed_out():
    X, y = two_views()
    y[0] = "C0"
    assert "capitals: 'C0', 'c0'" in suspect_columns(assign_views(as_table(X, y)))[0]
