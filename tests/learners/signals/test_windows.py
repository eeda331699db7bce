"""Where windows lie, and which sensors and labels they have."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import (
    MultiViewStackingLearner,
    ViewWarning,
    rows_lacking,
    views_of,
    window_signals,
)

from ...signal_files import EPOCH, motion, phone_and_watch, texts, write

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def without(frame, begin, end):
    return frame[(frame.time < begin) | (frame.time >= end)]


def test_windows_do_not_span_a_pause():
    table = window_signals(without(motion(8), 2.5, 5.2), step=1)
    assert table.get_column("Start") == pytest.approx([0, 1, 5.2, 6.2])


@pytest.mark.parametrize(("lost", "silent"), [(0.2, []), (0.3, [2])])
def test_a_sensor_is_missing_where_it_is_silent(lost, silent):
    watch = without(motion(6, prefix=""), 2.4, 2.4 + lost)
    table = window_signals({"r1_phone": motion(6, prefix=""), "r1_watch": watch}, step=1)
    assert np.flatnonzero(np.isnan(table.get_column("watch x mean"))).tolist() == silent
    assert rows_lacking(table) == {"phone": 0, "watch": len(silent)}


def test_empty_cells_are_silence_too():
    frame = motion(6).merge(without(motion(6, prefix="gyro_"), 2, 4), how="left")
    assert rows_lacking(window_signals(frame, step=1)) == {"acc": 0, "gyro": 2}


def test_sensors_with_other_rates_units_and_starts_are_aligned():
    uneven = np.sort(np.random.default_rng(0).uniform(2, 6, 400))
    watch = pd.DataFrame({"time": ((EPOCH + uneven) * 1e9).astype("int64"), "x": uneven})
    table = window_signals({"r1_phone": motion(6, start=EPOCH), "r1_watch": watch}, step=1)
    np.testing.assert_allclose(
        table.get_column("watch x mean"), [np.nan, np.nan, 2.5, 3.5, 4.5, 5.5], atol=0.04
    )


def test_no_value_comes_from_outside_the_window():
    time = np.sort(np.append(0, np.random.default_rng(0).uniform(0, 4.2, 400)))
    table = window_signals(pd.DataFrame({"time": time, "level": np.floor(time)}), step=1)
    assert (
        table.get_column("level minimum").tolist()
        == table.get_column("level maximum").tolist()
        == [0, 1, 2, 3]
    )


@pytest.mark.parametrize(("purity", "second"), [(0, "NA"), (0.7, "NA"), (0.72, "?")])
def test_a_window_takes_its_commonest_label(purity, second, tmp_path):
    frame = motion(label=["sit"] * 65 + ["NA"] * 85 + [""] * 40 + ["sit"] * 10)
    table = window_signals(write(tmp_path, {"a.csv": frame}), step=1, purity=purity)
    assert texts(table, "label") == ["sit", second, "NA", "?"]


def test_a_label_that_wins_no_window_is_named_and_is_no_class():
    with pytest.warns(UserWarning, match="No window has the label 'sit'"):
        table = window_signals(motion(label=["sit"] * 5 + ["walk"] * 195))
    assert table.domain.class_var.values == ("walk",)
    with pytest.raises(ValueError, match="No window has a label"):
        window_signals(motion(label=["sit", "walk"] * 100), purity=0.9)


def test_a_view_may_hold_a_whole_device():
    both = motion().join(motion(prefix="gyro_").drop(columns="time"))
    tables = {"r1_phone": both, "r1_watch": both}
    by_sensor, by_device = (views_of(window_signals(tables, views=each)) for each in ("sensor", "device"))
    assert by_device == {d: by_sensor[f"{d}_acc"] + by_sensor[f"{d}_gyro"] for d in ("phone", "watch")}
    assert list(views_of(window_signals(both, views="device"))) == ["acc", "gyro"]


def test_numbers_are_averaged_and_codes_are_classes():
    speeds = window_signals(motion(target=np.arange(200) / 10), step=1)
    assert speeds.domain.class_var.is_continuous
    np.testing.assert_allclose(speeds.Y, [2.45, 7.45, 12.45, 17.45])
    codes = motion(label=np.repeat([2, 10], [90, 110]))
    assert texts(window_signals(codes, step=1), "label") == ["2", "2", "10", "10"]
    np.testing.assert_allclose(window_signals(codes, step=1, target="numbers").Y, [2, 3.6, 10, 10])


@pytest.mark.parametrize(("count", "discrete"), [(30, True), (31, False)])
def test_many_whole_numbers_are_no_classes(count, discrete):
    assert (
        window_signals(motion(count, label=np.arange(count).repeat(50))).domain.class_var.is_discrete
        == discrete
    )


@pytest.mark.parametrize(
    "written",
    [lambda t: t, lambda t: (t + EPOCH) * 1000, lambda t: pd.to_datetime(t + EPOCH, unit="s")],
    ids=["from the start", "ms since 1970", "dates"],
)
def test_labels_come_from_intervals(written, tmp_path):
    frame = motion().assign(time=lambda f: (f.time + EPOCH) * 1000)
    rows = [(1, 1, 0, 1.6, "sit"), (1, 1, 3, 4, "run"), (2, 1, 0, 4, "lie")]
    intervals = pd.DataFrame(rows, columns=["subject", "recording", "start", "end", "activity"])
    intervals = intervals.assign(start=written(intervals.start), end=written(intervals.end))
    write(tmp_path, {"P01/01.csv": frame, "P02/01.csv": frame})
    expected = ["sit", "sit", "?", "run", *["lie"] * 4]
    assert texts(window_signals(tmp_path, step=1, labels=intervals), "activity") == expected
    assert texts(window_signals(write(tmp_path, {"notes.csv": intervals}), step=1), "activity") == expected


def test_intervals_may_overlap_and_come_in_any_order():
    intervals = pd.DataFrame({"start": [2.8, 0, 0.9], "end": [4, 1.2, 3.1], "label": ["c", "a", "b"]})
    assert texts(window_signals(motion(), step=1, labels=intervals), "label") == list("abbc")


def test_each_recording_may_have_its_own_table_of_intervals(tmp_path):
    files = {f"s{n}/acc.csv": motion() for n in (1, 2)}
    files |= {f"s{n}/labels.csv": f"onset,duration,label\n0,{n},a\n{n},9,b\n" for n in (1, 2)}
    assert "".join(texts(window_signals(write(tmp_path, files), step=1), "label")) == "abbbaabb"


def test_intervals_that_fit_badly_are_named():
    recordings = {"r1": motion(), "r2": motion()}
    intervals = pd.DataFrame({"start": [0, 0], "end": [4, 4], "label": ["a", "b"]})
    with pytest.raises(ValueError, match="does not say which recording"):
        window_signals(recordings, labels=intervals)
    with pytest.raises(ValueError, match="No row of 'labels' has the names"):
        window_signals(recordings, labels=intervals.assign(recording=["r8", "r9"]))
    with pytest.warns(UserWarning, match="no labels for 'r2'|no recording fits 1 row") as caught:
        window_signals(recordings, labels=intervals.assign(recording=["r1", "r9"]))
    assert len(caught) == 2


def test_a_model_predicts_a_new_recording_without_a_watch_or_labels(tmp_path):
    model = MultiViewStackingLearner()(window_signals(phone_and_watch(tmp_path / "study")))
    new = window_signals(write(tmp_path / "new", {"s9/s9_01_phone.csv": motion(rate=60, hertz=5, seed=9)}))
    with pytest.warns(ViewWarning, match="lacks every column of 'watch_acc'"):
        predicted = model(new)
    assert [model.domain.class_var.values[int(code)] for code in predicted] == ["run"] * 7


def test_memory_follows_the_largest_recording(tmp_path):
    text, peaks = motion(200).round(2).to_csv(index=False), []
    for count in (2, 12):
        folder = write(tmp_path / str(count), {f"r{n}.csv": text for n in range(count)})
        tracemalloc.start()
        window_signals(folder, size=10, step=50)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
