"""The same study, kept in different ways."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from scipy.io import wavfile

from orangecontrib.multiview import views_of, window_signals
from orangecontrib.multiview.learners.views.marks import marks_of

from ...signal_files import EPOCH, SUBJECTS, motion, phone_and_watch, texts, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
HERTZ = {"run": 5, "walk": 2}
RUNS = [(subject, activity) for subject in SUBJECTS for activity in HERTZ]


def sensor(subject, activity, name, prefix=""):
    seed = RUNS.index((subject, activity)) + 10 * (name == "gyro")
    return motion(hertz=HERTZ[activity], seed=seed, prefix=prefix)


def both(subject, activity):
    return sensor(subject, activity, "acc", "acc_").merge(sensor(subject, activity, "gyro", "gyro_"))


def long_table():
    frames = [
        sensor(*run, name).assign(participant=run[0], trial=run[1], sensor=name, activity=run[1])
        for run in RUNS
        for name in ("acc", "gyro")
    ]
    return pd.concat(frames).sort_values("time", kind="stable")


LAYOUTS = {
    "by subject": lambda: {f"{s}/{a}.csv": both(s, a) for s, a in RUNS},
    "by activity": lambda: {f"{a}/{s}.csv": both(s, a) for s, a in RUNS},
    "a file per sensor": lambda: {
        f"{s}_{a}_{name}.csv": sensor(s, a, name) for s, a in RUNS for name in ("acc", "gyro")
    },
    "labels per sample": lambda: {f"{s}/r{HERTZ[a]}.csv": both(s, a).assign(label=a) for s, a in RUNS},
    "long": lambda: {"all.csv": long_table()},
    "long per sensor": lambda: {
        f"{n}.csv": t.drop(columns="sensor") for n, t in long_table().groupby("sensor")
    },
    "a clock for each activity": lambda: {
        "study.csv": pd.concat(both(s, a).assign(user=s, activity=a) for s, a in RUNS)
    },
    "labels per file": lambda: (
        {f"{s}/r{HERTZ[a]}.csv": both(s, a) for s, a in RUNS}
        | {
            "labels.csv": pd.DataFrame(
                [(f"{s}/r{HERTZ[a]}.csv", a) for s, a in RUNS], columns=["file", "label"]
            )
        }
    ),
}


def in_order(table):
    keys = [table.get_column("Start"), table.Y, table.get_column("Subject")]
    return table[np.lexsort(keys)]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_table(layout, tmp_path):
    table = in_order(window_signals(write(tmp_path, LAYOUTS[layout]())))
    assert list(views_of(table)) == ["acc", "gyro"]
    assert marks_of(table.domain).group == "Subject"
    labels = texts(table, table.domain.class_var.name)
    assert list(zip(texts(table, "Subject"), labels, strict=True)) == [run for run in RUNS for _ in range(7)]
    windows = [both(*run).gyro_y[start : start + 50] for run in RUNS for start in range(0, 151, 25)]
    assert table.get_column("gyro y standard deviation") == pytest.approx(np.std(windows, axis=1))


def dates(seconds):
    return pd.to_datetime(np.round(seconds * 1000) + 1_706_745_598_000, unit="ms")  # 2 s before February


CLOCKS = {
    "ms": lambda t: {"timestamp": t * 1e3},
    "ns since 1970": lambda t: {"ts": (t * 1e9).round().astype("int64") + EPOCH * 10**9},
    "s since 1970": lambda t: {"when": t + EPOCH},
    "unnamed": lambda t: {"temps": t},
    "dates": lambda t: {"recorded": dates(t)},
    "day first": lambda t: {"date": dates(t).dt.strftime("%d/%m/%Y %H:%M:%S.%f")},
    "whole seconds": lambda t: {"datetime": dates(t).dt.floor("s")},
    "date and time": lambda t: {"date": dates(t).dt.date, "time": dates(t).dt.time},
    "digits with a date": lambda t: {"stamp": dates(t).dt.strftime("%Y%m%d%H%M%S")},
    "digits past midnight": lambda t: {"time": dates(t).dt.strftime("%H%M%S.%f")},
    "whole digits": lambda t: {"time": dates(t - 3600).dt.strftime("%H%M%S")},
    "digits with milliseconds": lambda t: {"time": dates(t + 60).dt.strftime("%H%M%S%f").str[:-3]},
    "several": lambda t: {"index": range(len(t)), "seconds_elapsed": t, "time": (t + EPOCH) * 1e3},
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_every_clock_gives_the_same_features(clock, tmp_path):
    frame = motion()
    other = pd.DataFrame(CLOCKS[clock](frame.time)).join(frame.drop(columns="time"))
    table, clean = window_signals(write(tmp_path, {"a.csv": other})), window_signals(frame)
    assert table.domain.attributes == clean.domain.attributes
    np.testing.assert_allclose(table.X, clean.X, rtol=1e-3, atol=1e-3)


def in_digits(frame):
    """The time is 14:30:00 at zero."""
    return frame.assign(time=(143_000 + frame.time + 40 * (frame.time // 60)).round(3))


def test_a_sensor_and_labels_follow_the_digits_of_another_sensor():
    recording = {"r1_phone": motion(8, start=56), "r1_watch": motion(3, start=61)}
    intervals = pd.DataFrame({"start": [143_056, 143_059], "duration": [3, 5], "label": ["sit", "walk"]})
    written = {name: in_digits(frame) for name, frame in recording.items()}
    table = window_signals(written, step=1, labels=intervals)
    np.testing.assert_allclose(table.X, window_signals(recording, step=1).X, atol=1e-6)
    assert table.get_column("Start") == pytest.approx(14.5 * 3600 + np.arange(56, 64))
    assert texts(table, "label") == ["sit"] * 3 + ["walk"] * 5
    assert table.attributes["Times"] == "'time' in hhmmss"


def test_digits_are_seconds_unless_they_leap_from_59_to_100():
    paused = pd.concat([motion(start=50), motion(start=100)])
    assert window_signals(paused, step=1).get_column("Start")[3:5] == pytest.approx([53, 100])
    leaping = pd.concat([motion(start=56), motion(start=100)])
    assert window_signals(leaping, step=1).get_column("Start")[3:5] == pytest.approx([59, 60])
    assert window_signals(leaping, step=1, unit="s").get_column("Start")[3:5] == pytest.approx([59, 100])
    for step in (50, 100):  # milliseconds that happen to be possible times of day
        frame = motion(rate=1000 / step).assign(time=np.arange(0, 4000, step))
        assert window_signals(frame).attributes["Times"] == "'time' in ms"
    with pytest.raises(ValueError, match="The time 60 is not a time of day"):
        window_signals(motion(start=58), unit="hhmmss")


def test_a_stated_rate_stands_for_a_time_column():
    frame = motion()
    np.testing.assert_allclose(window_signals(frame.drop(columns="time"), rate=50).X, window_signals(frame).X)
    with pytest.raises(ValueError, match="no time column"):
        window_signals(frame.drop(columns="time"))


def test_each_sensor_follows_its_own_time_column():
    slow = motion(rate=20, hertz=3, prefix="gyro_").rename(columns={"time": "gyro_time"})
    table = window_signals(motion().rename(columns={"time": "acc_time"}).join(slow))
    assert table.get_column("acc x dominant frequency") == pytest.approx([2] * 7)
    assert table.get_column("gyro x dominant frequency") == pytest.approx([3] * 7)


def test_an_unclear_unit_is_taken_from_the_other_sensor_or_asked_for():
    pulse = pd.DataFrame({"time": range(4), "bpm": [60, 70, 65, 80]})
    table = window_signals({"r1_acc": motion(), "r1_hr": pulse}, step=1)
    assert table.get_column("hr mean").tolist() == [60, 70, 65, 80]
    with pytest.raises(ValueError, match="could be in s or in ms"):
        window_signals(pulse, size=2)
    assert window_signals(pulse, size=2, unit="s").get_column("bpm mean").tolist() == [65, 67.5, 72.5]


def test_sound_and_motion_are_two_views(tmp_path):
    write(
        tmp_path,
        {f"{s}/{a}_acc.csv": sensor(s, a, "acc").assign(time=lambda f: f.time + EPOCH) for s, a in RUNS},
    )
    for subject, activity in RUNS:
        rate = 16000 if subject == "s1" else 22050
        tone = 9000 * np.sin(2 * np.pi * 200 * HERTZ[activity] * np.arange(4 * rate) / rate)
        wavfile.write(tmp_path / subject / f"{activity}.wav", rate, np.c_[tone, tone].astype("int16"))
    table = window_signals(tmp_path)
    assert list(views_of(table)) == ["acc", "audio"]
    assert "audio MFCC 12 mean" in table.domain
    assert len(table) == 42
    assert not np.isnan(table.X).any()
    pitches = [200 * HERTZ[activity] for activity in texts(table, "label")]
    assert table.get_column("audio spectral centroid mean") == pytest.approx(pitches, rel=0.02)


@pytest.mark.parametrize("key", ["subject", "id", "initials"])
def test_other_files_in_the_folder_are_named_and_left_out(key, tmp_path):
    clean = window_signals(phone_and_watch(tmp_path))
    people = pd.DataFrame({key: SUBJECTS, "age": [30, 40, 50], "sex": list("fmf")})
    write(tmp_path, {"README.md": "# Study", "cohort.csv": people, "s1/._s1_01_phone.csv": "\0"})
    with pytest.warns(UserWarning, match=r"Left out: 'cohort\.csv'\. It has one row for each subject"):
        table = window_signals(tmp_path)
    np.testing.assert_array_equal(table.X, clean.X)
    with pytest.warns(UserWarning, match="Left out") as caught:
        table = window_signals(tmp_path, pattern="{subject}/*_phone.csv")
    assert "'s1/s1_01_watch.csv'" in str(caught[-1].message)
    assert list(views_of(table)) == ["acc"]


def test_guesses_can_be_overruled():
    frame = pd.concat(motion(seed=n, who=n, act=n % 2, trial=7) for n in range(3))
    table = window_signals(frame, columns={"who": "subject", "acc_z": "ignored"}, labels="act")
    assert texts(table, "Subject")[::7] == ["0", "1", "2"]
    assert texts(table, "act")[::7] == ["0", "1", "0"]
    assert "acc z mean" not in table.domain


def test_an_orange_table_is_read_like_its_file(tmp_path):
    frame = motion(activity="walk").assign(time=lambda f: dates(f.time).dt.strftime("%Y-%m-%d %H:%M:%S.%f"))
    file = write(tmp_path, {"a.csv": frame}) / "a.csv"
    table = window_signals(Table(str(file)))
    np.testing.assert_allclose(table.X, window_signals(file).X, atol=1e-6)
    assert texts(table, "activity") == ["walk"] * 7


CLEAN = motion().round(3).to_csv(index=False, lineterminator="\n")
LINES = CLEAN.splitlines(keepends=True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace(",", ";").replace(".", ","), "separated by semicolons"),
        (CLEAN.replace(",", "\t"), "separated by tabs"),
        (CLEAN.replace(".", ","), "more cells than its first line"),
        ("".join([*LINES, '4,"0,5",1,1\n']), "'acc_x' should hold numbers, but row 201 has '0,5'"),
        ("".join([*LINES, "Total,1,1,1\n"]), "'time' should hold numbers, but row 201 has 'Total'"),
        ("".join([*LINES, "4,1,1,1,1\n"]), "line 202"),
        ("".join([*LINES, "4,inf,1,1\n"]), "infinity in row 201"),
        ("".join([*LINES, ",1,1,1\n"]), "Row 201 has a value in 'acc_x', but no time"),
        ("".join(LINES + LINES[1:]), "starts again in row 201"),
        ("".join(LINES[1:]), "first line holds numbers"),
        ("My study\n" + CLEAN, "no title above it"),
        (LINES[0], "no rows"),
        ("", "empty"),
    ],
    ids=lambda value: value[:20] if "\n" not in value else "",
)
def test_a_bad_file_is_named_with_its_cause(text, cause, tmp_path):
    write(tmp_path, {"r1.csv": CLEAN, "r2.csv": text})
    with pytest.raises(ValueError, match=f"'r2.csv': .*{cause}"):
        window_signals(tmp_path)


@pytest.mark.parametrize(("kept", "cause"), [(20_000, "cut short"), (10, "not an uncompressed WAV file")])
def test_a_damaged_sound_file_is_named(kept, cause, tmp_path):
    wavfile.write(file := tmp_path / "a.wav", 8000, np.zeros(32_000, "int16"))
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(ValueError, match=f"'a.wav': It is {cause}"):
        window_signals(tmp_path)


def test_files_that_cannot_be_one_recording_are_refused():
    with pytest.raises(ValueError, match="'r1_acc' shares no moment with 'r1_gyro'"):
        window_signals({"r1_acc": motion(), "r1_gyro": motion(start=EPOCH)})
    with pytest.raises(ValueError, match="different labels"):
        window_signals({"r1_acc": motion(label="a"), "r1_gyro": motion(label="b")})
    with pytest.raises(ValueError, match="Tell them apart"):
        window_signals({"r1_a": motion(), "r1_b": motion()}, pattern="{recording}_*")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 0}, "size must be a number above zero"),
        ({"size": 5}, "No recording has 5 s"),
        ({"size": 0.02}, "too few for windows"),
        ({"step": 1e-9}, "the limit is 150,000,000"),
        ({"purity": 80}, "share from 0 to 1"),
        ({"pattern": "{person}"}, "the fields are"),
        ({"pattern": "a/{subject}"}, "does not fit the pattern"),
        ({"labels": "lables.csv"}, "neither a file nor one of the columns"),
        ({"columns": {"time": "clock"}}, "role of 'time' must be one of"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        window_signals(motion(), **options)
