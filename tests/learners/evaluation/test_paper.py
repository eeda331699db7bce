"""What a paper needs from an evaluation."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views
from orangecontrib.multiview.core.evaluation.intervals import Estimate

from ...apis import as_table, two_views
from ...designs import Study
from ...recording import RecordingLearner, numbered_rows
from ...simulation import needed_twins_and_noise


def evaluated(data, learner=None, k=3, **options):
    learner = MultiViewStackingLearner(learner or GaussianNB(), k=2, n_jobs=1)
    return evaluate_views(data, learner, k=k, **options)


def test_a_target_class_gets_its_own_scores():
    data = Study(600, share=0.05).draw(0, 1.5, 1.5)
    evaluation = evaluated(data, target_class="yes")
    actual, predicted = evaluation.results.actual, evaluation.results.predicted[-1]
    expected = {
        "Recall": metrics.recall_score(actual, predicted),
        "Precision": metrics.precision_score(actual, predicted),
        "F1": metrics.f1_score(actual, predicted),
        "Average precision": metrics.average_precision_score(
            actual, evaluation.results.probabilities[-1, :, 1]
        ),
    }
    assert {name: evaluation.scores.get_column(name)[-1] for name in expected} == pytest.approx(expected)
    share = data.Y.mean()
    chance = {"AUC": 0.5, "CA": 1 - share, "Balanced CA": 0.5, "Precision": share, "MCC": 0}
    assert {name: evaluation.chance[name] for name in chance} == pytest.approx(chance, abs=0.002)
    assert "for the class 'yes'" in evaluation.methods
    usual = evaluated(data)
    assert usual.scores.get_column("Average precision")[-1] == pytest.approx(expected["Average precision"])
    assert "averages over the classes" in usual.methods
    assert "Gains in F1 and precision were corrected for luck" in usual.methods


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"target_class": "x"}, "No row is of the target class 'x'"),
        ({"baseline": "x"}, "The baseline 'x' is not among"),
        ({"baseline": ["a", "b"]}, "holds every view"),
        ({"permutations": -1}, "permutations must be a whole number"),
        ({"permutations": 10**6}, "the limit is 100,000"),
        ({"leave_one_subject_out": True}, "needs subjects"),
        ({"leave_one_subject_out": True, "by_time": True}, "cannot be combined"),
    ],
)
def test_a_question_without_an_answer_is_refused_before_any_fit(options, cause, log):
    with pytest.raises(ValueError, match=cause):
        evaluated(assign_views(as_table(*numbered_rows()[:2])), RecordingLearner(), **options)
    assert not log


def test_numbers_have_chance_a_test_and_a_baseline_but_no_target_class():
    data = Study(200, numeric=True).draw(0, 2, 2)
    evaluation = evaluated(data, Ridge(), baseline="clinic", permutations=99)
    assert evaluation.chance["R2"] == pytest.approx(0)
    assert evaluation.chance["RMSE"] == pytest.approx(data.Y.std())
    assert evaluation.p_value == 0.01
    r2 = evaluation.scores.get_column("R2")
    assert evaluation.baseline_gain("R2").value == pytest.approx(r2[-1] - r2[0], abs=0.01)
    assert evaluation.findings[1].startswith("The other views add to clinic: the gain in squared error is 0.")
    assert (
        "{:.3f} (95% interval {:.3f}".format(*evaluation.baseline_gain("R2"))
        in evaluation.findings_in("R2")[1]
    )
    with pytest.raises(ValueError, match="the target holds numbers"):
        evaluated(data, Ridge(), target_class="yes")


def test_the_verdict_gives_the_gain_and_its_interval():
    evaluation = evaluated(assign_views(as_table(*two_views(240))))
    value, low, high = evaluation.comparison.best_view.gain["LogLoss"]
    loss = evaluation.scores.get_column("LogLoss")
    assert value == pytest.approx(loss[:2].min() - loss[-1], abs=0.02)
    assert f"{value:.3f} (95% interval {low:.3f} to {high:.3f}) over that view" in evaluation.verdict
    assert evaluation.p_value is evaluation.baseline_gain() is None


def test_the_chance_test_needs_the_stack_to_have_learnt_but_not_a_linear_effect():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 3)), columns=["a__1", "a__2", "b__1"])
    data = assign_views(as_table(X, (X["a__1"] * X["a__2"] > 0).astype(str)))
    assert evaluated(data, KNeighborsClassifier(), permutations=99).p_value == 0.01
    assert evaluated(data, DummyClassifier(), permutations=99).p_value == 1


def test_six_subjects_cannot_beat_chance_however_many_rows_they_have():
    evaluation = evaluated(Study(6, visits=30).draw(0, 10, 10), permutations=999)
    assert evaluation.scores.get_column("CA")[-1] > 0.9
    assert evaluation.p_value == pytest.approx(0.1, abs=0.03)  # 2 of the 20 ways to pick three
    assert "between whole subjects" in evaluation.methods


def test_contributions_and_fewer_views_come_in_any_score():
    evaluation = evaluated(needed_twins_and_noise())
    subsets = evaluation.best_subsets_in("AUC")
    auc, cost = subsets.get_column("AUC"), -subsets.get_column("Gain")
    assert evaluation.contributions_in("AUC").get_column("Shapley").sum() == pytest.approx(auc[-1] - 0.5)
    np.testing.assert_allclose(cost, auc[-1] - auc)
    assert evaluation.advice("AUC").startswith(
        f"You can drop twin2 and noise0 and keep needed and twin1, at a cost of {cost[1]:z.3f}"[:-5]
    )
    assert evaluated(Study(200).draw(0, 2, 2)).advice().startswith("No view can be dropped at little cost.")
    whole, cheap = evaluation.comparison.best_subsets[-1], evaluation.comparison.best_subsets[1]
    worth = whole.scores["AUC"].value - 0.5
    for subset in evaluation.comparison.best_subsets[:-1]:
        subset.gain["AUC"] = Estimate(-worth / 2, -worth, -0.04 * worth)
    assert evaluation.advice("AUC").startswith("The data does not show that any view can be dropped")
    for worst, start in ((0.19, "You can drop"), (0.21, "You may be able to drop")):
        cheap.gain["AUC"] = Estimate(0, -worst * worth, worst * worth)
        assert evaluation.advice("AUC").startswith(start)
    with pytest.raises(ValueError, match="There is no score 'R2'"):
        evaluation.advice("R2")


def test_leave_one_subject_out_scores_each_subject():
    data = Study(5, visits=20, shared_target=False).draw(0, 1, 1)
    evaluation = evaluated(data, leave_one_subject_out=True)
    results, table = evaluation.results, evaluation.subject_scores
    assert evaluation.method == "Leave-one-subject-out, 5 subjects"
    assert [np.ptp(results.row_indices[fold] // 20) for fold in results.folds] == [0] * 5
    right = pd.Series(results.predicted[-1] == results.actual).groupby(results.row_indices // 20).mean()
    np.testing.assert_allclose(table.get_column("CA"), right)
    np.testing.assert_allclose(table.get_column("CA of omics"), evaluation.by_group.values[1])
    assert table.get_column("Rows").tolist() == [20] * 5
    assert "nested leave-one-subject-out cross-validation" in evaluation.methods


def test_subjects_are_listed_in_natural_order():
    X, y = two_views()
    evaluation = evaluated(
        assign_views(as_table(X.assign(who=[f"s{i // 10}" for i in range(120)]), y), group="who")
    )
    assert evaluation.by_group.columns == [f"s{i}" for i in range(12)]
    assert evaluation.by_group.rows(0, 10).tolist() == list(range(100, 110))


def test_the_methods_say_what_ran():
    data = Study(60).draw(0, 1, 1)
    learner = MultiViewStackingLearner({"clinic": GaussianNB()}, "average", random_state=7)
    full = evaluate_views(data, learner, k=3, repeats=2, baseline="clinic", permutations=30).methods
    for part in (
        f"60 rows, and the target was 'y' ({np.sum(data.Y == 0)} 'no'",
        "GaussianNB on clinic; Auto on omics",
        "'average'",
        "stratified 3-fold cross-validation, repeated 2 times",
        "baseline (clinic)",
        "30 times",
        "seed 7",
        f"scikit-learn {sklearn.__version__}",
        "Nadeau, C.",
    ):
        assert part in full
    plain = evaluated(data, test_data=Study(60).draw(0, 1, 1, new_cases=40)).methods
    assert f"trained on 60 rows ({np.sum(data.Y == 0)} 'no'" in plain
    assert "separate set of 40 rows (" in plain
    assert not [word for word in ("Auto", "baseline", "chance", "Nadeau", "fold") if word in plain]
