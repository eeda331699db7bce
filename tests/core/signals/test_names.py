from dataclasses import astuple
from itertools import product

import numpy as np
import pytest

from orangecontrib.multiview.core.signals.clocks import possible_units, restarts
from orangecontrib.multiview.core.signals.columns import named_role
from orangecontrib.multiview.core.signals.names import sensors_of
from orangecontrib.multiview.core.signals.patterns import Pattern
from orangecontrib.multiview.core.signals.proposal import Evidence, propose_pattern

PEOPLE, NUMBERS, MOVES, CHORES = ("ann", "bo", "cy"), ("01", "02"), ("walk", "sit"), ("mop", "wash_up")


@pytest.mark.parametrize(
    ("form", "values", "given", "last"),
    [
        ("s{0}/s{0}_{1}_{2}.csv", (NUMBERS, NUMBERS, ("aa", "bb")), "label", ("s02", "02", "bb", "")),
        ("s{0}/s{0}_{1}_aa.csv", (["07"], ["01"]), "label", ("s07", "01", "aa", "")),
        ("s07_01_aa.csv", (), "", ("s07", "01", "aa", "")),
        ("{}/{}.csv", (PEOPLE, MOVES), "", ("cy", "", "", "sit")),
        ("{}/{}.csv", (MOVES, PEOPLE), "", ("cy", "", "", "sit")),
        ("{}/{}_{}.csv", (PEOPLE, CHORES, NUMBERS), "", ("cy", "02", "", "wash_up")),
        ("{}_{}.csv", (PEOPLE, CHORES), "", ("cy", "", "", "wash_up")),
        ("{}/P{}_trial{}.csv", (CHORES, NUMBERS, NUMBERS), "", ("P02", "trial02", "", "wash_up")),
        ("{}/{}.csv", (CHORES, NUMBERS), "", ("", "02", "", "wash_up")),
        ("{}/{}.csv", (CHORES, PEOPLE), "", ("cy", "", "", "wash_up")),
        ("{}/{}.csv", (("cooking", "typing", "mop"), PEOPLE), "", ("cy", "", "", "mop")),
        ("p{}/{}.csv", (NUMBERS, ("morning", "evening")), "label", ("p02", "evening", "", "")),
        ("p{}/{}.csv", (NUMBERS, ("band", "ring")), "label", ("p02", "", "ring", "")),
        ("p9/band.csv", (), "label", ("p9", "", "band", "")),
        ("p{}_{}_{}.csv", (NUMBERS, MOVES, ("left", "right")), "", ("p02", "", "right", "sit")),
        ("{}{}.csv", (MOVES, NUMBERS), "", ("", "02", "", "sit")),
        ("sub-{}/ses-{}/{}.csv", (NUMBERS, NUMBERS, ("acc", "gyro")), "label", ("02", "02", "gyro", "")),
        ("data/A{}S{}T{}.csv", (NUMBERS, NUMBERS, ("3", "4")), "", ("02", "4", "", "02")),
        ("{}/run{}/{}.csv", (PEOPLE, NUMBERS, ("left_wrist", "hip")), "label", ("cy", "run02", "hip", "")),
        ("{}/user{}.csv", (("phone", "watch"), NUMBERS), "label", ("user02", "", "watch", "")),
        ("{}/2024-05-{}.csv", (PEOPLE, NUMBERS), "label", ("cy", "2024_05_02", "", "")),
        ("{}/{}.csv", (("train", "test"), ("p1", "p2")), "label", ("p2", "test", "", "")),
        ("{}/data.csv", (PEOPLE,), "label", ("cy", "", "", "")),
        ("{}/{}.csv", (PEOPLE, MOVES), "label", ("cy", "sit", "", "")),
        ("{}/{}.{}", (MOVES, NUMBERS, ("csv", "wav")), "", ("", "02", "", "sit")),
        ("a{}/p{}/s{}.csv", (NUMBERS, ("1", "2"), NUMBERS), "", ("p2", "s02", "", "a02")),
        ("S{}/user{}.csv", (("1", "2"), NUMBERS), "label", ("user02", "S2", "", "")),
        ("{} {}/{}.csv", (MOVES, NUMBERS, ("acc", "gyro")), "", ("", "02", "gyro", "sit")),
        ("u1/{}-eat_chips.csv", (("acc", "gyro"),), "", ("u1", "", "gyro", "eat_chips")),
        ("p{}_r{}_{}.csv", (NUMBERS, NUMBERS, ("acc_50", "gyro_25")), "label", ("p02", "r02", "gyro", "")),
        ("p{}_{}.csv", (NUMBERS, ("acc_50", "gyro_25")), "label", ("p02", "", "gyro_25", "")),
        ("u{}/{}{}", (NUMBERS, MOVES, (".wav", "_acc.csv")), "", ("u02", "", "acc", "sit")),
    ],
)
def test_the_proposal_reads_a_layout(form, values, given, last):
    paths = [form.format(*each) for each in product(*values)]
    pattern = Pattern(propose_pattern(paths, Evidence({given}, lambda _: None, lambda _: None)))
    assert all(map(pattern.match, paths))
    assert astuple(pattern.match(paths[-1])) == last


@pytest.mark.parametrize(("apart", "field"), [(4, "{sensor}"), (6, "{recording}")])
def test_files_are_sensors_of_one_recording_if_they_begin_together(apart, field):
    starts = {f"p{n}_{name}.csv": 100 * n + apart * (name == "b") for n in (1, 2) for name in "ab"}
    proposed = propose_pattern(list(starts), Evidence({"label"}, starts.get, lambda _: None))
    assert proposed == f"{{subject}}_{field}.csv"


@pytest.mark.parametrize(
    ("pattern", "path", "fields"),
    [
        ("{subject}/{recording}_{sensor}.csv", "s1/s1_02_sp.csv", ("s1", "s1_02", "sp", "")),
        ("{subject}_{label}.csv", "s1_stand_up.CSV", ("s1", "", "", "stand_up")),
        ("{subject}\\*_{sensor}.*", "a+b/x_y.wav", ("a+b", "x", "y", "")),
        ("**/{label}.csv", "a/b/c.csv", ("", "a/b", "", "c")),
        ("{subject}.csv", "a/b.csv", None),
    ],
)
def test_a_pattern_reads_a_path(pattern, path, fields):
    found = Pattern(pattern).match(path)
    assert (found and astuple(found)) == fields


@pytest.mark.parametrize(
    ("channels", "device", "sensors"),
    [
        ("x_acc y_acc x_gyro y_gyro", "sw", {"sw_acc": "xy", "sw_gyro": "xy"}),
        ("ay ax gx gy", "", {"acc": "xy", "gyro": "xy"}),
        ("AccX(m/s2) AccY(m/s2) pulse", "", {"acc": "xy", "pulse": ""}),
        ("acc_x acc_y", "Accelerometer", {"Accelerometer": "xy"}),
        ("x y z", "hip", {"hip": "xyz"}),
        ("emg1 emg2 roll yaw", "", {"emg": "12", "orientation": "yawroll"}),
        ("T_xacc T_yacc T_zacc alx aly alz max may", "", {"t_acc": "xyz", "al": "xyz", "max": "", "may": ""}),
        ("bpm", "hr", {"hr": ""}),
    ],
)
def test_columns_make_sensors(channels, device, sensors):
    assert {name: "".join(axes) for name, axes in sensors_of(channels.split(), device).items()} == sensors


def test_columns_are_known_by_their_names():
    roles = {
        "subject": ["Participant ID", "userid", "subject_no"],
        "recording": ["trial", "SessionName"],
        "sensor": ["sensor_type", "device"],
        "label": ["activity_id", "sleep_stage", "Activity Label"],
        None: [
            "sensor1",
            "channel_2",
            "user_acceleration_x",
            "pressure_sensor",
            "battery_state",
            "x-axis",
            "target_x",
        ],
    }
    for role, names in roles.items():
        assert [named_role(name) for name in names] == [role] * len(names)


@pytest.mark.parametrize(
    ("name", "first", "step", "units"),
    [
        ("t", 0, 0.02, ["s"]),
        ("t", 0, 20, ["ms"]),
        ("t", 0, 2e4, ["us"]),
        ("t", 1.5e12, 2e7, ["ns"]),  # since the device was switched on
        ("t", 1.7e9, 60, ["s"]),
        ("t", 1.7e12, 1000, ["ms"]),
        ("t", 0, 1, ["s", "ms"]),
        ("t", 0, 2.4, ["s", "ms"]),
        ("t", 0, 2.6, ["ms"]),
        ("Time (s)", 0, 20, ["s"]),
    ],
)
def test_the_unit_of_time(name, first, step, units):
    assert possible_units(name, first + step * np.arange(50)) == units


def test_a_clock_that_starts_again_is_told_from_rows_out_of_order():
    times = np.arange(300.0)
    assert restarts(np.concatenate([times, times[:200]])).tolist() == [300]
    late_packet = np.concatenate([times[:100], times[110:200], times[100:110], times[200:]])
    for disordered in (times[::-1], np.roll(times, 100), late_packet):
        assert not len(restarts(disordered))
