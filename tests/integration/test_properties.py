"""What holds for any data and any options. Each seed draws both."""

import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
from Orange import modelling
from Orange.data import Domain
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    ChunkLearner,
    ForestLearner,
    Holdout,
    MultiViewStackingLearner,
    Repeated,
    TimeSeries,
    assign_views,
)
from orangecontrib.multiview.core.stacking.build import COMBINERS
from orangecontrib.multiview.estimators import (
    ChunkClassifier,
    MultiViewStackingClassifier,
    MultiViewStackingRegressor,
)

from ..apis import as_table, two_views

pytestmark = pytest.mark.filterwarnings("ignore:.*too weak to boost")


class Case:
    """Random data, with whichever awkward features the seed gives it."""

    def __init__(self, seed):
        self.generator = generator = np.random.default_rng(seed)
        n_rows, self.n_classes = generator.integers(40, 90), self.pick(0, 2, 2, 3, 5)
        codes = generator.permutation(n_rows) % (self.n_classes or 7)
        self.y = np.array([f"c{code}" for code in codes], dtype=object) if self.n_classes else codes * 1.5
        self.views, columns = {}, {}
        for view in "abcd"[: generator.integers(1, 5)]:
            self.views[view] = names = [f"{view}_{i}" for i in range(generator.integers(1, 5))]
            scale = 10.0 ** generator.integers(-3, 4)
            columns |= {
                name: scale * (generator.normal(size=n_rows) + codes * generator.random()) for name in names
            }
        self.X = pd.DataFrame(columns)
        self.messy = self.pick(False, True)
        if self.messy:
            self.X = self.X.mask(generator.random(self.X.shape) < 0.05)
            self.X.loc[generator.random(n_rows) < 0.2, self.views["a"]] = np.nan
            self.X["a_0"] = pd.qcut(self.X["a_0"], 3, ["low", "middle", "high"]).astype(object)
        self.weights = self.pick(None, None, generator.integers(0, 4, n_rows).astype(float))
        self.roles = self.pick({}, {}, {"group": "who"}, {"time": "when"})
        if "group" in self.roles:
            self.X["who"] = [f"s{row % 9}" for row in range(n_rows)]
        if "time" in self.roles:
            self.X["when"] = generator.integers(0, 60, n_rows).astype(float)

    def pick(self, *options):
        return options[self.generator.integers(len(options))]

    def estimators(self):
        if self.messy:  # in scikit-learn, a learner gets the frame as it is
            return [ChunkClassifier(chunk_limit=5)] if self.n_classes else []
        if self.n_classes:
            boosted = HistGradientBoostingClassifier(max_iter=3)
            return [GaussianNB(), KNeighborsClassifier(1), DecisionTreeClassifier(max_features=1), boosted]
        boosted = HistGradientBoostingRegressor(max_iter=3)
        return [Ridge(), KNeighborsRegressor(1), DecisionTreeRegressor(max_features=1), boosted]

    def orange_learners(self):
        tree = modelling.TreeLearner(max_depth=3)
        ours = [BaggedLearner(tree, 3), BaggedLearner(t=50), BoostedLearner(t=3), ForestLearner(4)]
        return [
            tree,
            modelling.RandomForestLearner(n_estimators=3),
            *ours,
            *[ChunkLearner(chunk_limit=5)] * bool(self.n_classes),
        ]

    def stack_options(self, learners):
        on_top = DecisionTreeClassifier(max_depth=3) if self.n_classes else Ridge()
        blendings = [
            "auto",
            "auto",
            "kfold",
            Repeated(2),
            Holdout(0.3),
            Holdout(0.4, refit=False),
            TimeSeries(),
        ]
        options = {
            "learners": {
                view: [self.pick("auto", *learners) for _ in range(self.pick(1, 1, 2))] for view in self.views
            },
            "meta_learner": self.pick(*COMBINERS, on_top, on_top),
            "blending": self.pick(*blendings),
            "k": self.pick(2, 3, 4),
            "all_views": self.pick(True, False),
            "random_state": int(self.generator.integers(100)),
        }
        if options["meta_learner"] is on_top:
            options["meta_features"] = self.pick("probabilities", "labels", "paper")
        return options

    def check(self, predictions, *others):
        assert predictions.shape == ((len(self.y), self.n_classes) if self.n_classes else self.y.shape)
        assert np.isfinite(predictions).all()
        if self.n_classes:
            assert predictions.min() >= 0
            assert predictions.sum(axis=1) == pytest.approx(1)
        for other in others:
            assert other == pytest.approx(predictions, abs=1e-9)


@pytest.mark.parametrize("seed", range(40))
def test_a_scikit_learn_stack(seed):
    case = Case(seed)
    kind = MultiViewStackingClassifier if case.n_classes else MultiViewStackingRegressor
    options = case.stack_options(case.estimators())
    inputs = case.X, case.y, case.weights, options
    before = pickle.dumps(inputs[1:]), case.X.copy()
    alone, parallel = (kind(case.views, **options, **case.roles, n_jobs=n).fit(*inputs[:3]) for n in (1, 2))

    def predict(model, X):
        return model.predict_proba(X) if case.n_classes else model.predict(X)

    case.check(
        predict(alone, case.X),
        predict(parallel, case.X),
        predict(alone, case.X.sample(frac=1, axis=1, random_state=seed)),
        predict(pickle.loads(pickle.dumps(alone)), case.X),
        np.concatenate([predict(alone, case.X[:1]), predict(alone, case.X[1:])]),
    )
    assert pickle.dumps(inputs[1:]) == before[0]
    pd.testing.assert_frame_equal(case.X, before[1])


@pytest.mark.parametrize("seed", range(100, 160))
def test_an_orange_learner(seed):
    case = Case(seed)
    stack = MultiViewStackingLearner(**case.stack_options(case.orange_learners()))
    learner = case.pick(
        stack, stack, stack, *case.orange_learners()[2:], BaggedLearner(MultiViewStackingLearner(), 2)
    )
    data = assign_views(as_table(case.X, case.y, case.weights), case.views, **case.roles)

    def content():
        marks = [dict(variable.attributes) for variable in data.domain.attributes + data.domain.metas]
        return pickle.dumps([data.X, data.Y, data.W, data.metas.tolist()]), marks, repr(learner)

    def predict(model, table):
        return model(table, model.Probs if case.n_classes else model.Value)

    before, parallel = content(), deepcopy(learner)
    parallel.n_jobs = 2
    single = deepcopy(learner)
    single.n_jobs = 1
    model = learner(data)
    reordered = data.transform(Domain(data.domain.attributes[::-1], data.domain.class_var))
    case.check(
        predict(model, data),
        predict(single(data), data),
        predict(parallel(data), data),
        predict(model, reordered),
        predict(pickle.loads(pickle.dumps(model)), data),
        np.concatenate([predict(model, data[:1]), predict(model, data[1:])]),
    )
    assert content() == before


@pytest.mark.parametrize("combiner", COMBINERS)
def test_the_order_of_the_training_columns_changes_nothing_for_a_learner_that_draws_none(api, combiner):
    X, y = two_views()
    first, second = (
        api(columns, y, learners=LogisticRegression(tol=1e-10), meta_learner=combiner, k=3)
        for columns in (X, X.iloc[:, ::-1])
    )
    assert second.predict(X) == pytest.approx(first.predict(X), abs=1e-4)
