"""No figure that is shown as held out flatters. The full simulation is in `benchmarks/held_out.py`."""

import pickle

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    Holdout,
    LearnerError,
    MultiViewStackingLearner,
    ViewWarning,
    assign_views,
    evaluate_views,
)
from orangecontrib.multiview.core.stacking.precision import is_precise

from ..apis import VIEWS, as_table, two_views
from ..benchmarks.held_out import DESIGNS, Noise, ensemble_figure, stack_figures
from ..recording import RecordingLearner, numbered_rows


def Stack(*learners, **parameters):
    return MultiViewStackingLearner(*learners, n_jobs=1, **parameters)


@pytest.mark.parametrize("design", ["20 rows", "10 subjects"])
def test_noise_scores_as_chance(design):
    figures = [stack_figures(Stack(), DESIGNS[design].draw(seed)) for seed in range(10)]
    assert np.mean(figures, axis=0) == pytest.approx([0.5, 0.5], abs=0.075)


@pytest.mark.parametrize("blending", ["auto", Holdout(0.5)])
@pytest.mark.parametrize("design", [Noise(400), Noise(200, role="time")])
def test_a_meta_learner_that_learns_by_heart_gains_nothing(design, blending):
    stack = Stack(
        KNeighborsClassifier(9, weights="distance"), DecisionTreeClassifier(), k=3, blending=blending
    )
    assert stack_figures(stack, design.draw(0))[1] < 0.65


@pytest.mark.parametrize("learners", [None, [KNeighborsClassifier(3)] * 2], ids=["Auto", "two learners"])
@pytest.mark.parametrize("design", [Noise(20), Noise(8, visits=5, role="group"), Noise(15, visits=3)])
def test_no_target_shapes_what_is_said_of_its_own_fold(design, learners):
    def said(table, folds=None):
        model = Stack(learners, k=3)(table)
        if folds:  # they are stratified, and would move with the targets
            model._cross_validation.folds = folds
        explained = model.explain()
        return model._cross_validation.folds, explained.metas[:, len(table.domain.metas) :].astype(float)

    data = design.draw(0)
    folds, before = said(data)
    rows, flipped = folds[0].test, data.copy()
    with flipped.unlocked():
        flipped.Y[rows] = 1 - flipped.Y[rows]
    after = said(flipped, folds)[1]
    np.testing.assert_allclose(after[rows], before[rows], atol=1e-6)
    assert not np.allclose(after, before, atol=1e-3)


@pytest.mark.parametrize(("n_rows", "fits_per_view"), [(99, 15), (100, 0)])
def test_learners_are_fitted_again_only_on_few_cases_when_asked_and_once(log, n_rows, fits_per_view):
    X, y, _ = numbered_rows(n_rows)
    model = Stack(RecordingLearner(), views=VIEWS, k=2)(as_table(X, y))
    model.weights_table(), pickle.dumps(model)
    assert len(log) == 2 * 3
    model.explain(), model.compare_combiners()
    assert len(log) == 2 * (3 + fits_per_view)


@pytest.mark.parametrize(
    ("n_rows", "accuracy", "expected"),
    [(199, 1, False), (200, 1, True), (200, 0.5, False), (400, 0.5, True), (1000, 0.5, True)],
)
def test_a_score_is_precise_with_enough_cases_for_its_size(n_rows, accuracy, expected):
    data = Stack().prepare(Noise(n_rows, width=1).draw(0)).data
    is_right = np.random.default_rng(0).random(n_rows) < accuracy
    assert is_precise(np.where(is_right[:, None], data.targets, 1 - data.targets), data) == expected


def test_a_saved_model_has_the_same_scores():
    model = Stack()(DESIGNS["20 rows"].draw(0))
    loaded = pickle.loads(pickle.dumps(model))
    assert np.array_equal(loaded.weights_table().X, model.weights_table().X)
    assert model.view_models["a"].weights_table().get_column("View").tolist() == ["a"]


def test_two_subjects_are_each_predicted_from_the_other():
    X, y = two_views(60)
    data = assign_views(as_table(X.assign(who=np.repeat(["ann", "bob"], 30)), y), VIEWS, group="who")
    assert min(stack_figures(Stack(), data)) > 0.55


def test_a_learner_that_fails_on_fewer_rows_is_named_and_the_model_is_kept():
    data = DESIGNS["20 rows"].draw(0)
    model = Stack([KNeighborsClassifier(17)] * 2)(data)
    with pytest.raises(LearnerError, match=r"need fits on fewer rows.*KNeighborsClassifier failed on view"):
        model.explain()
    with pytest.warns(ViewWarning, match="saved without the views' scores"):
        loaded = pickle.loads(pickle.dumps(model))
    assert np.array_equal(loaded(data), model(data))
    assert np.isnan(loaded.weights_table().get_column("Held-out CA")).all()


def test_the_views_scores_lie_within_the_evaluations_intervals():
    data = assign_views(as_table(*two_views(60)), VIEWS)
    evaluation = evaluate_views(data, k=5)
    gaps = (
        Stack()(data).weights_table().get_column("Held-out CA")[:2] - evaluation.scores.get_column("CA")[:2]
    )
    assert (np.abs(gaps) <= evaluation.margins.get_column("CA")[:2]).all()


@pytest.mark.parametrize("learner", [BaggedLearner(t=5, n_jobs=1), BoostedLearner(t=3, n_jobs=1)], ids=str)
def test_an_ensembles_figure_for_new_data_is_chance_on_noise(learner):
    figures = [ensemble_figure(learner, DESIGNS["30 rows, each 4 times"].draw(seed)) for seed in range(10)]
    assert np.mean(figures) == pytest.approx(0.5, abs=0.075)


@pytest.mark.parametrize(("n_rows", "is_needed"), [(99, True), (100, False)])
def test_a_bag_is_cross_validated_only_on_few_cases(n_rows, is_needed):
    learner, data = BaggedLearner(t=2), Noise(n_rows).draw(0)
    assert (learner.cross_validate(data, learner(data).curve()) is not None) == is_needed


@pytest.mark.parametrize(("n_rows", "n_folds"), [(1200, 5), (4990, 2), (5000, 1)])
def test_an_ensemble_is_tested_on_only_as_many_folds_as_hold_1000_cases(log, n_rows, n_folds):
    learner, data = BoostedLearner(RecordingLearner(), t=1), as_table(*numbered_rows(n_rows)[:2])
    curve = learner(data).curve()
    log.clear()
    learner.cross_validate(data, curve)
    assert len(log) == n_folds
