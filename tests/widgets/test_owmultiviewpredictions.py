import gzip
import pickle

import numpy as np
import pytest
from AnyQt.QtCore import Qt
from Orange.base import Model
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.widgets.evaluate.owconfusionmatrix import OWConfusionMatrix

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, window_signals
from orangecontrib.multiview.widgets.common.tables import texts_of
from orangecontrib.multiview.widgets.owmultiviewpredictions import OWMultiViewPredictions
from orangecontrib.multiview.widgets.prediction.rows_model import CROSS

from ..apis import VIEWS, OrangeAPI, as_table, two_views
from ..learners.joining.files import read
from ..learners.views.test_survival import patients
from ..signal_files import phone_and_watch
from ..stored.test_formats import FOLDERS

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")


def opened(canvas, model, data):
    widget = canvas.open(OWMultiViewPredictions)
    canvas.send(widget.Inputs.model, model)
    canvas.send(widget.Inputs.data, data)
    return widget


def shown(widget):
    """The texts of the table's columns, by their titles."""
    model = widget.rows_model
    return {
        column.title: [model.text(row, position) for row in range(model.rowCount())]
        for position, column in enumerate(model.columns)
    }


@pytest.fixture(scope="module")
def model():
    return OrangeAPI(*two_views()).model


def test_the_predictions_sets_and_scores_are_those_of_a_script(canvas, model):
    data = as_table(*two_views(seed=1))
    widget = opened(canvas, model, data)
    widget.controls.coverage.setValue(97)
    table, sets = canvas.output(widget.Outputs.predictions), model.predict_sets(data, 0.97)
    assert table.get_column("P(c1)") == pytest.approx(model(data, Model.Probs)[:, 1])
    assert table.get_column("Set").tolist() == [", ".join(np.array(["c0", "c1", "c2"])[row]) for row in sets]
    assert table.get_column("a says").tolist() == model.view_models["a"](data).tolist()
    scores = canvas.output(widget.Outputs.scores)[0]
    assert scores["Coverage"] == pytest.approx(sets[np.arange(120), data.Y.astype(int)].mean())
    assert scores["CA"] == pytest.approx((model(data) == data.Y).mean())
    assert widget.notes.text() == "The data has all the columns that the model needs."
    matrix = canvas.open(OWConfusionMatrix)
    canvas.send(matrix.Inputs.evaluation_results, canvas.output(widget.Outputs.results))
    assert len(canvas.output(matrix.Outputs.annotated_data)) == 120
    widget.controls.coverage.setValue(99.5)
    canvas.settle(widget)
    assert "too few rows" in str(widget.Warning.too_few)


def test_wrong_answers_are_marked_where_the_target_is_known(canvas, model):
    data = as_table(*two_views(seed=1))
    wrong = model(data) != data.Y
    missed = ~model.predict_sets(data)[np.arange(120), data.Y.astype(int)]
    with data.unlocked():
        data.Y[unknown := wrong.argmax()] = np.nan
    wrong[unknown] = missed[unknown] = False
    columns = shown(opened(canvas, model, data))
    for title, expected in (("Prediction", wrong), ("Set", missed)):
        assert expected.any()
        assert [text.startswith(CROSS) for text in columns[title]] == expected.tolist()
    assert columns["Confidence"] == [f"{p:.3f}" for p in model(data, Model.Probs).max(axis=1)]
    assert not {"Views used", "Views not used", "Unusual views"} & set(columns)


def test_windows_show_their_place_and_must_have_the_models_size(canvas, tmp_path):
    model = MultiViewStackingLearner(NaiveBayesLearner(), n_jobs=1)(window_signals(phone_and_watch(tmp_path)))
    new = phone_and_watch(tmp_path / "new", ["s9"])
    columns = shown(widget := opened(canvas, model, window_signals(new)))
    assert (columns["Recording"][1], columns["Start"][1]) == ("s9 01", "1700000000.500")
    canvas.send(widget.Inputs.data, window_signals(new, size=1.5))
    assert "trained on windows of 1 s, but these are 1.5 s long" in str(widget.Error.failed)


def test_a_row_without_any_view_has_no_risk_group(canvas):
    frame = patients(("Living", "Dead"))
    data = assign_views(read(frame), duration="OS.time", event="OS")
    model, new = MultiViewStackingLearner()(data), data[:3].copy()
    with new.unlocked():
        new.X[1] = np.nan
    widget = opened(canvas, model, new)
    groups = canvas.output(widget.Outputs.predictions).get_column("Risk group")
    assert np.isnan(groups).tolist() == [False, True, False]
    assert "No view has values in 1 row" in str(widget.Warning.about_data)


def test_numbers_get_intervals_and_data_without_targets_no_scores(canvas):
    data = assign_views(Table("housing"), [range(6), range(6, 13)])
    model, new = MultiViewStackingLearner()(data[::2]), data[1::2]
    widget = opened(canvas, model, new)
    table = canvas.output(widget.Outputs.predictions)
    assert np.column_stack([table.get_column("Lower"), table.get_column("Upper")]) == pytest.approx(
        model.predict_intervals(new)
    )
    assert canvas.output(widget.Outputs.scores)[0]["Coverage"] == pytest.approx(0.9, abs=0.06)
    assert not widget.Warning.about_data.is_shown()
    canvas.send(widget.Inputs.data, data)
    assert "trained on 253 of these rows" in str(widget.Warning.about_data)
    canvas.send(widget.Inputs.data, new.transform(Domain(new.domain.attributes)))
    assert canvas.output(widget.Outputs.scores) is canvas.output(widget.Outputs.results) is None
    assert len(canvas.output(widget.Outputs.predictions)) == 253


def test_training_rows_are_known_when_read_again_and_a_saved_model_says_that_it_cannot_tell(canvas, tmp_path):
    data = assign_views(as_table(*two_views(60)))
    model = MultiViewStackingLearner()(data[:40])
    data[35:].save(path := str(tmp_path / "rows.tab"))
    widget = opened(canvas, model, again := Table(path))
    assert "trained on 5 of these rows" in str(widget.Warning.about_data)
    assert not widget.caveat.text()
    canvas.send(widget.Inputs.data, again[5:])
    assert not any("trained on" in note for note in widget.prediction.warnings)
    canvas.send(widget.Inputs.model, pickle.loads(pickle.dumps(model)))
    assert "hold only if the rows and their subjects are new" in widget.caveat.text()
    canvas.send(widget.Inputs.data, again.transform(Domain(again.domain.attributes)))
    assert not widget.caveat.text()


def test_scores_on_known_subjects_are_called_flattering(canvas):
    X, y = two_views()
    fit = OrangeAPI(X.assign(who=np.arange(120) // 6), y, group="who")
    X = two_views(seed=1)[0]
    widget = opened(canvas, fit.model, as_table(X.assign(who=np.arange(120) // 6 + 19), y))
    assert "some of these subjects" in str(widget.Warning.about_data)
    canvas.send(widget.Inputs.data, as_table(X.assign(who=np.arange(120) // 6 + 20), y))
    assert not widget.Warning.about_data.is_shown()


def test_absent_dead_and_unusual_views(canvas, model):
    X, y = two_views(6, seed=1)
    X.iloc[0, :3], X.iloc[1, 3:], X.iloc[2, :3] = np.nan, 0, 500
    widget = opened(canvas, model, as_table(X, np.array([*y[:5], "new"], dtype=object)))
    table = canvas.output(widget.Outputs.predictions)
    assert table.get_column("Views used")[:3].tolist() == ["b", "a", "a, b"]
    assert table.get_column("Unusual views").tolist() == ["", "b", "a", "", "", ""]
    assert shown(widget)["Views not used"] == ["a", "b", "", "", "", ""]
    assert table.get_column("Correct")[5] == table.get_column("Covered")[5] == 0
    assert texts_of(widget.views_model)[1] == [["a", "3", "0", "5", "1", "1"], ["b", "3", "0", "5", "0", "1"]]
    for words in (
        "'b' holds only zeros in 1 row",
        "In 1 of 6 rows, the values of 'a' are unlike any in training",
        "never saw: 'new'",
    ):
        assert words in str(widget.Warning.about_data)
    assert len(canvas.output(widget.Outputs.results).actual) == 5


def test_the_summary_says_what_matched(canvas):
    X, y = two_views()
    X = X.assign(a_kind=np.tile(["red", "green", "<b>blue"], 40), c=X["b_1"] ** 2)
    model = OrangeAPI(X, y, VIEWS | {"<b>c": "c"}).model
    new = (
        X.drop(columns=["a_1", "c"])
        .rename(columns={"b_2": "B.2"})
        .replace({"red": "RED", "green": "<b>teal"})
    )
    widget = opened(canvas, model, as_table(new))
    assert "'a_1'" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.predictions) is None
    canvas.choose(widget.absent_box, "Count as zero")
    expected = model(model.align(as_table(new), "zero"), Model.Probs)[:, 0]
    assert canvas.output(widget.Outputs.predictions).get_column("P(c0)") == pytest.approx(expected)
    assert widget.notes.text().splitlines() == [
        "The data has no column of '<b>c', so only the other views are used.",
        "The data lacks 1 column, counted as zero: 'a_1'.",
        "The data spells 1 column differently from the model: 'b_2'.",
        "Column 'a_kind' has values that the model never saw, which count as missing: '<b>teal'.",
    ]
    assert widget.notes.textFormat() == Qt.PlainText
    assert "<b>c" not in canvas.report(widget)
    assert canvas.reopen(widget).absent == "zero"


def test_sorted_rows_are_selected_as_they_are_shown(canvas, model):
    widget = opened(canvas, model, as_table(*two_views(seed=1)))
    titles = list(shown(widget))
    widget.rows_table.sortByColumn(titles.index("Set"), Qt.AscendingOrder)
    widget.rows_table.sortByColumn(titles.index("P(c2)"), Qt.DescendingOrder)
    widget.rows_table.selectRow(0)
    (selected,) = canvas.output(widget.Outputs.selected_data)
    assert selected["P(c2)"] == canvas.output(widget.Outputs.predictions).get_column("P(c2)").max()
    canvas.send(widget.Inputs.data, canvas.output(widget.Outputs.predictions))  # its columns' names are taken
    assert canvas.output(widget.Outputs.selected_data) is None
    assert "Prediction 2" in canvas.output(widget.Outputs.predictions).domain


@pytest.mark.filterwarnings("ignore")
def test_an_old_model_lacks_only_the_flag_and_another_kind_is_refused(canvas, iris):
    old = pickle.loads(gzip.decompress((FOLDERS[0] / "stack.pkcls.gz").read_bytes()))
    widget = opened(canvas, old, Table(str(FOLDERS[0] / "marked.tab")))
    assert "Set" in canvas.output(widget.Outputs.predictions).domain
    assert "needs training again" in str(widget.Warning.about_data)
    canvas.send(widget.Inputs.model, NaiveBayesLearner()(iris))
    assert "no stack" in str(widget.Error.failed)
    assert canvas.output(widget.Outputs.predictions) is None
