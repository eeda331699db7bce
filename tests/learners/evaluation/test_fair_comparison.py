"""Models are compared like with like, and named in full."""

import numpy as np
import pytest
from Orange.classification import GBClassifier, KNNLearner
from Orange.preprocess import SelectBestFeatures
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview import MultiViewStackingLearner, evaluate_views
from orangecontrib.multiview.learners.evaluation.parameters import as_call

from ...designs import Study


def stack(learners=None, **options):
    return MultiViewStackingLearner(learners or GaussianNB(), k=3, n_jobs=1, **options)


def lacking_omics(data, rows):
    data = data.copy()
    with data.unlocked():
        data.X[rows, 3:] = np.nan
    return data


@pytest.mark.parametrize(
    ("study", "options"),
    [
        (Study(10, visits=5), {"leave_one_subject_out": True}),
        (Study(12), {"k": 12}),
        (Study(330, share=0.015), {"k": 6}),
    ],
)
def test_concatenation_is_the_learner_on_all_columns_though_folds_lack_a_class(study, options):
    data = study.draw(0, 2, 2)
    evaluation = evaluate_views(data, stack(LogisticRegression()), **options)
    expected = [
        LogisticRegression().fit(data.X[train], data.Y[train]).predict_proba(data.X[test])
        for train, test in evaluation.comparison.scoring.design.folds
    ]
    np.testing.assert_allclose(evaluation.results.probabilities[2], np.vstack(expected), atol=1e-6)


def test_on_noise_the_stack_gains_nothing_from_an_overconfident_concatenation():
    runs = [evaluate_views(Study(40, width=200).draw(seed), stack(LogisticRegression())) for seed in range(3)]
    assert np.mean([each.comparison.concatenation.gain["LogLoss"].value for each in runs]) < 0.03


@pytest.mark.parametrize(
    "balanced", [stack(class_weight="balanced"), stack(LogisticRegression(class_weight="balanced"))]
)
def test_balancing_the_classes_is_not_blamed_on_the_other_views(balanced):
    with pytest.warns(UserWarning, match="weighs the classes"):
        evaluation = evaluate_views(Study(1500, share=0.1).draw(0, 2, 2), balanced, k=3, baseline="clinic")
    assert evaluation.scores.get_column("LogLoss")[-1] > evaluation.comparison.baseline.scores["LogLoss"]
    assert evaluation.findings[1].startswith("The other views add to clinic")
    assert "is worse" not in evaluation.verdict
    assert "The combiner weighed the classes" in evaluation.methods


def test_the_verdict_says_when_its_gains_are_not_those_of_the_table():
    data = Study(150).draw(0, 1.5, 1.5)
    assert "calibrated first" in evaluate_views(data, stack(LogisticRegression(C=0.001)), k=3).verdict
    assert "calibrated first" not in evaluate_views(data, stack(LogisticRegression()), k=3).verdict


def test_a_view_is_also_scored_on_the_rows_that_have_it():
    whole = Study(200).draw(0, 0, 3)
    lacking = np.concatenate([np.flatnonzero(label == whole.Y)[::2] for label in (0, 1)])
    data = lacking_omics(whole, lacking)
    evaluation = evaluate_views(data, stack(), k=4)
    ((size, value, low, high),) = evaluation.where_present.X
    results = evaluation.results
    right = (results.predicted[1] == results.actual)[~np.isin(results.row_indices, lacking)]
    assert (size, value) == (len(right), pytest.approx(right.mean(), abs=0.002))
    assert evaluation.scores.get_column("CA")[1] < low < stack()(data).weights_table().X[1, 1] < high
    assert evaluate_views(whole, stack(), k=2).where_present is None


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_noise_that_mostly_one_class_has_scores_chance_on_its_rows():
    scores = []
    for seed in range(8):
        data = Study(150).draw(seed)
        data = lacking_omics(data, np.random.default_rng(seed).random(150) < np.where(data.Y, 0.1, 0.9))
        evaluation = evaluate_views(data, stack(), k=3)
        scores.append([stack()(data).weights_table().X[1, 1], evaluation.where_present.X[0, 1]])
    assert np.mean(scores, axis=0) == pytest.approx(0.5, abs=0.08)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_view_that_only_one_class_has_gets_no_score_on_its_rows():
    data = Study(60).draw(0)
    data = lacking_omics(data, data.Y == 0)
    assert np.isnan(stack()(data).weights_table().X[1, 1])
    assert np.isnan(evaluate_views(data, stack(), k=3).where_present.X[0, 1:]).all()


def test_parameters_that_orange_ignores_are_left_out():
    assert as_call(GBClassifier(max_depth=2)) == "GBClassifier(max_depth=2)"


def test_the_methods_give_the_parameters_of_every_part():
    learner = stack(
        [LogisticRegression(C=0.3), LogisticRegression(C=3), KNNLearner(n_neighbors=7)],
        meta_learner=GaussianNB(var_smoothing=0.01),
        preprocessors=[SelectBestFeatures(k=2)],
    )
    methods = evaluate_views(Study(40).draw(0), learner, k=2).methods
    parts = "(C=0.3)", "(C=3)", "n_neighbors=7", "GaussianNB(var_smoothing=0.01)", "SelectBestFeatures(k=2)"
    assert [part for part in parts if part not in methods] == []
