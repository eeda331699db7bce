import subprocess
import sys

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.multiview import (
    MultiViewStackingLearner,
    list_samples,
    load_sample,
    rows_lacking,
    views_of,
)
from orangecontrib.multiview.learners.views.marks import marks_of
from orangecontrib.multiview.samples import FOLDER, SAMPLES

#: Rows, the views' widths, classes, group and time.
SHAPES = {
    "digits": (600, [76, 47, 6, 216, 64, 240], 10, None, None),
    "digits-small": (600, [76, 47, 6], 10, None, None),
    "watch": (490, [15, 15], 7, "subject", None),
    "watch-new": (210, [15, 15], 7, "subject", None),
    "liver": (412, [3, 4, 3, 5], 2, None, None),
    "mice": (40, [120, 21], 5, None, None),
    "meat": (193, [25, 25, 25, 25], 0, None, None),
    "bikes": (786, [4, 5], 0, None, "time"),
    "chair": (757, [15, 15, 15, 15], 5, "subject", None),
}


def test_names_that_workflows_may_hold_stay():
    assert list_samples() == [*SHAPES, "breast"]


@pytest.mark.parametrize("name", SHAPES)
def test_a_sample_comes_marked_and_survives_saving(name, tmp_path):
    data = load_sample(name)
    marks, target = marks_of(data.domain), data.domain.class_var
    widths = [len(columns) for columns in marks.views.values()]
    classes = len(target.values) if target.is_discrete else 0
    assert (len(data), widths, classes, marks.group, marks.time) == SHAPES[name]
    assert sum(widths) == len(data.domain.attributes)
    assert len(np.unique(np.nan_to_num(data.X), axis=0)) >= len(data) - 1  # copies would leak across folds
    assert data.attributes["Credit"] == SAMPLES[name].credit
    data[::20].save(path := str(tmp_path / "sample.tab"))
    assert marks_of(Table(path).domain) == marks


def test_the_survival_sample_has_a_duration_and_an_event():
    data = load_sample("breast")
    assert [variable.name for variable in data.domain.class_vars] == ["days", "died"]
    assert [len(columns) for columns in views_of(data).values()] == [4, 220, 140]
    assert (len(data), data.get_column("died").sum()) == (320, 49)


def test_each_file_belongs_to_a_sample_and_has_a_notice():
    files = {path.name for path in FOLDER.glob("*.gz")}
    assert files == {file for sample in SAMPLES.values() for file in sample.files}
    notice = (FOLDER / "NOTICE.txt").read_text(encoding="utf-8")
    assert [file for file in files if file not in notice] == []


def test_each_folder_of_the_lessons_has_a_notice():
    lessons, notice = FOLDER.with_name("tutorials"), (FOLDER / "NOTICE.txt").read_text(encoding="utf-8")
    folders = {path.relative_to(lessons).parts[0] for path in lessons.rglob("*.csv")}
    assert (
        {folder for folder in folders if f"tutorials/{folder}" in notice}
        == {"bowel", "recordings"}
        == folders
    )


def test_the_two_files_of_digits_hold_the_same_rows():
    data = load_sample("digits")
    assert data.domain.class_var.values[:3] == ("zero", "one", "two")
    pixels = SAMPLES["digits"].read().filter(like="pixel_").to_numpy()
    centres = np.array([pixels[digit == data.Y].mean(axis=0) for digit in range(10)])
    assert (((pixels[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1) == data.Y).mean() > 0.9


def test_liver_patients_lack_whole_views():
    assert rows_lacking(load_sample("liver")) == {"basic": 0, "blood": 0, "exam": 100, "lab": 100}


def test_bikes_are_in_time_order():
    assert np.diff(load_sample("bikes").get_column("time")).min() == 11 * 3600


def test_the_new_people_are_new_and_fit_a_model_of_the_old():
    old, new = load_sample("watch"), load_sample("watch-new")
    assert not set(old.domain["subject"].values) & set(new.domain["subject"].values)
    assert views_of(old) == views_of(new)
    assert (MultiViewStackingLearner()(old)(new) == new.Y).mean() > 0.7


@pytest.mark.parametrize("name", ["Digits", "", 0, None, ["digits"]])
def test_an_unknown_name_is_refused_with_the_known_ones(name):
    with pytest.raises(ValueError, match=r"no sample .* There are 'digits', .*'bikes'"):
        load_sample(name)


def test_scikit_learn_fits_every_sample_without_orange():
    code = """
import sys
from orangecontrib.multiview.estimators import MultiViewStackingClassifier, MultiViewStackingRegressor
from orangecontrib.multiview.estimators import MultiViewStackingSurvival
from orangecontrib.multiview.samples import SAMPLES

for sample in SAMPLES.values():
    frame = sample.read()[::3]
    X, y = frame.filter(like="_"), frame[sample.target]
    kind = MultiViewStackingClassifier if y.dtype == object else MultiViewStackingRegressor
    if sample.duration:
        kind, y = MultiViewStackingSurvival, (y == "yes").to_frame().join(frame[sample.duration])
    assert kind(sample.views).fit(X, y).score(X, y) > 0.6, sample.name
assert "Orange" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
