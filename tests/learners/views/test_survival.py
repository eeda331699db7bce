import numpy as np
import pandas as pd
import pytest
from Orange.data import Table

from orangecontrib.multiview import (
    ForestLearner,
    MultiViewStackingLearner,
    assign_views,
    join_views,
    suspect_columns,
    views_of,
)
from orangecontrib.multiview.learners.data.survival import endpoints_of, outcome_columns

from ...core.survival.cohorts import cohort
from ..joining.files import read

CELLS, Y, _, _ = cohort(60, (2, 2))
DAYS = (Y["duration"] * 365).round()


def patients(values=(0, 1), **more):
    """With a duration `OS.time`, and an event `OS` that has these values for no and yes."""
    frame = pd.DataFrame(CELLS, columns=["clinical_a", "clinical_b", "gene_a", "gene_b"])
    return frame.assign(**{"OS": np.array(values)[Y["event"] * 1], "OS.time": DAYS}, **more)


def outcomes_of(table):
    return outcome_columns(table, endpoints_of(table.domain))


def is_right(table):
    """Also as Orange3-Survival-Analysis reads it, which takes the codes."""
    marks = [variable.attributes["_time_to_event_var"] for variable in table.domain.class_vars]
    expected = np.column_stack([DAYS, Y["event"]])
    return (
        marks == ["time", "event"] and (expected == table.Y).all() and (outcomes_of(table) == expected).all()
    )


@pytest.mark.parametrize("values", [(0, 1), (False, True), ("Living", "Dead"), ("0:LIVING", "1:DECEASED")])
def test_the_columns_are_found_by_name_and_the_marks_survive_a_file(values, tmp_path):
    data = read(patients(values))
    marked = assign_views(data)
    assert is_right(marked)
    assert list(views_of(marked)) == ["clinical", "gene"]
    assert not any(variable.attributes for variable in data.domain.variables)
    marked.save(path := str(tmp_path / "marked.tab"))
    assert (outcomes_of(Table(path)) == outcomes_of(marked)).all()
    assert is_right(assign_views(Table(path)))


def test_an_event_that_is_coded_both_ways_must_be_named():
    data = read(patients((2, 1)))
    with pytest.raises(ValueError, match="which value of 'OS' is the event: '1', '2'"):
        assign_views(data)
    assert is_right(assign_views(data, event="OS", event_value=1))
    with pytest.raises(ValueError, match="chosen as '3', but 'OS' holds"):
        assign_views(data, event_value=3)


def test_the_users_choice_outranks_the_words():
    assert is_right(assign_views(read(patients(("dead", "alive"))), event_value="alive"))


def test_several_values_can_be_the_event_and_an_unknown_one_stays_unknown():
    cause = np.where(Y["event"], np.resize(["cancer", "other"], 60), "none").astype(object)
    cause[0] = "n/a"
    data = read(patients(cause=cause))
    marked = assign_views(data, duration="OS.time", event="cause", event_value=["cancer", "other"])
    assert marked.domain["cause"].values == ("none", "cancer or other")
    assert np.array_equal(marked.Y[:, 1], np.r_[np.nan, Y["event"][1:]], equal_nan=True)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"duration": "gene_a", "event": "OS"}, "duration is negative"),
        ({"duration": "OS", "event": "OS.time"}, "must be a number|Is it the duration"),
        ({"duration": "clinical_a"}, "needs a duration and an event"),
        ({"event": "OS", "time": "OS.time"}, "must be different columns"),
        ({"event": "OS", "target": "gene_a"}, "not both"),
    ],
)
def test_wrong_roles_are_refused(roles, message):
    with pytest.raises(ValueError, match=message):
        assign_views(read(patients()), {"view": "*_b"}, **roles)


def test_a_model_aligns_new_outcomes_with_its_own():
    model = MultiViewStackingLearner()(assign_views(read(patients(("Living", "Dead")))))
    frame = patients(("living", "dead"))
    assert is_right(model.align(read(frame)))
    frame.loc[0, "OS"] = "lost"
    assert np.isnan(model.align(read(frame)).Y[:, 1]).tolist() == [True] + [False] * 59
    assert not model.align(read(frame.drop(columns="OS"))).domain.class_vars


def test_joined_tables_keep_the_marks():
    frame = patients(id=[f"P{i}" for i in range(60)])
    clinical = assign_views(read(frame.drop(columns=["gene_a", "gene_b"])), ["clinical*"], event="OS")
    joined = join_views({"clinical": clinical, "gene": read(frame[["id", "gene_a", "gene_b"]][::-1])})
    assert is_right(joined)
    assert views_of(joined)["clinical"] == ["clinical_a", "clinical_b"]


@pytest.mark.parametrize(
    ("views", "roles", "note"),
    [
        (
            "gene*",
            {"target": "OS", "time": "OS.time"},
            "'OS.time' is set as the time, but looks like a follow",
        ),
        (["gene*", "OS.time"], {"target": "OS"}, "looks like a follow-up time or an outcome: 'OS.time'"),
        ("gene*", {"target": "OS.time"}, "may be censored"),
        (["gene*", "PFI*"], {"event": "OS"}, "or an outcome: 'PFI', 'PFI.time'"),
        (["gene*", "copy"], {"event": "OS"}, "gives the target 'OS.time' away: 'copy'"),
    ],
)
def test_a_follow_up_time_in_another_role_is_pointed_out(views, roles, note):
    data = read(patients(**{"PFI": Y["event"][::-1] * 1, "PFI.time": DAYS[::-1], "copy": DAYS / 30}))
    assert note in " ".join(suspect_columns(assign_views(data, {"view": views}, **roles)))
    assert not suspect_columns(assign_views(data, {"view": "gene*"}, event="OS"))


@pytest.mark.filterwarnings("ignore:.*follow-up time")
@pytest.mark.parametrize(
    ("duration", "event", "role", "in_order", "is_refused"),
    [
        ("OS.time", "OS", "time", True, True),
        ("time", "DEATH_EVENT", "time", True, True),
        ("time", "status", "time", False, True),
        ("duration", "event", "time", False, True),
        ("time", "status", "time", True, False),  # a machine's log
        ("OS.time", "OS", "time of a visit", False, False),
        ("entry", "OS", "time", False, False),
        ("OS.time", "OS", "feature", False, True),
        ("duration", "status", "feature", False, False),  # of a loan
        ("time_to_failure", "failed", "feature", False, True),
        ("days_to_death", "vital_status", "feature", False, True),
        ("days_to_death", "relapse", "feature", False, False),
        ("disease_duration", "relapse", "feature", False, False),
        ("time_to_treatment", "treatment_response", "feature", False, False),
        ("OS.time", "OS", "unused", False, False),
    ],
)
def test_an_event_is_no_target_while_its_follow_up_is_used(duration, event, role, in_order, is_refused):
    frame = patients(who=np.arange(60) // 3).sort_values("OS.time" if in_order else "gene_a")
    data = assign_views(
        read(frame.rename(columns={"OS.time": duration, "OS": event})),
        {"view": ["gene*", *[duration] * (role == "feature")]},
        target=event,
        time=duration if role.startswith("time") else None,
        group="who" if role == "time of a visit" else None,
    )
    if role == "feature":
        assert any(duration in note and "follow-up time" in note for note in suspect_columns(data))
    shuffled = data[np.random.default_rng(0).permutation(60)]
    if is_refused:
        with pytest.raises(
            ValueError, match=f"choose '{duration}' as the Duration and '{event}' as the Event"
        ):
            MultiViewStackingLearner()(shuffled)
        with pytest.raises(ValueError, match="looks like the follow-up time"):
            ForestLearner()(shuffled)
    else:
        assert len(MultiViewStackingLearner().prepare(shuffled).data) == 60
