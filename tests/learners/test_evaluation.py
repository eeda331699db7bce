import numpy as np
import pytest
from Orange.classification import KNNLearner, LogisticRegressionLearner
from Orange.data import Domain, Table
from Orange.evaluation import CA, CrossValidation

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views

from ..faces import VIEWS, as_table, two_views


def names(evaluation):
    return evaluation.scores.metas[:, 0].tolist()


def test_it_equals_cross_validating_each_model_on_its_own():
    data = assign_views(as_table(*two_views()))
    logistic = LogisticRegressionLearner()
    stack = MultiViewStackingLearner(logistic, k=3)
    evaluation = evaluate_views(data, stack, k=4)

    def validated(learner, columns=slice(None)):
        part = data.transform(Domain(data.domain.attributes[columns], data.domain.class_var))
        return CrossValidation(k=4)(part, [learner], suppresses_exceptions=False).probabilities[0]

    a, b = validated(logistic, slice(0, 3)), validated(logistic, slice(3, 6))
    assert names(evaluation) == ["a", "b", "Concatenated", "Average", "Stack"]
    expected = [a, b, validated(logistic), (a + b) / 2, validated(stack)]
    np.testing.assert_allclose(evaluation.results.probabilities, expected, atol=1e-9)
    np.testing.assert_allclose(evaluation.scores.get_column("CA"), CA(evaluation.results))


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
    with pytest.raises(ValueError, match="'site' has fewer than three groups"):
        evaluate_views(assign_views(as_table(X.assign(site=np.arange(120) % 2), y), VIEWS, group="site"))
