import pytest

from orangecontrib.multiview.core.survival.names import endpoint_pairs, is_follow_up_name, likely_event_value


@pytest.mark.parametrize(
    ("duration", "event"),
    [
        ("OS.time", "OS"),
        ("OS_MONTHS", "OS_STATUS"),
        ("clinical__PFI.time", "clinical__PFI"),
        ("duration", "event"),
        ("time", "status"),
        ("futime", "fustat"),
        ("days_to_last_followup", "vital_status"),
        ("Overall Survival (Months)", "Overall Survival Status"),
        ("survivalTime", "Death"),
        ("time", "DEATH_EVENT"),
        ("rfstime", "cens"),
    ],
)
def test_usual_names_make_a_pair(duration, event):
    assert endpoint_pairs(["age", duration, event], ["er_status", event]) == [(duration, event)]


def test_an_endpoint_keeps_its_own_event_and_overall_survival_comes_first():
    assert endpoint_pairs(["DFS.time", "OS.time"], ["DFS", "OS"]) == [("OS.time", "OS"), ("DFS.time", "DFS")]


@pytest.mark.parametrize(
    ("duration", "event"),
    [
        ("reaction time", "event"),
        ("time", "marital status"),
        ("age_years", "dead"),
        ("disease_duration", "relapse"),
    ],
)
def test_other_names_make_none(duration, event):
    assert not endpoint_pairs([duration], [event])


def test_only_a_telling_name_is_a_follow_up_by_itself():
    assert all(map(is_follow_up_name, ["OS.time", "days_to_death", "Follow-up", "survival_months", "futime"]))
    assert not any(map(is_follow_up_name, ["time", "duration", "OS", "OS_STATUS", "FU1", "cos_time"]))


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("OS", ["0", "1"], "1"),
        ("OS", ["0.0", "1.0"], "1.0"),
        ("OS", ["1"], "1"),
        ("OS_STATUS", ["0:LIVING", "1:DECEASED"], "1:DECEASED"),
        ("DFS_STATUS", ["0:DiseaseFree", "1:Recurred/Progressed"], "1:Recurred/Progressed"),
        ("status", ["Dead", "Living"], "Dead"),
        ("status", ["1: alive", "0: dead"], "0: dead"),
        ("status", ["censored", "rejection"], "rejection"),
        ("status", ["no relapse", "relapse"], "relapse"),
        ("censored", ["alive", "dead"], "dead"),
        ("censored", ["0", "1"], None),
        ("alive", ["no", "yes"], None),
        ("CNSR", ["0", "1"], None),
        ("overall_survival", ["0", "1"], None),
        ("event_free", ["0", "1"], None),
        ("overall_survival_event", ["0", "1"], "1"),
        ("status", ["1", "2"], None),
        ("status", ["0", "1", "2"], None),
        ("status", ["alive", "dead", "transplant"], None),
        ("status", ["A", "B"], None),
    ],
)
def test_the_event_is_guessed_only_where_the_words_leave_no_doubt(name, values, expected):
    assert likely_event_value(name, values) == expected
