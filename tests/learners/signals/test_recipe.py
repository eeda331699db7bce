"""New recordings are cut as the model's were."""

import pickle

import numpy as np
import pytest
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.preprocess import Normalize

from orangecontrib.multiview import ForestLearner, views_of, window_signals

from ...signal_files import EPOCH, motion, texts

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
HERTZ = {"run": 5, "sit": 0, "walk": 2}
AS_IN_TRAINING = "{who}_{trial}_{device}"


def recording(hertz):
    return motion(hertz=hertz, battery=np.linspace(90.5, 80, 200)).drop(columns="time")


@pytest.fixture(scope="module")
def study():
    tables = {f"{who}/left_{a}": recording(f) for who in ("ann", "bob") for a, f in HERTZ.items()}
    options = {"pattern": "{subject}/{sensor}_{label}", "columns": {"battery": "ignored"}, "rate": 50}
    return window_signals(tables, size=2, step=0.25, **options)


@pytest.mark.parametrize("learner", [ForestLearner(10), NaiveBayesLearner()], ids=["ours", "Orange's"])
def test_a_saved_model_knows_how_its_windows_were_cut(study, learner):
    model = pickle.loads(pickle.dumps(learner(study)))
    new = window_signals({"left_walk": recording(5)}, like=model)  # mislabelled, and from a subject's folder
    assert new.domain.attributes == study.domain.attributes
    np.testing.assert_array_equal(new.X, study.X[:9])
    assert texts(new, "label") == ["walk"] * 9
    assert [new.domain.class_var.str_val(code) for code in model(new)] == ["run"] * 9


def test_a_saved_table_knows_too_and_all_but_the_size_can_be_overruled(study, tmp_path):
    study.save(str(tmp_path / "windows.tab"))
    like, tables = Table(str(tmp_path / "windows.tab")), {"eve/left_mop": recording(1)}
    new = window_signals(tables, like=like, step=1, columns={"battery": "signal"})
    assert (len(new), list(views_of(new))) == (3, ["left_acc", "left_battery"])
    assert new.domain.class_var.values == ("mop",)
    with pytest.raises(ValueError, match="has windows of 2 s"):
        window_signals(tables, like=like, size=1)
    with pytest.raises(ValueError, match="did not come from Signal Windows"):
        window_signals(tables, like=Table("iris"))


def test_a_pattern_that_does_not_fit_gives_way_to_a_proposal(study):
    facts = window_signals({"walk-left": recording(2)}, like=study).attributes
    assert (facts["Pattern"], facts["Pattern from"]) == ("{label}-{sensor}", "these files, not the model")


def two_devices(form, devices=("sp", "sw"), who="eve", prefix="acc_"):
    return {
        form.format(who=who, trial=f"0{trial}", device=device): motion(
            2, prefix=prefix, start=EPOCH + 100 * trial, label="walk"
        )
        for trial in (1, 2)
        for device in devices
    }


@pytest.fixture(scope="module")
def worn():
    tables = two_devices(AS_IN_TRAINING, who="ann") | two_devices(AS_IN_TRAINING, who="bob")
    return window_signals(tables, pattern="{subject}_{recording}_{sensor}")


@pytest.mark.parametrize(
    ("form", "devices", "origin"),
    [
        (AS_IN_TRAINING, ("sp", "sw"), "the model"),
        (AS_IN_TRAINING, ("SP", "SW"), "the model"),
        ("{device}_{who}_{trial}", ("sp", "sw"), "these files, not the model"),
        ("{who}_{device}_{trial}", ("sp", "sw"), "these files, not the model"),
    ],
)
def test_the_models_pattern_is_used_only_where_it_finds_the_models_sensors(worn, form, devices, origin):
    new = window_signals(two_devices(form, devices), like=worn)
    assert [view.lower() for view in views_of(new)] == ["sp_acc", "sw_acc"]
    assert (len(new), new.attributes["Pattern from"]) == (6, origin)
    assert "Pattern from" not in worn.attributes


@pytest.mark.parametrize("form", [AS_IN_TRAINING, "{device}_{who}_{trial}"])
def test_devices_under_other_names_are_named_beside_the_models(worn, form):
    with pytest.raises(
        ValueError, match=r"devices 'sp', 'sw', but these files name 'phone', 'watch'\. Rename"
    ):
        window_signals(two_devices(form, ("phone", "watch")), like=worn)


def test_sensors_are_named_where_the_devices_agree(worn):
    with pytest.raises(
        ValueError, match="sensors 'sp_acc', 'sw_acc', but these files name 'sp_gyro', 'sw_gy"
    ):
        window_signals(two_devices(AS_IN_TRAINING, prefix="gyro_"), like=worn)


def test_one_misnamed_device_gives_a_warning_but_a_missing_or_further_one_does_not(worn):
    with pytest.warns(UserWarning, match="device 'sw', but these files name 'watch', which it will not use"):
        window_signals(two_devices(AS_IN_TRAINING, ("sp", "watch")), like=worn)
    for devices in (["sw"], ["sp", "sw", "belt"]):
        new = window_signals(two_devices(AS_IN_TRAINING, devices), like=worn)
        assert (len(views_of(new)), new.attributes["Pattern from"]) == (len(devices), "the model")


def test_a_lone_subjects_name_is_not_kept():
    windows = window_signals({f"annabel_{a}": motion(hertz=f) for a, f in HERTZ.items()})
    assert "annabel" in windows.attributes["Pattern"]
    assert b"annabel" not in pickle.dumps(ForestLearner(2)(windows))


def test_another_size_is_refused_even_without_metas_or_after_preprocessing():
    tables = {activity: motion(hertz=hertz) for activity, hertz in HERTZ.items()}
    trained, other = (window_signals(tables, size=size, pattern="{label}") for size in (1, 1.5))
    model = ForestLearner(2)(Normalize()(trained))
    assert len(model(window_signals(motion(), step=1))) == 4
    with pytest.raises(ValueError, match=r"windows of 1 s, but these are 1\.5 s long"):
        model(other.transform(Domain(other.domain.attributes)))


def test_the_magnitude_of_two_axes_is_not_taken_for_that_of_three():
    two, three = window_signals(motion().drop(columns="acc_z")), window_signals(motion())
    for shared in set(two.domain.attributes) & set(three.domain.attributes):
        np.testing.assert_allclose(two.get_column(shared), three.get_column(shared))
