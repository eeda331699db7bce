"""Habits of public data sets and recording apps that could mislead the guesses."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import views_of, window_signals

from ...signal_files import EPOCH, SUBJECTS, motion, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
HALVES = np.repeat(["sit", "walk"], 100)


@pytest.mark.parametrize("name", ["group_id", "TestNum", "hour", "uptime", "label_encoded", "label:WALKING"])
def test_identifiers_times_and_other_labels_are_no_features(name):
    table = window_signals(motion(activity=HALVES, **{name: np.repeat([50, 90], 100)}))
    assert list(views_of(table)) == ["acc"]
    assert table.domain.class_var.name == "activity"


def test_a_signal_that_repeats_the_label_needs_a_role():
    frame = motion(activity=HALVES, move=np.repeat([3, 7], 100))
    with pytest.raises(ValueError, match="'move' has one number for each value of 'activity'"):
        window_signals(frame)
    assert "move" in views_of(window_signals(frame, columns={"move": "signal"}))
    assert "move" in views_of(window_signals(frame.assign(move=np.repeat([3, 7], [101, 99]))))


def test_a_signal_that_marks_one_of_the_classes_needs_a_role():
    with pytest.raises(ValueError, match="'tv' has one number for each value of 'activity'"):
        window_signals(motion(activity=np.repeat(list("abcd"), 50), tv=np.repeat([0, 1, 0, 0], 50)))


@pytest.mark.parametrize("name", ["gt", "y", "Behavior_1"])
def test_the_label_column_is_found(name):
    labels = np.repeat([0, 1], 100) if name == "y" else HALVES
    table = window_signals(motion(model="nexus", **{name: labels}))
    assert (table.domain.class_var.name, list(views_of(table))) == (name, ["acc"])


def test_an_axis_of_whole_numbers_is_no_label():
    assert window_signals(motion(prefix="").assign(y=1)).domain.class_var is None


def test_other_programs_marks_for_no_label_are_no_classes(tmp_path):
    frame = motion(label=np.repeat(["walk", "walk", "NaN", "nan"], 50))
    assert window_signals(write(tmp_path, {"a.csv": frame})).domain.class_var.values == ("walk",)


@pytest.mark.parametrize("column", ["name", "DogID"])
def test_the_subject_column_is_found(column):
    frame = pd.concat(motion(start=9 * n, label="a", **{column: s}) for n, s in enumerate(SUBJECTS))
    assert window_signals(frame).domain["Subject"].values == SUBJECTS


def test_a_column_of_sensors_is_known_by_its_values():
    frame = pd.concat(motion(prefix="", name=name, label="a") for name in ("acc", "gyro"))
    assert list(views_of(window_signals(frame.sort_values("time")))) == ["acc", "gyro"]


def test_capitals_part_neither_subjects_nor_sensors():
    table = window_signals({name: motion() for name in ("P1_walk_ACC", "p1_sit_acc", "P2_sit_acc")})
    assert (table.domain["Subject"].values, list(views_of(table))) == (("P1", "P2"), ["ACC"])


def test_a_folder_named_after_the_label_column_is_no_subject():
    tables = {f"{a}/{a}_{s}_{n}": motion(label=a) for a in ("WAL", "STD") for s in "123" for n in "12"}
    assert window_signals(tables).domain["Subject"].values == ("1", "2", "3")


def test_serial_numbers_make_no_views():
    tables = {subject: motion(device_id=70 + n) for n, subject in enumerate(SUBJECTS)}
    assert list(views_of(window_signals(tables))) == ["acc"]
    two = pd.concat(motion(device_id=n) for n in (1, 2))
    assert list(views_of(window_signals(two))) == ["1_acc", "2_acc"]
    with pytest.raises(ValueError, match="No two subjects have the same sensor"):
        window_signals(tables, columns={"device_id": "sensor"})


def test_devices_follow_the_clock_that_they_share():
    frames = [motion(device=name) for name in ("phone", "watch")]
    frame = pd.concat(
        each.assign(time=each.time + start, arrival_time=each.time + EPOCH)
        for each, start in zip(frames, (EPOCH, 500), strict=True)
    )
    table = window_signals(frame)
    assert (len(table), np.isnan(table.X).any()) == (7, False)


def test_sensors_on_different_clocks_are_named():
    starts = {"phone_acc": 0, "phone_gyro": 0, "watch_acc": 900, "watch_gyro": 900}
    with pytest.raises(ValueError, match=r"shares no moment with 'r1_watch_acc'.* 896 s earlier"):
        window_signals({f"r1_{name}": motion(start=start) for name, start in starts.items()})
    with pytest.warns(UserWarning, match="No window has one of 'phone_acc', 'phone_gyro' together with"):
        window_signals(pd.concat(motion(start=t, prefix="", sensor=name) for name, t in starts.items()))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("data_subjects_info.csv", "code,weight\n1,60\n2,75\n"),
        ("s1/Metadata.csv", "version,recording time\n2,2023-05-01_10-00-00\n"),
        ("s1/meta/time.csv", "event,experiment time\nSTART,0\nPAUSE,4\n"),
        ("s1/Annotation.csv", ""),
        ("s1/walk (1).csv", motion()),
        ("s1/walk - Copy.csv", motion()),
    ],
    ids=lambda value: value if isinstance(value, str) and value.endswith(".csv") else "",
)
def test_what_lies_beside_the_recordings_is_left_out(name, text, tmp_path):
    clean = window_signals(write(tmp_path, {f"{s}/walk.csv": motion() for s in SUBJECTS}))
    with pytest.warns(UserWarning, match="Left out") as caught:
        table = window_signals(write(tmp_path, {name: text}))
    assert name in str(caught[0].message)
    np.testing.assert_array_equal(table.X, clean.X)


def test_a_recording_that_is_only_named_like_a_copy_is_used(tmp_path):
    assert len(window_signals(write(tmp_path, {"a.csv": motion(), "a (1).csv": motion(seed=1)}))) == 14


def test_a_recording_without_windows_adds_no_view():
    with pytest.warns(UserWarning, match="Too short"):
        table = window_signals({"r1": motion(), "r2": motion(0.5, prefix="gyro_")})
    assert list(views_of(table)) == ["acc"]


def test_an_empatica_file_is_refused_with_the_cure(tmp_path):
    text = "1495437325.000000, 1495437325.000000, 1495437325.000000\n32.0, 32.0, 32.0\n" + "1,2,63\n" * 99
    with pytest.raises(ValueError, match=r"'ACC\.csv': .*Empatica.*Replace these two lines"):
        window_signals(write(tmp_path, {"ACC.csv": text}))


def test_a_first_line_of_equal_numbers_is_no_header(tmp_path):
    with pytest.raises(ValueError, match="first line holds numbers"):
        window_signals(write(tmp_path, {"a.csv": "0.5,0.5,0.5\n" + "1,2,3\n" * 99}), rate=32)


def test_a_file_with_only_a_header_is_named_while_the_pattern_is_proposed(tmp_path):
    write(tmp_path, {"WAL.csv": motion(label="WAL"), "ZZZ.csv": motion(label="ZZZ")[:0]})
    with pytest.raises(ValueError, match=r"'ZZZ\.csv': It has a header, but no rows"):
        window_signals(tmp_path)
