"""Labels with a column of 0 and 1 for each class."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import views_of, window_signals

from ...signal_files import motion, texts, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
CLASSES = ["sit", "run", "tv"]
#: The last second has no label.
FLAGS = np.repeat(np.eye(4, 3, dtype=int), 50, axis=0)


def one_hot(form="label_{}", flags=FLAGS):
    return motion(**{form.format(name): cells for name, cells in zip(CLASSES, flags.T, strict=True)})


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("label_{}", int),
        ("label:{}", float),
        ("Activity {}", bool),
        ("{}_label", int),
        ("is_{}", int),
        ("{}", int),
    ],
)
def test_the_columns_make_one_label(form, kind, tmp_path):
    table = window_signals(write(tmp_path, {"a.csv": one_hot(form, FLAGS.astype(kind))}), step=1)
    assert (texts(table, "label"), list(views_of(table))) == ([*CLASSES, "?"], ["acc"])


def test_they_are_no_features_beside_another_label():
    table = window_signals(one_hot("{}").assign(activity=np.repeat(list("abcd"), 50)), step=1)
    assert (texts(table, "activity"), list(views_of(table))) == (list("abcd"), ["acc"])
    table = window_signals(one_hot("{}"), step=1, labels="run")
    assert (texts(table, "run"), list(views_of(table))) == (list("0100"), ["acc"])


def test_switches_that_name_no_activity_stay_signals():
    table = window_signals(motion(door=FLAGS[:, 0], lamp=FLAGS[:, 1]))
    assert (table.domain.class_var, list(views_of(table))) == (None, ["acc", "door", "lamp"])


@pytest.mark.parametrize(
    ("value", "cause"), [(1, "Row 250 has a 1 in both"), (2, "row 250 has '2' in 'label_tv'")]
)
def test_columns_that_are_not_one_label_are_refused(value, cause):
    frame = pd.concat([one_hot(), one_hot().assign(time=lambda f: f.time + 4)], ignore_index=True)
    frame.loc[249, "label_tv"] = value
    with pytest.raises(ValueError, match=cause):
        window_signals(frame)


def test_a_table_of_intervals_may_have_them_too():
    intervals = pd.DataFrame({"start": [0, 1], "end": [1, 4], "sit_label": [1, 0], "run_label": [0, 1]})
    assert texts(window_signals(motion(), step=1, labels=intervals), "label") == ["sit", "run", "run", "run"]
