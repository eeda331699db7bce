"""Survival behaves alike through Orange and scikit-learn."""

import pickle

import numpy as np
import pandas as pd
import pytest
from Orange.base import Learner, Model
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation
from Orange.modelling import RandomForestLearner
from Orange.preprocess import Normalize
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sksurv.ensemble import RandomSurvivalForest
from sksurv.linear_model import CoxPHSurvivalAnalysis, IPCRidge

from orangecontrib.multiview import (
    BaggedLearner,
    ChunkLearner,
    ForestLearner,
    Holdout,
    MultiViewStackingLearner,
    assign_views,
    evaluate_features,
)
from orangecontrib.multiview.core.survival.curves import kaplan_meier
from orangecontrib.multiview.core.survival.outcomes import outcomes
from orangecontrib.multiview.core.survival.scores import harrell_c
from orangecontrib.multiview.estimators import (
    MultiViewStackingClassifier,
    MultiViewStackingRegressor,
    MultiViewStackingSurvival,
)

from ..apis import VIEWS, as_table
from ..core.survival.cohorts import cohort, follow

TIMES = np.array([0.2, 0.7, 1.5])


def study(n_rows=150, widths=(3, 5), seed=0):
    cells, y, risks, _ = cohort(n_rows, widths, seed)
    names = [f"{view}_{i}" for view, width in zip("ab", widths, strict=True) for i in range(width)]
    return pd.DataFrame(cells, columns=names), y, risks


def as_marked_by_the_addon(X, y, weights=None, values=("0", "1")):
    duration, event = ContinuousVariable("years"), DiscreteVariable("died", values)
    duration.attributes["_time_to_event_var"], event.attributes["_time_to_event_var"] = "time", "event"
    features = as_table(X)
    Y = np.column_stack([y["event"], y["duration"]]).astype(float)
    return Table.from_numpy(Domain(features.domain.attributes, [event, duration]), features.X, Y, W=weights)


class Scikit:
    def __init__(self, X, y, weights=None, **parameters):
        self.model = MultiViewStackingSurvival(VIEWS, **parameters).fit(X, y, sample_weight=weights)
        self.weights, self.held_out = self.model.view_weights_, self.model.meta_features_.to_numpy()

    def risks(self, X):
        return self.model.predict(X)

    def survival(self, X, times=TIMES):
        return self.model.predict_survival_function(X, times)


class Orange:
    def __init__(self, X, y, weights=None, group=None, **parameters):
        data = assign_views(as_marked_by_the_addon(X, y, weights), VIEWS, group=group)
        self.model = MultiViewStackingLearner(**{"n_jobs": None, **parameters})(data)
        self.weights, self.held_out = self.model.view_weights, self.model.meta_features().X

    def risks(self, X):
        return self.model(as_table(X))

    def survival(self, X, times=TIMES):
        return self.model.predict_survival_function(as_table(X), times)


@pytest.fixture(params=[Scikit, Orange])
def stack(request):
    return request.param


def test_both_apis_give_one_model_and_it_survives_saving():
    X, y, risks = study(450)
    ours, orange = Scikit(X[:150], y[:150]), Orange(X[:150], y[:150])
    assert ours.model.score(X[150:], y[150:]) > harrell_c(risks[150:], y[150:]) - 0.03
    for each in (ours, orange):
        each.model = pickle.loads(pickle.dumps(each.model))
    assert orange.risks(X) == pytest.approx(ours.risks(X))
    assert orange.survival(X) == pytest.approx(ours.survival(X))
    assert orange.model(X.to_numpy()[0]) == pytest.approx(orange.model(as_table(X)[0]))
    assert ours.model.predict_risk_group(X).tolist() == orange.model.predict_risk_group(as_table(X)).tolist()
    assert ours.model.predict_risk_group(X).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("tied", [False, True])
def test_survival_is_calibrated_with_any_views_missing(tied):
    X, y, risks = study(3000, (2, 2))
    if tied:
        y = outcomes(y["event"] & (y["duration"] < 2), np.ceil(np.minimum(y["duration"], 2) * 10) / 10)
    fitted, X = Scikit(X[:2000], y[:2000]), X[2000:]
    truth = np.exp(-np.outer(np.exp(risks[2000:]), TIMES))
    for given in (X, X.filter(like="a_")):
        errors = (fitted.survival(given) - truth)[np.argsort(fitted.risks(given))]
        assert np.abs(errors.reshape(4, -1, 3).mean(axis=1)).max() < 0.06
    assert fitted.survival(X[:1] * np.nan)[0] == pytest.approx(kaplan_meier(y[:2000])(TIMES), abs=0.01)


def test_curves_start_at_one_and_never_rise(stack):
    X, y, _ = study()
    X.loc[::4, "b_0":] = np.nan
    fitted = stack(X, y)
    curves = fitted.survival(X, [0, 0.5, 1, 1e9])
    assert (curves[:, 0] == 1).all()
    assert (np.diff(curves) <= 0).all()
    assert fitted.survival(X, None).shape == (150, y["event"].sum())
    assert fitted.survival(X[4:5]) == pytest.approx(fitted.survival(X)[4:5])
    with pytest.raises(ValueError, match="negative"):
        fitted.survival(X, [-1])


def test_a_small_view_does_not_drown_in_a_wide_one():
    shares, losses = [], []
    for seed in range(4):
        X, _, _ = study(500, (3, 1500), seed)
        y = follow(risks := X["a_0"].to_numpy(), np.random.default_rng(100 + seed))
        fitted = Scikit(X[:120], y[:120])
        shares.append(fitted.weights["b"])
        losses.append(harrell_c(risks[120:], y[120:]) - fitted.model.score(X[120:], y[120:]))
    assert np.mean(shares) < 0.2
    assert np.mean(losses) < 0.03


def test_subjects_stay_together(stack):
    X, y, _ = study(60, (20, 20))
    X, y = X.loc[X.index.repeat(4)].reset_index(drop=True), y[::-1].repeat(4)
    X += np.random.default_rng(0).normal(size=X.shape) / 10
    leaking, grouped = stack(X, y), stack(X.assign(subject=X.index // 4), y, group="subject")
    assert harrell_c(leaking.held_out[:, -1], y) > 0.7 > 0.6 > harrell_c(grouped.held_out[:, -1], y)


def test_weights_decide_which_rows_are_believed(stack):
    X, y, risks = study(300)
    y[150:] = follow(-risks[150:], np.random.default_rng(1))
    first, second = (stack(X, y, np.repeat(pair, 150)) for pair in ([1, 0.02], [0.02, 1]))
    assert np.corrcoef(first.risks(X), risks)[0, 1] > 0.8
    assert np.corrcoef(second.risks(X), risks)[0, 1] < -0.8


def test_a_weight_of_zero_or_an_unknown_outcome_drops_the_row(stack):
    X, y, _ = study()
    expected, unknown = stack(X[20:], y[20:]).risks(X), y.copy()
    unknown["duration"][:20] = np.nan
    assert stack(X, unknown).risks(X) == pytest.approx(expected)
    assert stack(X, y, (np.arange(150) >= 20) * 1.0).risks(X) == pytest.approx(expected)


class Recording(BaseEstimator):
    """Its risk is a column, at an origin and in a unit that change with the training rows."""

    events = []  # noqa: RUF012

    def fit(self, X, y):
        self.events.append(y["event"].sum())
        self.origin_, self.unit_ = 1000 * np.random.default_rng(int(y["duration"].sum() * 1e6)).random(2)
        return self

    def predict(self, X):
        return self.origin_ + self.unit_ * np.asarray(X)[:, 0]


@pytest.mark.parametrize("blending", ["auto", StratifiedKFold(5)])
def test_folds_spread_the_events_and_their_risks_share_one_scale(stack, blending):
    X, y, _ = study()
    Recording.events.clear()
    fitted = stack(X, y, learners=Recording(), k=5, blending=blending)
    in_folds = [count for count in Recording.events if count < y["event"].sum()]
    assert len(in_folds) == 10
    assert np.ptp(in_folds) <= 1
    assert np.corrcoef(fitted.held_out[:, 0], X["a_0"])[0, 1] > 0.99


@pytest.mark.parametrize(
    "parameters",
    [
        {"learners": CoxPHSurvivalAnalysis(1)},
        {"learners": {"a": RandomSurvivalForest(10, min_samples_leaf=10), "b": ["auto", IPCRidge()]}},
        {"learners": IPCRidge()},
        {"meta_learner": "average"},
        {"meta_learner": CoxPHSurvivalAnalysis(1), "pass_through": ["a_0"]},
        {"blending": Holdout(0.4)},
    ],
    ids=lambda parameters: str(parameters)[:40],
)
def test_other_learners_and_combiners_give_calibrated_risks(stack, parameters):
    X, y, risks = study(500)
    fitted = stack(X[:200], y[:200], k=3, **parameters)
    assert harrell_c(fitted.risks(X[200:]), y[200:]) > 0.68
    assert np.polyfit(fitted.risks(X[200:]), risks[200:], 1)[0] == pytest.approx(1, abs=0.45)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda y: outcomes(y["event"] & False, y["duration"]), "no events"),
        (lambda y: outcomes(np.arange(len(y)) == 0, y["duration"]), "only one event"),
        (lambda y: outcomes(y["event"], y["duration"] - 0.1), "duration is negative in"),
        (lambda y: outcomes(y["event"] | True, y["duration"] * 0), "no order to learn"),
    ],
)
def test_outcomes_that_cannot_be_learnt_are_refused(stack, change, message):
    X, y, _ = study(40)
    with pytest.raises(ValueError, match=message):
        stack(X, change(y))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"meta_learner": "calibrated-weights"}, "'calibrated-weights' does not work on survival"),
        ({"meta_learner": CoxPHSurvivalAnalysis(), "meta_features": "labels"}, "'labels' need classes"),
        ({"learners": Ridge()}, "Ridge cannot predict survival"),
    ],
)
def test_options_for_other_targets_are_refused_by_name(stack, parameters, message):
    with pytest.raises(ValueError, match=message):
        stack(*study(40)[:2], **parameters)


@pytest.mark.parametrize(
    "learner",
    [LogisticRegressionLearner(), RandomForestLearner(), BaggedLearner(), ForestLearner(), ChunkLearner()],
    ids=lambda learner: learner.name,
)
def test_orange_learners_of_other_targets_are_refused_by_name(learner):
    X, y, _ = study(40)
    with pytest.raises(ValueError, match=f"{learner.name} cannot predict survival"):
        Orange(X, y, learners=learner)
    if hasattr(learner, "predicts_survival"):
        with pytest.raises(ValueError, match=f"{learner.name} cannot predict survival"):
            learner(as_marked_by_the_addon(X, y))


@pytest.mark.parametrize("kind", [MultiViewStackingClassifier, MultiViewStackingRegressor])
def test_the_other_estimators_point_to_this_one(kind):
    with pytest.raises(ValueError, match="use MultiViewStackingSurvival"):
        kind().fit(*study(40)[:2])


def test_y_may_be_a_frame_but_not_two_bare_columns():
    X, y, _ = study(60)
    estimator = MultiViewStackingSurvival(VIEWS)
    expected = clone(estimator).fit(X, y).predict(X)
    for frame in (pd.DataFrame(y)[["duration", "event"]], pd.DataFrame(y).astype(float)):
        assert clone(estimator).fit(X, frame).predict(X) == pytest.approx(expected)
    with pytest.raises(ValueError, match="two fields"):
        estimator.fit(X, np.column_stack([y["event"], y["duration"]]))
    with pytest.raises(ValueError, match="event must be 1 if it happened"):
        estimator.fit(X, pd.DataFrame(y).astype(float)[["duration", "event"]])


def test_each_librarys_cross_validation_works():
    X, y, _ = study(300)
    assert cross_val_score(MultiViewStackingSurvival(VIEWS), X, y, cv=3, error_score="raise").mean() > 0.7
    data = assign_views(as_marked_by_the_addon(X, y), VIEWS)
    inner = MultiViewStackingLearner(preprocessors=[Normalize()])
    learner = MultiViewStackingLearner({"a": inner, "b": "auto"}, k=2, n_jobs=None)
    results = CrossValidation(k=2)(data, [learner], suppresses_exceptions=False)
    assert harrell_c(results.predicted[0], y[results.row_indices]) > 0.7


class AddonsCox(Learner):
    """Like that of Orange3-Survival-Analysis, it reads raw codes and predicts a hazard."""

    supports_multiclass = True

    def incompatibility_reason(self, domain):
        return None if len(domain.class_vars) == 2 else "No survival data."

    def fit_storage(self, data):
        y = outcomes(data.get_column("died"), data.get_column("years"))
        return AddonsModel(CoxPHSurvivalAnalysis().fit(data.X, y))


class AddonsModel(Model):
    def __init__(self, cox):
        super().__init__()
        self.cox = cox

    def __call__(self, data):
        return np.exp(self.cox.predict(data.X))


def test_the_addons_cox_learner_gets_complete_numbers():
    X, y, risks = study(300)
    X["a_0"] = np.array(["b", "c", "a"])[np.digitize(X["a_0"], [-0.5, 0.5])]
    X.loc[::7, "b_1"], X["b_2"] = np.nan, 1.0
    fitted = Orange(X, y, learners=AddonsCox(), k=3)
    assert np.corrcoef(fitted.risks(X), risks)[0, 1] > 0.9


@pytest.mark.filterwarnings("ignore:These contributions are estimates")
@pytest.mark.parametrize("learners", [None, CoxPHSurvivalAnalysis(1)], ids=["auto", "cox"])
def test_contributions_add_up_to_the_risk(stack, learners):
    X, _, risks = study(400, (2, 3))
    y = follow(risks - 2 * X["b_0"] + 1.5 * X["b_1"] * X["b_2"], np.random.default_rng(1))
    fitted, X = stack(X, y, learners=learners, k=3), X[:40].copy()
    X.loc[:5, :"a_1"] = np.nan
    given = X if stack is Scikit else as_table(X)
    values, base = fitted.model.contributions(given)
    assert (values.sum(axis=1) + base)[:, 0] == pytest.approx(fitted.risks(X), abs=1e-4)
    assert np.corrcoef(values[6:, 0, 0], X["a_0"][6:])[0, 1] > 0.9
    assert np.corrcoef(values[:, 2, 0], X["b_0"])[0, 1] < -0.8


def test_only_true_features_are_reliable():
    X, y, _ = study(150, (3, 30))
    features = evaluate_features(assign_views(as_marked_by_the_addon(X, y), VIEWS))
    assert features.get_column("Feature")[features.get_column("Reliable") == 1].tolist() == ["a_0", "b_0"]


def test_class_weights_are_refused():
    with pytest.raises(ValueError, match="holds survival, so there are no classes to balance"):
        Orange(*study(40)[:2], class_weight="balanced")


def test_scoring_known_subjects_is_noticed():
    X, y, _ = study(60)
    data = assign_views(as_marked_by_the_addon(X.assign(subject=X.index % 20), y), VIEWS, group="subject")
    with pytest.raises(ValueError, match="trained on 20 of the 20 subjects"):
        MultiViewStackingLearner(known_subjects="error")(data[:40])(data[40:])


def test_marks_whose_second_value_sounds_like_no_event_are_not_believed():
    X, y, _ = study(40)
    data = assign_views(as_marked_by_the_addon(X, y, values=("Dead", "Living")), VIEWS)
    with pytest.raises(ValueError, match="'Living', is marked as the event, but 'Dead' sounds like it"):
        MultiViewStackingLearner()(data)


def test_the_models_tables():
    X, y, _ = study()
    model = Orange(X, y).model
    explained = model.explain()
    assert [v.name for v in explained.domain.metas][-2:] == ["Stack: risk", "Risk group"]
    assert explained.domain.class_vars == model.domain.class_vars
    assert model.weights_table().get_column("Held-out Harrell's C").min() > 0.6
    assert model.compare_combiners().get_column("Combiner").tolist() == ["pool", "average"]
    assert model.view_models["a"].predict_survival_function(as_table(X), 1).shape == (150, 1)
    assert model.align(explained).Y.tolist() == explained.Y.tolist()


@pytest.mark.filterwarnings("ignore::orangecontrib.multiview.ViewWarning")
@pytest.mark.parametrize("seed", range(20))
def test_awkward_cohorts_give_valid_curves(seed):
    generator = np.random.default_rng(seed)
    n_rows = generator.choice([6, 15, 60])
    X, y, _ = study(n_rows, generator.choice([1, 4, 80], 2), seed)
    y = outcomes(generator.random(n_rows) < generator.choice([0.05, 0.5, 1]), y["duration"])
    y["event"][np.argsort(y["duration"])[:2]] = True
    y["duration"] = [y["duration"], y["duration"].argsort().argsort() // 3, y["duration"] * 1e9][seed % 3]
    X["a_0"] = [X["a_0"], 1.0, -y["duration"], np.resize(["x", "y", "z"], n_rows)][generator.integers(4)]
    X.loc[[y["event"], ~y["event"], X.index < 0, X.index >= 0][generator.integers(4)], "b_0":] = np.nan
    options = [
        {},
        {"weights": generator.exponential(size=n_rows) ** 3},
        {"group": "role"},
        {"time": "role"},
        {"meta_learner": "average", "blending": "kfold", "k": 3},
    ][seed % 5]
    if options.keys() & {"group", "time"}:
        X["role"] = np.arange(n_rows) // 2
    fitted = Scikit(X, y, **options)
    curves = fitted.survival(X, np.sort(y["duration"]))
    assert np.isfinite(fitted.risks(X)).all()
    assert ((curves >= 0) & (curves <= 1)).all()
    assert (np.diff(curves) <= 0).all()


@pytest.mark.parametrize("name", ["censored", "is_alive", "no_event", "cens"])
def test_an_event_that_is_named_like_its_absence_is_refused(name):
    X, y, _ = study(60)
    frame = pd.DataFrame({name: y["event"], "years": y["duration"]})
    for given in (frame, frame.astype({name: int if name == "cens" else bool}).to_records(index=False)):
        with pytest.raises(ValueError, match=f"'{name}' of y must be True or 1 where the event happened"):
            MultiViewStackingSurvival(VIEWS).fit(X, given)


def test_scikit_survivals_own_name_for_the_event_only_warns():
    X, y, _ = study(60)
    with pytest.warns(UserWarning, match="True in 'cens' is read as the event"):
        stack = MultiViewStackingSurvival(VIEWS).fit(X, y.astype([("cens", bool), ("time", float)]))
    assert stack.score(X, y) > 0.6
