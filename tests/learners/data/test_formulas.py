import pickle

import openpyxl
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table

from orangecontrib.multiview import ChunkLearner, MultiViewStackingLearner, assign_views, evaluate_views

NAMES = ["=1+1", "{=2+2}"]


@pytest.fixture(scope="module")
def tables():
    data = assign_views(Table("iris"), dict(zip(NAMES, ["sepal*", "petal*"], strict=True)))
    learner = MultiViewStackingLearner(NaiveBayesLearner(), k=2, n_jobs=1)
    model, evaluation = learner(data), evaluate_views(data, learner, k=2)
    renamed = [v.copy(name=f"{NAMES[0]} {v.name}") for v in data.domain.attributes]
    odd_columns = Table.from_numpy(Domain(renamed, data.domain.class_var), data.X, data.Y)
    chunks = ChunkLearner(max_len=1)(odd_columns)
    return {
        "chunks": chunks.chunks_table(),
        "chunk features": chunks.chunk_features(odd_columns),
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


def test_the_name_is_unchanged_and_pickles_without_the_add_on(tables):
    assert tables["weights"].get_column("View").tolist() == NAMES
    assert b"multiview" not in pickle.dumps(tables["weights"])
