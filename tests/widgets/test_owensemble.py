import pickle
from copy import deepcopy

import numpy as np
import pytest
from AnyQt.QtTest import QTest
from Orange.classification import KNNLearner
from Orange.data import Domain, Table
from Orange.modelling import TreeLearner
from Orange.widgets.visualize.owpythagorastree import OWPythagorasTree
from Orange.widgets.visualize.owpythagoreanforest import OWPythagoreanForest

from orangecontrib.multiview import BaggedLearner, BoostedLearner, ForestLearner, assign_views
from orangecontrib.multiview.widgets.owensemble import OWEnsemble
from orangecontrib.multiview.widgets.stacking.wiring import Wiring

from ..apis import as_table, two_views
from ..learners.ensembles.test_ensembles import subjects


@pytest.fixture
def widget(canvas):
    return canvas.open(OWEnsemble)


@pytest.mark.parametrize(
    ("method", "expected", "curve"),
    [
        ("Bagging", BaggedLearner(TreeLearner()), "Out-of-bag"),
        ("Boosting", BoostedLearner(TreeLearner()), "Training"),
        ("Forest", ForestLearner(base_learner=TreeLearner()), "Out-of-bag"),
    ],
)
def test_each_method_gives_the_model_that_a_script_gets(canvas, widget, iris, method, expected, curve):
    canvas.choose(widget.method_box, method)
    widget = canvas.reopen(widget)
    canvas.send(widget.Inputs.learner, TreeLearner())
    assert type(canvas.output(widget.Outputs.learner)) is type(expected)
    assert canvas.output(widget.Outputs.model) is None
    canvas.send(widget.Inputs.data, iris)
    model, scripted = canvas.output(widget.Outputs.model), expected(iris)
    assert (model(iris, model.Probs) == scripted(iris, model.Probs)).all()
    assert widget.summary.text().startswith(f"{curve} error rate: {scripted.errors[-1]:.3f}")
    assert method in canvas.report(widget)
    canvas.send(widget.Inputs.data, None)
    assert canvas.output(widget.Outputs.model) is None
    assert not widget.plot_view.plot.items()


def test_the_controls_reach_the_learner(canvas, widget):
    widget.controls.members.setValue(3)
    widget.controls.average.click()
    learner = canvas.output(widget.Outputs.learner)
    assert (learner.t, learner.average, learner.name) == (3, True, "Bagged Tree")
    canvas.choose(widget.method_box, "Forest")
    widget.controls.attributes.setValue(2)
    learner = canvas.output(widget.Outputs.learner)
    assert (learner.trees, learner.attributes, learner.name) == (100, 2, "Forest")


def test_the_learner_is_named_as_its_node_unless_a_name_is_typed(canvas, widget):
    widget.setCaption("Ensemble")
    assert canvas.output(widget.Outputs.learner).name == "Bagged Tree"
    widget.setCaption("Second try")
    assert canvas.output(widget.Outputs.learner).name == "Second try"
    QTest.keyClicks(widget.name_edit, "Mine\r")
    assert canvas.output(widget.Outputs.learner).name == "Mine"


def test_a_stack_tells_ensembles_of_one_name_apart_after_relinking():
    wiring = Wiring([], {})
    for index, size in enumerate((5, 50)):
        wiring.insert(index, BaggedLearner(t=size))
    wiring.set_tick("a", 1, False)
    reopened = Wiring(wiring.records, {})
    for index, size in enumerate((50, 5)):
        reopened.insert(index, BaggedLearner(t=size))
    assert [learner.t for learner in reopened.learners(["a"])["a"]] == [50]


def test_the_learner_keeps_subjects_whole_in_a_table_that_has_no_marks(canvas, widget):
    data = subjects()
    canvas.send(widget.Inputs.data, data)
    learner = pickle.loads(pickle.dumps(deepcopy(canvas.output(widget.Outputs.learner))))
    unmarked = data.domain.metas[0].copy()
    unmarked.attributes.clear()
    upstream = data.transform(Domain(data.domain.attributes, data.domain.class_var, [unmarked]))
    assert learner(upstream).oob_score < 0.7 < BaggedLearner()(upstream).oob_score


def test_faults_and_weak_learners_are_shown(canvas, widget):
    canvas.choose(widget.method_box, "Boosting")
    canvas.send(widget.Inputs.learner, KNNLearner(n_neighbors=500))
    canvas.send(widget.Inputs.data, as_table(*two_views(n_classes=6)))
    assert "failed in the ensemble" in str(widget.Error.failed)
    with pytest.warns(UserWarning, match="too weak"):
        canvas.send(widget.Inputs.learner, TreeLearner(max_depth=1))
    assert not widget.Error.active
    assert "kept 1 of 10" in str(widget.Warning.too_weak)


def test_rows_in_time_order_show_the_training_error(canvas, widget):
    X, y = two_views()
    canvas.send(widget.Inputs.data, assign_views(as_table(X.assign(when=np.arange(120.0)), y), time="when"))
    assert widget.summary.text().startswith("Training")
    assert "In cross validation" in widget.summary.text()
    assert widget.Information.in_time.is_shown()


def test_one_subject_is_named_as_the_cause_of_a_training_error(canvas, widget):
    X, y = two_views()
    canvas.send(widget.Inputs.data, assign_views(as_table(X.assign(who=1.0), y), group="who"))
    assert widget.summary.text().startswith("Training")
    assert list(widget.Information.active) == [widget.Information.one_subject]
    canvas.send(
        widget.Inputs.data, assign_views(as_table(X.assign(who=np.arange(120.0) % 2), y), group="who")
    )
    assert not widget.Information.one_subject.is_shown()


@pytest.mark.parametrize("name", ["heart_disease", "housing"])
def test_a_forest_goes_into_pythagorean_forest_and_on_to_a_tree(canvas, name):
    data = Table(name)
    model = ForestLearner(3)(data)
    before = model(data)
    forest, tree = canvas.open(OWPythagoreanForest), canvas.open(OWPythagorasTree)
    canvas.send(forest.Inputs.random_forest, model)
    assert [adapter.num_nodes for adapter in forest.forest.trees] == model.node_counts
    forest.grab()
    forest.list_view.setCurrentIndex(forest.forest_model.index(1))
    canvas.send(tree.Inputs.tree, canvas.output(forest.Outputs.tree))
    left = tree.tree_adapter.get_instances_in_nodes(1)
    assert 0 < len(left) < len(data)
    tree.redraw()
    assert (model(data) == before).all()
    loaded = pickle.loads(pickle.dumps(model))
    assert loaded.node_counts == model.node_counts
    assert not isinstance(loaded, forest.Inputs.random_forest.type)  # it has no rows to show


def test_pythagorean_forest_shows_each_class_though_one_is_unused(canvas):
    forest = canvas.open(OWPythagoreanForest)
    canvas.send(forest.Inputs.random_forest, ForestLearner(2)(Table("iris")[50:]))
    setosa, *others = forest.forest.trees[0].get_distribution(0)[0]
    assert setosa == 0
    assert others == pytest.approx([0.5, 0.5], abs=0.2)
