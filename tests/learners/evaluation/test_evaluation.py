from collections import Counter

import numpy as np
import pandas as pd
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner, RandomForestLearner
from Orange.data import Table
from Orange.evaluation import AUC, CA, F1, MAE, R2, RMSE, LogLoss, MatthewsCorrCoefficient, Precision, Recall
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score, balanced_accuracy_score
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views, select_view

from ...apis import VIEWS, as_table, two_views
from ...recording import RecordingLearner, numbered_rows
from ...simulation import needed_twins_and_noise, one_useful_view


def names(evaluation):
    return evaluation.scores.metas[:, 0].tolist()


class OtherFolds:
    """The inner folds of nested cross-validation: the outer folds that are left."""

    def __init__(self, fold_of_row):
        self.fold_of_row = fold_of_row

    def split(self, X, y, groups):
        return PredefinedSplit(self.fold_of_row).split()


@pytest.mark.parametrize("meta_learner", [None, LogisticRegressionLearner()])
@pytest.mark.parametrize("group", [None, "who"])
def test_sharing_fits_equals_naive_nested_cross_validation(meta_learner, group):
    X, y = two_views()
    data = assign_views(as_table(X.assign(who=np.arange(120) // 7) if group else X, y), VIEWS, group=group)
    forest = RandomForestLearner(5, random_state=3)
    evaluation = evaluate_views(data, MultiViewStackingLearner(forest, meta_learner), k=4)
    results, fold_of_row = evaluation.results, np.empty(120, int)
    for number, fold in enumerate(results.folds):
        fold_of_row[results.row_indices[fold]] = number

    assert names(evaluation) == ["a", "b", "Concatenated", "Average", "Stack"]
    for number, fold in enumerate(results.folds):
        train, test = data[fold_of_row != number], data[results.row_indices[fold]]
        a, b, both = (
            forest(part)(test, 1) for part in (select_view(train, "a"), select_view(train, "b"), train)
        )
        stack = MultiViewStackingLearner(
            forest, meta_learner, blending=OtherFolds(fold_of_row[fold_of_row != number])
        )
        expected = [a, b, both, (a + b) / 2, stack(train)(test, 1)]
        np.testing.assert_allclose(results.probabilities[:, fold], expected, atol=1e-7)


@pytest.mark.parametrize(("n_rows", "concatenated"), [(60, 55), (500, 20)])
def test_ten_folds_take_55_fits_for_each_view(log, n_rows, concatenated):
    X, y, _ = numbered_rows(n_rows)
    evaluate_views(assign_views(as_table(X, y)), RecordingLearner())
    widths = Counter(len(fit.input.domain.attributes) for fit in log)
    assert widths[3] == 2 * 55
    assert widths[6] <= concatenated


def test_the_scores_are_oranges_own():
    X, y = two_views(200)
    y[:30] = "c0"
    evaluation = evaluate_views(assign_views(as_table(X, y)), KNNLearner(), k=3)
    results, weighted = evaluation.results, {"target": None, "average": "weighted"}
    expected = {
        "AUC": AUC(results),
        "CA": CA(results),
        "Balanced CA": [balanced_accuracy_score(results.actual, each) for each in results.predicted],
        "F1": F1(results, **weighted),
        "Precision": Precision(results, **weighted),
        "Recall": Recall(results, **weighted),
        "MCC": MatthewsCorrCoefficient(results),
        "LogLoss": LogLoss(results),
        "Average precision": [
            average_precision_score(results.actual, each) for each in results.probabilities
        ],
    }
    for name, values in expected.items():  # AUC evens out the folds' class shares, which differ by a row
        np.testing.assert_allclose(
            evaluation.scores.get_column(name), values, atol=1e-3 if name == "AUC" else 1e-9
        )
    assert [variable.name for variable in evaluation.margins.domain.attributes] == list(expected)


@pytest.mark.parametrize(
    "learner",
    [
        None,
        [KNNLearner(), LogisticRegressionLearner()],
        {"a": KNNLearner()},
        MultiViewStackingLearner(all_views=False),
    ],
)
def test_combined_views_beat_single_ones(learner):
    loss = evaluate_views(assign_views(as_table(*two_views(240))), learner, k=3).scores.get_column("LogLoss")
    assert max(loss[2], loss[4]) < min(loss[:2])


def test_regression_is_scored_by_its_errors():
    evaluation = evaluate_views(assign_views(Table("housing"), [range(6), range(6, 13)]), k=3)
    assert [variable.name for variable in evaluation.scores.domain.attributes] == ["RMSE", "MAE", "R2"]
    assert evaluation.scores.get_column("R2")[-1] > 0.8
    np.testing.assert_allclose(
        evaluation.scores.X.T, [score(evaluation.results) for score in (RMSE, MAE, R2)]
    )
    assert "squared error" in evaluation.verdict


def test_rows_point_into_the_data_despite_unknown_targets_and_a_rare_class():
    X, y = two_views()
    y[:7], y[7] = None, "rare"
    data = assign_views(as_table(X, y))
    results = evaluate_views(data, k=3).results
    assert sorted(results.row_indices) == [*range(7, 120)]
    np.testing.assert_array_equal(data.Y[results.row_indices], results.actual)


def test_a_view_may_be_named_like_a_model(iris):
    data = assign_views(iris, {"Stack": "sepal*", "All views": "petal*"})
    assert names(evaluate_views(data, k=2)) == ["Stack 2", "All views", "Concatenated", "Average", "Stack"]


def test_two_groups_are_too_few():
    X, y = two_views()
    with pytest.raises(ValueError, match="'site' has fewer than three subjects"):
        evaluate_views(assign_views(as_table(X.assign(site=np.arange(120) % 2), y), VIEWS, group="site"))


def by_view(evaluation, column):
    table = evaluation.contributions
    return dict(zip(table.get_column("View"), table.get_column(column), strict=True))


@pytest.mark.parametrize(
    ("learner", "options"),
    [
        (None, {}),
        (LogisticRegression(), {}),
        (LinearRegression(), {"regression": True}),
        (LogisticRegression(), {"n_noise": 5}),
    ],
    ids=["auto", "logistic", "regression", "sampled"],
)
def test_unique_singles_out_the_needed_view_and_shapley_splits_the_twins(learner, options):
    evaluation = evaluate_views(needed_twins_and_noise(**options), learner, k=5)
    unique, shapley = by_view(evaluation, "Unique"), by_view(evaluation, "Shapley")
    needed = unique.pop("needed")
    assert needed > by_view(evaluation, "Unique margin")["needed"] > 0
    assert max(map(abs, unique.values())) < 0.05 * needed
    assert shapley["twin1"] == pytest.approx(shapley["twin2"], rel=0.15)
    assert shapley["twin1"] + shapley["twin2"] == pytest.approx(shapley["needed"], rel=0.3)
    assert abs(shapley["noise0"]) < 0.05 * shapley["needed"]
    assert (evaluation.all_views_gain is not None) == (learner is None)

    subsets = evaluation.best_subsets
    assert subsets.get_column("Views")[1] in ("needed, twin1", "needed, twin2")
    loss = subsets.get_column("Loss")
    assert loss[1] < 0.7 * loss[0]
    assert loss[1] == pytest.approx(loss[-1], rel=0.05)


def test_shapley_values_sum_to_the_gain_over_the_prior():
    evaluation = evaluate_views(assign_views(as_table(*two_views())), LogisticRegression(), k=4)
    gain = np.log(3) - evaluation.scores.get_column("LogLoss")[-1]
    assert evaluation.contributions.get_column("Shapley").sum() == pytest.approx(gain, abs=1e-6)


def test_the_best_subset_is_scored_without_selection_bias():
    """On pure noise, the best of six views on the test rows would seem to beat guessing."""
    gains = []
    for seed in range(6):
        generator = np.random.default_rng(seed)
        X = pd.DataFrame(generator.normal(size=(60, 6)), columns=[f"v{i}__x" for i in range(6)])
        evaluation = evaluate_views(
            assign_views(as_table(X, np.resize(["a", "b"], 60))), LogisticRegression(), k=3
        )
        gains.append(np.log(2) - evaluation.best_subsets.get_column("Loss")[0])
    assert np.mean(gains) < 0


def test_the_verdict_sees_a_real_gain():
    verdict = evaluate_views(needed_twins_and_noise(), LogisticRegression(), k=5).verdict
    assert verdict.startswith("In log loss, the stack beats the best single view (")
    assert "beats concatenation" not in verdict


@pytest.mark.parametrize("learner", [LogisticRegression(), KNeighborsClassifier()])
def test_the_verdict_seldom_claims_a_false_gain(learner):
    verdicts = [evaluate_views(one_useful_view(seed), learner, k=5).verdict for seed in range(20)]
    assert sum("beats the best single view" in verdict for verdict in verdicts) <= 1
    assert sum("no clear gain over the best single view (useful)" in verdict for verdict in verdicts) >= 15


def test_repeats_test_every_row_again_without_narrowing_the_interval_to_nothing():
    data = assign_views(as_table(*two_views()))
    once, often = (evaluate_views(data, LogisticRegression(), k=4, repeats=repeats) for repeats in (1, 8))
    assert often.method == "4 folds, 8 times"
    assert np.bincount(often.results.row_indices).tolist() == [8] * 120
    assert len(often.predictions()) == 120
    assert often.margins.get_column("CA").mean() > 0.4 * once.margins.get_column("CA").mean()


def test_by_time_follows_the_rows_order_at_both_levels(log):
    X, y, _ = numbered_rows()
    evaluate_views(
        assign_views(as_table(X, y)), MultiViewStackingLearner(RecordingLearner(), k=2), k=2, by_time=True
    )
    assert log
    assert all(max(fit.rows) < min(fit.predicted) for fit in log)


def test_test_data_is_scored_as_the_fitted_model_predicts_it():
    train, (X, y) = assign_views(as_table(*two_views())), two_views(60, seed=1)
    test = as_table(X[X.columns[::-1]][y != "c0"], y[y != "c0"])
    evaluation = evaluate_views(train, test_data=test)
    expected = MultiViewStackingLearner()(train)(as_table(X[y != "c0"]), 1)
    np.testing.assert_allclose(evaluation.results.probabilities[-1], expected, atol=1e-9)
    assert evaluation.results.actual.tolist() == [1, 2] * 20
    assert (evaluation.margins.get_column("CA") > 0).all()


def test_test_data_that_cannot_serve_names_the_cause():
    X, y = two_views()
    X["who"] = np.arange(120) // 10
    train = assign_views(as_table(X[:80], y[:80]), VIEWS, group="who")
    for test, cause in [
        (as_table(X[75:], y[75:]), "shares values of 'who' with the training data: '7'"),
        (as_table(X[80:]), "lacks the target"),
        (as_table(X[80:].drop(columns="who"), y[80:]), "lacks the subject column"),
        (as_table(X[80:].drop(columns="a_1"), y[80:]), "lacks columns that the model needs: 'a_1'"),
        (as_table(X[80:], np.resize(["c0", "new"], 40)), "training data does not: 'new'"),
    ]:
        with pytest.raises(ValueError, match=cause):
            evaluate_views(train, LogisticRegression(), test_data=test)
    assert evaluate_views(
        train, LogisticRegression(), test_data=as_table(X[80:], y[80:])
    ).by_group.columns == ["8", "9", "10", "11"]


def test_breakdowns_count_the_right_rows():
    X, y = two_views()
    data = assign_views(as_table(X.assign(who=np.arange(120) // 30), y), VIEWS, group="who")
    evaluation = evaluate_views(data, LogisticRegression())
    said = evaluation.predictions()
    a, b = said.get_column("a says"), said.get_column("b says")
    assert evaluation.by_class.values[0, 1] == pytest.approx(np.mean(a[data.Y == 1] == 1))
    assert evaluation.by_group.table.get_column("2")[1] == pytest.approx(np.mean(b[60:90] == data.Y[60:90]))
    assert evaluation.by_group.rows(1, 2).tolist() == [*range(60, 90)]
    assert evaluation.agreement.values[0, 1] == pytest.approx(np.mean(a == b))
    assert evaluation.agreement.rows(0, 1).tolist() == np.flatnonzero(a != b).tolist()


@pytest.mark.parametrize("weighted", ["train", "test"])
def test_either_table_may_have_weights(weighted):
    train, test = (
        as_table(*two_views(60, seed=seed), np.arange(1, 61) if name == weighted else None)
        for seed, name in enumerate(("train", "test"))
    )
    evaluation = evaluate_views(assign_views(train), LogisticRegression(), test_data=test)
    expected = MultiViewStackingLearner(LogisticRegression())(assign_views(train))(test, 1)
    np.testing.assert_allclose(evaluation.results.probabilities[-1], expected, atol=1e-9)
