"""Between Orange's trees and scikit-learn's: a learner's limits one way, and a fitted tree the other."""

from copy import copy
from typing import Any

import numpy as np
from Orange import classification, regression
from Orange.base import Learner, Model
from Orange.classification.tree import SklTreeClassifier
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Variable
from Orange.modelling import Fitter
from Orange.preprocess.impute import ReplaceUnknowns
from Orange.preprocess.transformation import Indicator, Normalizer
from Orange.regression.tree import SklTreeRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ...core.adapters.trees import build_tree, nodes_of
from ...core.ensembles.trees import TreeColumns
from ...core.exceptions import numbered

FEWEST_ROWS_TO_SPLIT = 5
_LIMITS = ("max_depth", "min_samples_leaf", "min_samples_split")


def default_tree(domain: Domain, **limits: Any) -> Any:
    """A scikit-learn tree for the domain's target."""
    kind = DecisionTreeClassifier if domain.has_discrete_class else DecisionTreeRegressor
    return kind(**{"min_samples_split": FEWEST_ROWS_TO_SPLIT, **limits})


def as_tree(learner: Any, domain: Domain) -> Any:
    """A scikit-learn tree with the learner's limits; None if it is no tree."""
    if learner is None:
        return default_tree(domain)
    if not isinstance(learner, Learner):
        return learner if isinstance(learner, DecisionTreeClassifier | DecisionTreeRegressor) else None
    learner = learner.get_learner(domain) if isinstance(learner, Fitter) else learner
    if isinstance(learner, classification.SklTreeLearner | regression.SklTreeRegressionLearner):
        tree = learner.__wraps__(**learner.params)
    elif isinstance(learner, classification.TreeLearner | regression.TreeLearner):
        limits = {name: getattr(learner, name) for name in _LIMITS}
        tree = default_tree(domain, **limits | {"min_samples_split": max(2, learner.min_samples_split)})
    elif isinstance(learner, classification.SimpleTreeLearner):
        tree = default_tree(
            domain, max_depth=learner.max_depth, min_samples_split=max(2, learner.min_instances)
        )
    else:
        return None
    if any(step not in type(learner).preprocessors for step in learner.active_preprocessors):
        raise ValueError(
            f"A forest cannot run the preprocessors of '{learner.name}'. "
            "Remove them, or choose Bagging as the method."
        )
    return tree


def completed_variables(for_trees: TreeColumns, sources: list[Variable]) -> list[Variable]:
    """The columns that the trees saw, as variables that Orange can compute from the `sources`."""
    completion = for_trees.completion
    assert completion.means is not None
    indicators = [
        (sources[position], code) for position, codes in completion.categories.items() for code in codes
    ]
    plain = [sources[position] for position in completion.numeric]
    columns = [_indicator(*pair) for pair in indicators]
    columns += [_indicator(v, len(v.values) - 1) if len(getattr(v, "values", ())) == 2 else v for v in plain]
    names = numbered(
        column.name + " (rescaled)" * bool(factor != 1)
        for column, factor in zip(columns, for_trees.factors, strict=True)
    )
    variables = []
    for name, column, mean, *scaling in zip(
        names, columns, completion.means, for_trees.offsets, for_trees.factors, strict=True
    ):
        filled = ContinuousVariable(name, compute_value=ReplaceUnknowns(column, mean), sparse=column.sparse)
        variables.append(filled if scaling == [0, 1] else filled.copy(Normalizer(filled, *scaling)))
    return variables


def _indicator(variable: DiscreteVariable, code: int) -> Variable:
    name = f"{variable.name}={variable.values[code]}"
    return ContinuousVariable(name, compute_value=Indicator(variable, code), sparse=variable.sparse)


def as_model(tree: Any, variables: list[Variable], original: Domain) -> Model:
    """A copy of a fitted tree, as the model that Orange's viewers take. They reorder its branches."""
    target, tree = original.class_var, copy(tree)
    values = tree.tree_.value
    if target.is_discrete:  # the viewers expect a column for every class, even one that no row has
        values = np.zeros((tree.tree_.node_count, 1, len(target.values)))
        values[:, :, tree.classes_] = tree.tree_.value
        tree.classes_, tree.n_classes_ = np.arange(len(target.values)), len(target.values)
    tree.tree_ = build_tree(nodes_of(tree.tree_), tree.tree_.max_depth, tree.tree_.n_features, values)
    model = (SklTreeClassifier if target.is_discrete else SklTreeRegressor)(tree)
    model.domain, model.original_domain = Domain(variables, target), original
    return model
