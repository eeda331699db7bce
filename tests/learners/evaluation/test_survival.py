import numpy as np
import pytest
from sksurv import metrics
from sksurv.compare import compare_survival

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views
from orangecontrib.multiview.core.exceptions import ViewWarning
from orangecontrib.multiview.core.survival.outcomes import outcomes
from orangecontrib.multiview.core.survival.scores import scored_times

from ...apis import VIEWS, as_table
from ...core.survival.cohorts import follow
from ...integration.test_survival import study


def marked(X, y, values=("alive", "dead"), **roles):
    frame = X.assign(years=y["duration"], status=np.array(values)[y["event"] * 1])
    return assign_views(as_table(frame), VIEWS, duration="years", event="status", **roles)


def score(evaluation, name, model=-1):
    return evaluation.scores.get_column(name)[model]


def test_the_scores_on_test_data_are_scikit_survivals_for_the_real_model():
    X, y, _ = study(300)
    y = outcomes(y["event"], y["duration"].round(1))
    train, test, tested = marked(X[:150], y[:150]), marked(X[150:], y[150:], ("no", "yes")), y[150:]
    evaluation, model = evaluate_views(train, test_data=test), MultiViewStackingLearner()(train)
    risks, times = model(test), scored_times(tested)
    assert evaluation.scores.X[-1] == pytest.approx(
        [
            metrics.concordance_index_censored(tested["event"], tested["duration"], risks)[0],
            metrics.concordance_index_ipcw(tested, tested, risks, times[-1])[0],
            metrics.integrated_brier_score(
                tested, tested, model.predict_survival_function(test, times), times
            ),
        ],
        abs=1e-7,
    )
    groups = evaluation.risk_groups(3)
    assert groups.codes.tolist() == model.predict_risk_group(test, 3).tolist()
    assert groups.p_value == pytest.approx(compare_survival(tested, groups.codes)[1], rel=1e-6)


def test_unmarked_test_data_is_read_as_the_training_data_was():
    X, y, _ = study(200)
    train = marked(X[:100], y[:100], ("well", "ill"), event_value="ill")
    test = X[100:].assign(years=y["duration"][100:], status=np.where(y["event"][100:], "ill", "well"))
    assert score(evaluate_views(train, test_data=as_table(test)), "Harrell's C") > 0.7
    with pytest.raises(ValueError, match="values that the training data does not: 'lost'"):
        evaluate_views(train, test_data=as_table(test.replace("well", "lost")))


def test_a_study_finds_the_view_that_adds_to_the_baseline():
    X, y, _ = study(250)
    evaluation = evaluate_views(marked(X, y), k=5, baseline="a", permutations=99)
    assert evaluation.score_names == ["Harrell's C", "Uno's C", "IBS"]
    assert evaluation.verdict.startswith(
        "In the integrated Brier score, the stack beats the best single view"
    )
    assert evaluation.baseline_gain().low > 0
    gain = evaluation.baseline_gain("Harrell's C")
    assert gain.value == pytest.approx(np.diff(evaluation.scores.get_column("Harrell's C")[[0, -1]])[0])
    assert "in Harrell's C is {:.3f} (95% interval {:.3f} to {:.3f})".format(*gain) in evaluation.findings[1]
    assert "In Harrell's C, its gain is" in evaluation.verdict
    assert all("Uno's C" in text for text in evaluation.findings_in("Uno's C")[:2])
    assert evaluation.p_value == 0.01
    assert evaluation.chance["Uno's C"] == 0.5
    assert score(evaluation, "IBS") < evaluation.chance["IBS"] - 0.04
    assert (evaluation.contributions_in("Harrell's C").get_column("Shapley") > 0.08).all()
    assert f"{y['event'].sum()} events" in evaluation.methods
    groups = evaluation.risk_groups()
    assert groups.log_rank.p_value < groups.p_value < 1e-4
    assert evaluation.predictions().get_column("Risk group").tolist() == groups.codes.tolist()
    with pytest.raises(ValueError, match="target class was given, but the target holds survival"):
        evaluate_views(marked(X, y), target_class="dead")


def test_a_drift_in_the_hazard_is_no_skill():
    X, _, _ = study(400)
    y = follow(np.linspace(-2, 2, 400), np.random.default_rng(1))
    evaluation = evaluate_views(marked(X.assign(day=np.arange(400)), y, time="day"), k=3)
    assert score(evaluation, "Harrell's C") == pytest.approx(0.5, abs=0.06)


def test_subjects_can_be_left_out_one_by_one():
    X, y, _ = study(24, (1, 1))
    X, y = X.loc[X.index.repeat(2)].assign(subject=np.arange(48) // 2), y.repeat(2)
    evaluation = evaluate_views(marked(X, y, group="subject"), leave_one_subject_out=True)
    assert score(evaluation, "Harrell's C") > 0.6
    assert evaluation.subject_scores.get_column("IBS").mean() == pytest.approx(score(evaluation, "IBS"))


@pytest.mark.filterwarnings("ignore:Whether a row has")
def test_a_noise_view_that_only_the_frail_have_gets_no_credit():
    X, _, _ = study(300)
    frail = np.arange(300) % 2 == 0
    X.loc[~frail, "b_0":] = np.nan
    evaluation = evaluate_views(marked(X, follow(2.0 * frail - 1, np.random.default_rng(1))), k=3)
    assert evaluation.absence.get_column("Harrell's C")[0] > 0.65
    assert score(evaluation, "Harrell's C", 1) == pytest.approx(0.5, abs=0.06)
    assert "predicts the target by itself" in evaluation.notes[0]


def test_a_view_is_also_scored_on_the_rows_that_have_it():
    X, y, _ = study(200)
    X.loc[::3, "b_0":] = np.nan
    evaluation = evaluate_views(marked(X, y), k=3)
    ((size, value, low, high),) = evaluation.where_present.X
    assert size == 133
    assert 0.5 < low < value
    assert score(evaluation, "Harrell's C", 1) < value < high
    assert evaluation.where_present.domain.attributes[1].name == "Harrell's C"


@pytest.mark.parametrize("having", [[], [0], [0, 1], range(1, 50)])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_view_that_few_test_rows_have_is_scored_on_those(having):
    X, y, _ = study(150)
    X.loc[X.index[100:].delete(list(having)), "b_0":] = np.nan
    evaluation = evaluate_views(marked(X[:100], y[:100]), test_data=marked(X[100:], y[100:]))
    ((size, value, _, _),) = evaluation.where_present.X
    assert size == len(having)
    if size > 2:
        risks, tested = evaluation.results.predicted[1, 1:], y[101:]
        assert value == pytest.approx(
            metrics.concordance_index_censored(tested["event"], tested["duration"], risks)[0]
        )


def test_a_dead_view_in_test_data_counts_as_absent_as_it_does_for_the_model():
    X, y, _ = study(200)
    X.loc[150:, "b_0":] = 0
    train, test = marked(X[:100], y[:100]), marked(X[100:], y[100:])
    with pytest.warns(ViewWarning, match="'b' holds only zeros in 50 rows"):
        evaluation = evaluate_views(train, test_data=test)
    with pytest.warns(ViewWarning, match="'b' holds only zeros in 50 rows"):
        assert evaluation.results.predicted[-1] == pytest.approx(MultiViewStackingLearner()(train)(test))
    assert evaluation.where_present.X[0, 0] == 50
    assert not np.isnan(test.X).any()


def test_a_row_without_any_view_is_in_no_risk_group():
    X, y, _ = study(80)
    X.iloc[:5] = np.nan
    data = marked(X, y)
    model, expected = MultiViewStackingLearner()(data), [True] * 5 + [False] * 75
    assert (model.predict_risk_group(data) == -1).tolist() == expected
    assert model.predict_risk_group(data[:0]).size == 0
    for table in (model.explain(data), evaluate_views(data, k=3).predictions()):
        assert np.isnan(table.get_column("Risk group")).tolist() == expected
