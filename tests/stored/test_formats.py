"""What users stored with a release opens in every later one."""

import gzip
import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.multiview import ForestLearner, persistence
from orangecontrib.multiview.estimators import ChunkClassifier, MultiViewStackingClassifier
from orangecontrib.multiview.learners.views.marks import Marks, marks_of

from .reading import DEFAULT_MODELS, predictions

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))
MODELS = [path for folder in FOLDERS for path in sorted(folder.glob("*.pkcls.gz"))]
# CI saves models with the newest libraries into this folder, and then tests with the oldest.
if newer := os.environ.get("MODELS_FROM_NEWER_LIBRARIES"):
    MODELS += [Path(newer, f"{name}.pkcls.gz") for name in DEFAULT_MODELS]


def test_every_format_has_its_files():
    assert {path.parent.name for path in MODELS} >= {
        f"format-{n + 1}" for n in range(persistence.MODEL_FORMAT)
    }


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_marked_file_has_its_views_and_roles(folder):
    views = {"加速度": ["a_1", "a_2", "a_3", "colour"], "3-4": ["b_1", "b_2", "b_3"], "a,b": ["a_1", "b_1"]}
    assert marks_of(Table(str(folder / "marked.tab")).domain) == Marks(views, "subject", "day")


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_saved_model_predicts_as_it_did(path):
    model, table = pickle.loads(gzip.decompress(path.read_bytes())), Table(str(path.with_name("marked.tab")))
    expected = json.loads(path.with_name("predictions.json").read_text())[path.name.partition(".")[0]]
    assert predictions(model, table) == pytest.approx(np.array(expected), abs=1e-6)
    saved_again = pickle.loads(pickle.dumps(model))
    assert predictions(saved_again, table) == pytest.approx(np.array(expected), abs=1e-6)


@pytest.mark.parametrize("fit", [MultiViewStackingClassifier().fit, ChunkClassifier().fit, ForestLearner(2)])
def test_a_model_from_a_later_release_asks_for_an_update(fit, iris, monkeypatch):
    model = fit(iris) if isinstance(fit, ForestLearner) else fit(iris.X, iris.Y)
    with monkeypatch.context() as later:
        later.setattr(persistence, "MODEL_FORMAT", persistence.MODEL_FORMAT + 1)
        saved = pickle.dumps(model)
    with pytest.raises(ValueError, match="Update the add-on"):
        pickle.loads(saved)
