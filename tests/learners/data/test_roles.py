import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.multiview import assign_views, load_sample, propose_views, rows_lacking, suspect_columns
from orangecontrib.multiview.learners.data.roles import likely_group, likely_target, likely_time

from ...apis import VIEWS, as_table, two_views
from ..joining.files import read

X, Y = two_views()
N = np.arange(120)
DAYS = pd.date_range("2024-01-01", periods=120)


def study(**columns):
    return read(X.assign(**{"label": Y} | columns))


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [
        *(
            (name, N % 4, True)
            for name in ("donor", "Mouse", "individual", "PID", "subjectID", "patient no.")
        ),
        ("who", [f"K{i % 20}" for i in N], True),
        ("who", [f"K{i % 8}" for i in N], True),
        ("who", [f"K{i % 7}" for i in N], False),
        ("who", np.resize(list("abcdefghijkl"), 120), True),  # each has one class
        ("who", np.resize(list("abcdefghijk"), 120), False),
        ("nummer", N % 30, True),
        ("age", N % 31, False),
        ("donor", N, False),
        ("group", N % 4, False),
        ("day", DAYS[N % 20].strftime("%d/%m/%Y"), False),
    ],
)
def test_a_subject_is_recognised_by_its_name_or_its_values(name, values, found):
    assert likely_group(study(**{name: values}), "label", propose_views(study())) == (name if found else None)


def test_spellings_of_a_subject_are_one_and_a_total_is_none():
    who = [*np.resize(["S1", "s1", "S1", "S-2", "S2", "S2"], 119), "Total"]
    data = assign_views(study(who=who, label=N + 0.5), group="who")
    assert data.domain["who"].values == ("S1", "S2")
    assert np.flatnonzero(np.isnan(data.Y)).tolist() == [119]
    assert "1 row of 120 has no target" in suspect_columns(data)[-1]


@pytest.mark.parametrize(
    "form",
    [
        "%d/%m/%Y",
        "%m/%d/%Y",
        "%d.%m.%y",
        "%Y/%m/%d",
        "%d-%b-%y",
        "%B %d, %Y",
        "%a, %d %b %Y",
        "%m/%d/%y %I:%M %p",
    ],
)
def test_dates_in_the_usual_spellings_are_a_time(form):
    data = study(date=DAYS.strftime(form))
    assert likely_time(data) == "date"
    assert "not set as the time: 'date'" in suspect_columns(assign_views(data))[0]
    assert assign_views(data, time="date").get_column("date").tolist() == [day.timestamp() for day in DAYS]


def test_dates_with_two_readings_or_none_are_refused():
    data = study(date=DAYS[N % 12].strftime("%d/%m/%Y"))
    with pytest.raises(ValueError, match="'02/01/2024' may have the day or the month first"):
        assign_views(data, time="date")
    for day_first, days in ((True, 1), (False, 31)):
        assert (
            np.diff(assign_views(data, time="date", day_first=day_first).get_column("date"))[0]
            == days * 86400
        )
    with pytest.raises(ValueError, match="row 120 has '01/30/2024'"):
        assign_views(study(date=[*DAYS[1:].strftime("%d/%m/%Y"), "01/30/2024"]), time="date")


@pytest.mark.parametrize(
    ("name", "values", "found"),
    [("timestamp", N[::-1] ** 2, True), ("Time (s)", N / 50, True), ("time", N * 37 % 101, False)],
)
def test_a_clock_is_a_time_and_a_duration_is_not(name, values, found):
    assert likely_time(study(**{name: values})) == (name if found else None)


def test_a_view_written_as_n_a_is_missing_though_it_has_categories():
    frame = X.assign(a_kit=np.resize(["x", "y"], 120), label=Y).astype(object)
    frame.loc[:4, frame.columns.str.startswith("a_")] = "n/a"
    assert rows_lacking(assign_views(read(frame))) == {"a": 5, "b": 0}


def test_labels_that_differ_in_spaces_a_full_stop_or_unicode_form_are_one_class():
    names = ["sév ere", "sév ere", "sév  ere.", "se\N{COMBINING ACUTE ACCENT}v ere", "CD4+", "CD4-"]
    data = assign_views(study(label=np.resize(names, 120)))
    assert sorted(data.domain.class_var.values) == ["CD4+", "CD4-", "sév ere"]
    assert suspect_columns(data) == []


CODES, NOISE = N % 3, np.random.default_rng(1).normal(size=120)


@pytest.mark.parametrize(
    ("target", "column", "named"),
    [
        (Y, np.array(list("zxy"))[CODES], True),
        (Y, np.where(N < 3, 1, CODES), True),
        (Y, np.where(N < 40, 1, CODES), False),
        (Y, np.where(CODES == 0, "well", "ill"), True),
        (Y, CODES + NOISE / 10, True),
        (Y, CODES + NOISE / 2, False),
        (NOISE, np.exp(NOISE), True),
        (NOISE, np.where(NOISE > 0, "high", "low"), True),
        (NOISE, NOISE + X["b_1"] / 2, False),
        (np.sort(Y), N * 0, False),
    ],
)
def test_a_column_that_gives_the_target_away_is_named(target, column, named):
    notes = suspect_columns(assign_views(as_table(X.assign(a_4=column), target), VIEWS))
    assert ["away: 'a_4'." in note for note in notes] == [True] * named


@pytest.mark.parametrize("name", ["liver", "mice", "meat", "watch", "bikes", "digits-small"])
def test_honest_data_gives_nothing_away(name):
    assert not [note for note in suspect_columns(load_sample(name)) if "away" in note]


def test_word_counts_are_one_view_and_have_no_role():
    words = dict.fromkeys(("patient", "label", "a_b", "id", "timestamp"), N % 5)
    data = as_table(X.assign(**words))
    for word in words:
        data.domain[word].attributes["bow-feature"] = True
    assert (likely_target(data), likely_group(data), likely_time(data)) == (None, None, None)
    assert propose_views(data)["words"] == list(words)
    assert suspect_columns(assign_views(data)) == suspect_columns(assign_views(Table("iris"))) == []
