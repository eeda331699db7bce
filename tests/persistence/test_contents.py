"""A saved model names one module of ours, holds no meta values, and by default no scikit-learn object."""

import copy
import gzip
import io
import pickle
import pkgutil
from importlib import import_module

import numpy as np
import pytest
from Orange import classification
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.modelling import ConstantLearner
from Orange.preprocess import Impute, impute
from Orange.preprocess.transformation import Indicator
from Orange.projection import PCA

from orangecontrib import multiview
from orangecontrib.multiview import persistence
from orangecontrib.multiview.estimators import MultiViewStackingClassifier
from orangecontrib.multiview.persistence.tags import PACKAGE, TAGS

from ..apis import VIEWS, as_table, two_views
from ..stored.make import all_models, marked_table
from ..stored.reading import DEFAULT_MODELS
from ..stored.test_formats import MODELS

Stack = multiview.MultiViewStackingLearner
FIRST_DAY = 1_700_000_001.25


def modules_named(saved):
    modules = set()

    class Scanner(pickle.Unpickler):
        def find_class(self, module, name):
            modules.add(module)
            return super().find_class(module, name)

    Scanner(io.BytesIO(saved)).load()
    return modules


def ours(modules):
    return {module for module in modules if module.startswith("orangecontrib")}


def holds_a_day(saved):
    days = FIRST_DAY + np.arange(36)
    return any(day.tobytes() in saved or day.byteswap().tobytes() in saved for day in days)


def with_secrets(table):
    """The table with subjects, wards and remarks that contain "secret", and times that are easy to find."""
    subject = DiscreteVariable("subject", [f"secret subject {number}" for number in range(9)])
    subject.attributes["multiview_role"] = "group"
    metas = [
        subject,
        table.domain["day"],
        DiscreteVariable("ward", ["secret ward"]),
        StringVariable("remark"),
    ]
    cells = np.array([[row // 4, FIRST_DAY + row, 0, "secret remark"] for row in range(36)], dtype=object)
    return Table.from_numpy(
        Domain(table.domain.attributes, table.domain.class_var, metas), table.X, table.Y, cells
    )


@pytest.fixture(scope="module")
def study():
    table = with_secrets(marked_table())
    assert b"secret" in pickle.dumps(table.domain)
    assert holds_a_day(pickle.dumps(table.get_column("day")))
    return table


@pytest.mark.filterwarnings("ignore")
def test_every_kind_of_model(study):
    models = all_models(study)
    assert set(DEFAULT_MODELS) < set(models)
    models["one view"] = models["stack"].view_models["3-4"]
    for name, model in models.items():
        saved = pickle.dumps(model)
        modules = modules_named(saved)
        assert ours(modules) == {persistence.__name__}, name
        assert b"secret" not in saved, name
        assert not holds_a_day(saved), name
        if name in DEFAULT_MODELS:
            assert {module.split(".")[0] for module in modules}.isdisjoint({"sklearn", "pandas"}), name


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "path", [path for path in MODELS if "format-1" in path.parent.name], ids=lambda p: p.name
)
def test_saving_a_format_1_model_again_cleans_it(path):
    old = gzip.decompress(path.read_bytes())
    model = pickle.loads(old)
    saved = pickle.dumps(model)
    assert ours(modules_named(saved)) == {persistence.__name__}
    if isinstance(model, Model) and "subject" in model.domain:
        last_subject = b"\x8c\x02s8"  # as pickle writes the text "s8"
        assert last_subject in old
        assert last_subject not in saved


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "change",
    [lambda data: PCA(n_components=4)(data)(data), Impute(impute.Model(ConstantLearner()))],
)
def test_columns_that_were_computed_upstream_hide_no_metas(study, change):
    computed = change(study)
    model = Stack(views=[[0, 1], [2, 3]])(computed)
    saved = pickle.dumps(model)
    assert b"secret" not in saved
    assert pickle.loads(saved)(study, Model.Probs) == pytest.approx(model(study, Model.Probs))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "learner",
    [
        classification.CN2Learner(),
        classification.KNNLearner(),
        classification.SimpleTreeLearner(),
        classification.CalibratedLearner(classification.NaiveBayesLearner()),
        multiview.BaggedLearner(Stack(k=2), 2),
    ],
    ids=lambda learner: learner.name,
)
def test_a_learner_inside_hides_no_metas(study, learner):
    model = Stack(learner, k=2)(study)
    saved = pickle.dumps(model)
    assert b"secret" not in saved
    assert pickle.loads(saved)(study, Model.Probs) == pytest.approx(model(study, Model.Probs))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("learner", [Stack(), multiview.ForestLearner(2)])
def test_a_subject_among_the_features_is_not_saved_either(study, learner):
    domain = study.domain
    table = study.transform(Domain([*domain.attributes, domain["subject"]], domain.class_var))
    model = learner(table)
    saved = pickle.dumps(model)
    assert b"secret" not in saved
    for data in (table, table.X):
        assert pickle.loads(saved)(data, Model.Probs) == pytest.approx(model(table, Model.Probs))


def test_the_estimators_save_no_groups_times_or_row_names():
    X, y = two_views(36)
    X = X.assign(subject=[f"secret {row // 4}" for row in range(36)], day=FIRST_DAY + np.arange(36))
    X.index = [f"secret row {row}" for row in range(36)]
    saved = pickle.dumps(MultiViewStackingClassifier(VIEWS, group="subject", time="day").fit(X, y))
    assert b"secret" not in saved
    assert not holds_a_day(saved)


def test_the_codes_of_the_groups_do_not_follow_their_names():
    X, y = two_views(36)
    names = np.repeat(list("ihgfedcba"), 4)
    model = MultiViewStackingClassifier(VIEWS).fit(X, y, groups=names)
    assert model.stack_.held_out.data.groups.tolist() == (np.arange(36) // 4).tolist()


@pytest.mark.filterwarnings("ignore")
def test_saving_and_copying_leave_the_model_as_it_was(study):
    model = Stack()(study)
    pickle.dumps(model), copy.deepcopy(model), copy.copy(model)
    assert model.domain is study.domain
    assert model.meta_features().domain.metas == study.domain.metas


class Subclass(MultiViewStackingClassifier):
    pass


def test_a_subclass_is_saved_as_itself():
    X, y = two_views(36)
    assert type(pickle.loads(pickle.dumps(Subclass(VIEWS).fit(X, y)))) is Subclass


def test_a_table_of_chunk_features_names_one_module():
    data = as_table(*two_views(36))
    saved = pickle.dumps(multiview.ChunkLearner(chunk_limit=3)(data).chunk_features(data, all=True))
    assert ours(modules_named(saved)) == {persistence.__name__}


@pytest.mark.parametrize("tag", TAGS)
def test_a_tag_and_its_format_1_name_lead_to_the_same_class(tag):
    kind, module = persistence.class_of(tag), TAGS[tag].format_1_module
    assert persistence.tag_of(kind) == tag
    assert module is None or getattr(import_module(f"{PACKAGE}.{module}"), kind.__name__) is kind


def test_every_class_that_can_be_saved_has_a_tag():
    for layer in ("core", "learners", "estimators"):
        for found in pkgutil.walk_packages(
            import_module(f"{PACKAGE}.{layer}").__path__, f"{PACKAGE}.{layer}."
        ):
            import_module(found.name)

    def leaves(kind):
        inner = [each for each in kind.__subclasses__() if each.__module__.startswith(PACKAGE)]
        return [leaf for each in inner for leaf in leaves(each)] or [kind]

    untagged = {
        kind.__name__ for kind in leaves(persistence.Saved) if not persistence.tag_of(kind.saved_as or kind)
    }
    assert untagged == {"_Unopened"}  # it is saved as the predictor that it stands for


@pytest.mark.filterwarnings("ignore")
def test_a_meta_that_was_computed_from_another_is_not_saved(study):
    domain = study.domain
    site = ContinuousVariable("site", compute_value=Indicator(domain["ward"], 0))
    table = study.transform(Domain(domain.attributes, domain.class_var, [*domain.metas, site]))
    assert b"secret" not in pickle.dumps(Stack()(table))
