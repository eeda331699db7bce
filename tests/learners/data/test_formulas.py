import pickle

import numpy as np
import openpyxl
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.data.io import ExcelReader

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views, window_signals
from orangecontrib.multiview.learners.prediction.report import PredictionReport

from ...signal_files import motion

NAMES = ["=1+1", "{=2+2}"]


@pytest.fixture(scope="module")
def tables():
    data = assign_views(Table("iris"), dict(zip(NAMES, ["sepal*", "petal*"], strict=True)))
    learner = MultiViewStackingLearner(NaiveBayesLearner(), k=2, n_jobs=1)
    model, evaluation = learner(data), evaluate_views(data, learner, k=2)
    return {
        "weights": model.weights_table(),
        "meta-features": model.meta_features(),
        "explanation": model.explain(data),
        "scores": evaluation.scores,
        "best subsets": evaluation.best_subsets,
        "predictions": evaluation.predictions(),
    }


def test_a_views_name_is_saved_for_excel_as_text(tables, tmp_path):
    for title, table in tables.items():
        table.copy().save(str(path := tmp_path / f"{title}.xlsx"))
        cells = [cell for row in openpyxl.load_workbook(path).active for cell in row]
        assert [cell.value for cell in cells if cell.data_type == "f"] == [], title
        assert any(NAMES[0] in str(cell.value) for cell in cells), title


def formulas_in(table, path, annotated=False):
    ExcelReader.write_file(str(path), table, annotated)
    return [
        cell.value for row in openpyxl.load_workbook(path).active for cell in row if cell.data_type == "f"
    ]


def test_what_windows_and_predictions_take_from_users_is_saved_as_text(tmp_path):
    frame = motion(**{"=label": np.repeat(["=A1", "walk"], 100)})
    tables = {f"{subject}_{sensor}": frame for subject in ("=s1", "s2", "s3") for sensor in ("=a", "b")}
    windows = window_signals(tables, pattern="{subject}_{sensor}")
    assert windows.domain.class_var.name == "=label"
    assert formulas_in(windows, tmp_path / "windows.xlsx", annotated=True) == []
    model = pickle.loads(pickle.dumps(MultiViewStackingLearner(NaiveBayesLearner(), n_jobs=1)(windows)))
    answers = PredictionReport(model, windows.transform(Domain(windows.domain.attributes))).answers(0.6)
    assert "=A1" in answers.table.get_column("Set").tolist()
    assert formulas_in(answers.table, tmp_path / "predictions.xlsx") == []


def test_the_name_is_unchanged_and_pickles_without_the_add_on(tables):
    assert tables["weights"].get_column("View").tolist() == NAMES
    assert b"multiview" not in pickle.dumps(tables["weights"])
