"""Rows and subjects that come twice, and figures that differ from the table's."""

from dataclasses import replace

import numpy as np
import pytest
from Orange.data import Table
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview import MultiViewStackingLearner, TimeSeries, assign_views, evaluate_views
from orangecontrib.multiview.core.evaluation.intervals import Estimate
from orangecontrib.multiview.core.evaluation.notes import on_pooling
from orangecontrib.multiview.core.evaluation.sentences import number
from orangecontrib.multiview.learners.evaluation.rounding import tidied

from ...apis import VIEWS, as_table, two_views
from .test_honesty import evaluated

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def visits(subjects, y):
    X = two_views(len(y))[0].assign(who=subjects, when=np.arange(len(y)))
    return X, np.array(["no", "yes"], object)[y]


def marked(X, y):
    return assign_views(as_table(X, y), VIEWS, group="who", time="when")


RETURNING = np.arange(60) % 10


@pytest.mark.parametrize("ending", ["tab", "csv", "xlsx"])
def test_training_rows_are_refused_after_a_trip_through_a_file(tmp_path, ending):
    data = assign_views(as_table(*two_views(60)))
    data[37:].save(path := str(tmp_path / f"rows.{ending}"))
    with pytest.raises(ValueError, match=r"repeats training rows \(3 of its 23\)"):
        evaluated(data[:40], test_data=Table(path))


def test_copies_of_test_rows_count_once_and_change_no_model():
    data = assign_views(as_table(*two_views(80, 2)))
    once, copied = (
        evaluated(data[:60], test_data=data[np.repeat(np.arange(60, 80), copies)], permutations=99)
        for copies in (1, 8)
    )
    assert copied.results.probabilities[:, ::8] == pytest.approx(once.results.probabilities)
    assert copied.comparison.scores["a"]["CA"] == pytest.approx(once.comparison.scores["a"]["CA"], abs=0.02)
    assert copied.p_value == once.p_value
    assert "copies of a row counted as one case" in copied.methods
    assert "copies" not in once.methods


def test_time_order_says_that_it_tests_known_subjects():
    y = RETURNING % 2
    y[0] = 1  # one subject whose class changes is enough
    evaluation = evaluated(marked(*visits(RETURNING, y)), k=2, by_time=True)
    assert "trained and tested on the same subjects (10 of them)" in evaluation.notes[0]
    assert "Subjects ('who') were not held out: 10 of them" in evaluation.methods


def test_time_order_stops_where_it_would_only_recognise_subjects(api):
    X, y = visits(RETURNING, RETURNING % 2)
    with pytest.raises(ValueError, match=r"never changes within a subject.*Choose 'Automatic' under"):
        api(X, y, group="who", time="when", blending=TimeSeries())
    with pytest.raises(ValueError, match=r"Choose 'Cross validation' under 'Test by'\. In a script"):
        evaluated(marked(X, y), by_time=True)
    with pytest.raises(ValueError, match="Choose 'Automatic' under"):
        evaluate_views(marked(X, y), MultiViewStackingLearner(blending=TimeSeries()))


def test_time_order_is_fine_where_no_subject_returns(api):
    subjects = np.arange(60) // 5
    X, y = visits(subjects, subjects % 2)
    stack = api(X, y, group="who", time="when", learners=GaussianNB(), blending=TimeSeries(), k=2)
    assert stack.members[0].held_out_by == "2 folds in time order"
    evaluation = evaluated(marked(X, y), k=2, by_time=True)
    assert not any("subjects" in note for note in evaluation.notes)
    assert "No subject ('who') was in both" in evaluation.methods


@pytest.fixture(scope="module")
def drifting():
    y = np.random.default_rng(0).random(300) < np.linspace(0.1, 0.9, 300)
    data = assign_views(as_table(two_views(300)[0], np.where(y, "yes", "no").astype(object)))
    return evaluated(data, DummyClassifier(), k=5, by_time=True)


def test_a_note_gives_the_pooled_auc_beside_the_tables(drifting):
    results = drifting.results
    pooled = max(roc_auc_score(results.actual, each[:, 1]) for each in results.probabilities)
    assert pooled > 0.6
    assert f"is {pooled:.3f} (in the table, 0.500)" in drifting.notes[-1]
    assert "'Mean TP Rate'" in drifting.notes[-1]


@pytest.mark.parametrize("name", ["AUC", "Balanced CA"])
@pytest.mark.parametrize(("excess", "n_notes"), [(0.029, 0), (0.031, 1), (-0.2, 0)])
def test_that_note_needs_an_excess(drifting, name, excess, n_notes):
    comparison, scoring = drifting.comparison, drifting.comparison.scoring
    scores = {
        model: {
            score: Estimate(value - excess * (score == name), 0, 1)
            for score, value in zip(scoring.names, scoring.target.scores(each, scoring.y), strict=True)
        }
        for model, each in comparison.predictions.items()
    }
    assert len(on_pooling(replace(comparison, scores=scores))) == n_notes


def test_methods_name_the_adjustments_that_ran(drifting):
    data, adjusted = assign_views(as_table(*two_views())), "Balanced accuracy and MCC were adjusted"
    many, few = evaluated(data, k=2, permutations=20), evaluated(data[:60], k=2)
    assert [adjusted in each.methods for each in (drifting, few, many)] == [True, True, False]
    assert "exceeded 0.5% of the other model's score" in many.methods
    assert "capped at 20 times" in many.methods


def test_rounding_error_is_zero_but_tiny_units_are_not(drifting):
    chance = drifting.comparison.chance | {"MCC": 3.72e-16, "F1": 1e-11}
    tidy = tidied(replace(drifting.comparison, chance=chance)).chance
    assert (number(tidy["MCC"]), number(tidy["F1"])) == ("0.000", "1e-11")
    assert (number(1e-20, 1e-4), number(1e-20, 1e-19)) == ("0", "1e-20")
    X = two_views(30)[0]
    tiny = evaluated(assign_views(as_table(X, 1e-15 * X["a_1"].to_numpy())), Ridge(), k=2)
    assert 1e-16 < tiny.chance["RMSE"] < 1e-14
