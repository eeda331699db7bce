"""No figure may flatter. tests/benchmarks/honesty.py runs the simulations at length."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views

from ...apis import VIEWS, as_table, two_views
from ...benchmarks.honesty import Centroids, claims, coverage, over_guessing, simulate
from ...designs import STUDIES, Study

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def evaluated(data, learner=None, **options):
    return evaluate_views(data, MultiViewStackingLearner(learner or GaussianNB(), k=2, n_jobs=1), **options)


def test_on_noise_figures_are_at_chance_and_intervals_cover():
    studies = [
        study._replace(width=min(study.width, 200))
        for study in STUDIES.values()
        if not (study.numeric or study.survival)
    ]
    runs = [
        run
        for number, study in enumerate(studies)
        for run in simulate(study, Centroids(), range(3 * number, 3 * number + 3), k=3)
    ]
    excess = over_guessing(runs)
    assert all(mean < 0.03 + 2 * error for mean, error in excess.values())
    assert abs(excess["score", "Stack", "AUC"][0]) < 0.06
    shares = list(coverage(runs).values())
    assert np.mean(shares) > 0.95
    assert min(shares) > 0.9
    assert max(claims(runs)) < 0.1


def test_real_effects_are_found():
    assert claims(simulate(Study(150), GaussianNB(), range(2), 1, 2, with_truth=False, k=3)) == (1, 1)


@pytest.mark.parametrize(
    "name", ["drift, 300 rows", "10 subjects, a class each", "10 subjects, mixed classes"]
)
def test_a_learner_that_ignores_the_features_is_at_chance(name):
    evaluation = evaluated(STUDIES[name].draw(0), DummyClassifier(), k=10, permutations=99)
    assert evaluation.scores.get_column("AUC")[0] == pytest.approx(0.5)
    assert evaluation.scores.get_column("Average precision")[0] <= evaluation.chance["Average precision"]


def test_following_a_trend_in_the_classes_is_no_skill():
    evaluation = evaluated(Study(1000, drift=True).draw(0), Centroids(), k=10)
    stack = dict(zip(evaluation.score_names, evaluation.scores.X[-1], strict=True))
    assert stack["CA"] > 0.6
    assert stack["CA"] < evaluation.chance["CA"] + 0.03
    assert (stack["Balanced CA"], stack["MCC"]) == pytest.approx((0.5, 0), abs=0.03)
    perfect = evaluated(Study(300, drift=True).draw(0, 30, 30), k=3).scores
    assert [perfect.get_column(name)[0] for name in ("MCC", "Balanced CA")] == pytest.approx([1, 1])


def test_forty_right_of_forty_has_an_interval_that_ends_at_one():
    table = evaluated(Study(40).draw(0, 30, 30), k=4).intervals
    for score in ("AUC", "CA", "Balanced CA", "F1", "MCC"):
        assert table.get_column(score)[-1] == pytest.approx(table.get_column(f"{score} high")[-1]) == 1
    assert table.get_column("CA low")[-1] == pytest.approx(0.9124, abs=1e-4)  # Wilson's


def test_a_few_missed_positives_leave_recall_open():
    data = Study(300, share=0.015).draw(0)
    table = evaluated(data, DummyClassifier(), k=3, target_class="yes").intervals
    assert table.get_column("Recall")[0] == 0
    assert table.get_column("Recall high")[0] == pytest.approx(3.8415 / (3.8415 + data.Y.sum()), abs=1e-4)


@pytest.mark.parametrize("first_row", [76, 90])
def test_a_class_that_the_first_period_lacks_does_not_rule_the_loss(first_row):
    X, y = two_views(300)
    X, y = (each[(np.arange(300) >= first_row) | (y != "c2")] for each in (X, y))
    evaluation = evaluated(assign_views(as_table(X, y)), "auto", k=4, by_time=True)
    assert evaluation.scores.get_column("LogLoss").max() < evaluation.chance["LogLoss"] < 1.5
    assert any("no example of the class" in note for note in evaluation.notes) == (first_row == 90)


def measured_in(shares, effect):
    generator, y = np.random.default_rng(0), np.arange(300) % 2
    X = pd.DataFrame(generator.normal(size=(300, 4)), columns=["a_1", "a_2", "b_1", "b_2"])
    X["b_1"] += effect * y
    X.loc[generator.random(300) > np.array(shares)[y], ["b_1", "b_2"]] = np.nan
    return assign_views(as_table(X, y.astype(str)), VIEWS)


@pytest.mark.parametrize("shares", [(0.1, 0.9), (0.55, 0.95)])
def test_a_views_values_are_told_from_its_absence(shares):
    with pytest.warns(UserWarning, match="Whether a row has 'b' predicts the target"):
        noise = evaluated(measured_in(shares, 0), k=3, baseline="a", permutations=99)
    assert noise.absence.get_column("AUC")[0] == pytest.approx(0.5 + np.ptp(shares) / 2, abs=0.07)
    for score in ("AUC", "CA"):
        assert noise.scores.get_column(score)[1] == pytest.approx(0.5, abs=0.06)
    assert abs(noise.contributions.get_column("Shapley")[1]) < 0.02
    assert noise.baseline_gain().low < 0
    assert noise.p_value > 0.05
    useful = evaluated(measured_in(shares, 3), k=3, baseline="a")
    assert useful.scores.get_column("AUC")[1] > 0.85
    assert useful.baseline_gain().low > 0


def test_an_absence_that_may_be_luck_is_not_said_to_predict():
    (note,) = evaluated(measured_in((0.52, 0.68), 0), k=3).notes
    assert "'b' may predict the target" in note


def test_a_view_that_is_missing_at_random_needs_no_note():
    evaluation = evaluated(measured_in((0.6, 0.6), 1), k=3)
    assert not evaluation.notes
    assert evaluation.absence.get_column("AUC")[0] == pytest.approx(0.5, abs=0.08)


def test_training_rows_are_refused_as_test_data():
    X, y = two_views()
    train = assign_views(as_table(X[:80], y[:80]))
    for test, count in [
        (train, "80 of its 80"),
        (as_table(X[78:], y[78:]), "2 of its 42"),
        (as_table(X[70:].filter(like="a_"), y[70:]), "10 of its 50"),
    ]:
        with pytest.raises(ValueError, match=rf"repeats training rows \({count}\)"):
            evaluated(train, test_data=test)


def test_equal_rows_of_coarse_data_are_refused_only_if_they_are_the_same_rows():
    titanic = assign_views(Table("titanic"), [[0], [1, 2]])
    assert len(evaluated(titanic[::2], test_data=titanic[1::2]).results.actual) == 1100
    again = Table.from_numpy(titanic.domain, titanic.X, titanic.Y)
    for test in (titanic[::50], again):
        with pytest.raises(ValueError, match="repeats training rows"):
            evaluated(titanic, test_data=test)


def two_views_of(cells, y, **roles):
    X = pd.DataFrame(cells, columns=["a_1", "a_2", "b_1", "b_2"]).assign(**roles)
    return assign_views(as_table(X, y), VIEWS, group="who" if roles else None)


@pytest.mark.parametrize(("sizes", "jitter"), [(np.arange(3, 23), 0.01), ([5] * 10, 0)])
def test_an_effect_between_subjects_beats_chance_and_noise_does_not(sizes, jitter):
    generator, who = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    traits = generator.normal(size=(len(sizes), 5))[who]
    cells, wobble = (
        traits[:, :4] + 0.01 * generator.normal(size=(len(who), 4)),
        jitter * np.sin(range(len(who))),
    )
    real, noise = (
        evaluated(two_views_of(cells, traits[:, i] + wobble, who=who), Ridge(), permutations=99)
        for i in (0, 4)
    )
    assert real.p_value < 0.05 < noise.p_value


def test_what_auto_on_all_views_finds_in_the_baseline_is_no_gain_of_the_others():
    cells = np.random.default_rng(0).normal(size=(300, 4))
    data = two_views_of(cells, np.where(cells[:, 0] ** 2 > 0.5, "yes", "no"))
    data = assign_views(data, {"a": "a_*", "b": "b_1", "c": "b_2"})
    stack = MultiViewStackingLearner({"a": LogisticRegression()}, n_jobs=1)
    evaluation = evaluate_views(data, stack, k=3, baseline="a")
    assert evaluation.baseline_gain().low < 0 < evaluation.comparison.with_all_views["LogLoss"].low


@pytest.mark.parametrize("jointly", [False, True])
def test_a_gain_that_only_auto_on_all_views_has_is_given_apart(jointly):
    cells = np.random.default_rng(0).normal(size=(300, 4))
    signal = cells[:, 0] * cells[:, 2] if jointly else cells[:, 0] + cells[:, 2]
    evaluation = evaluated(two_views_of(cells, np.where(signal > 0, "yes", "no")), "auto", k=3, baseline="a")
    assert (evaluation.baseline_gain().low > 0) != jointly
    assert (evaluation.comparison.with_all_views is not None) == jointly
    assert ("This leaves out Auto on all views" in evaluation.findings[1]) == jointly
    assert ("left out of the comparison with the baseline" in evaluation.methods) == jointly
