"""Knowledge Chunks beside Orange's CN2 and imodels' RuleFit, which must be installed by hand."""

import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
from Orange.classification import CN2Learner
from Orange.data import Table
from Orange.preprocess import Continuize, Impute
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier

from orangecontrib.multiview import ChunkLearner
from orangecontrib.multiview.core.chunks import trainer
from orangecontrib.multiview.estimators import ChunkClassifier

from ..apis import as_table
from .common import header, row, timed

#: Rows, columns, parameters.
SHAPES = [(100_000, 50, {}), (100_000, 50, {"preproc": "qcut5"}), (200, 5000, {"max_len": None})]


def tables(sets):
    yield from ((name, Table(name)) for name in ("heart_disease", "titanic"))
    for name, load in (("breast_cancer", datasets.load_breast_cancer), ("wine", datasets.load_wine)):
        X, y = load(return_X_y=True, as_frame=True)
        yield name, as_table(X, y.astype(str))
    for name in [name for name in ("dermatology", "htad") if name in sets] or ["iris"]:
        yield name, as_table(sets[name].X, sets[name].y.astype(str))


def orange(learner, count):
    def fit(train):
        model = learner(train)
        return lambda test: model(test, model.Probs), count(model)

    return fit


def rule_fit(train):
    """With categories one-hot encoded and gaps filled; for several classes, one against the rest."""
    from imodels import RuleFitClassifier

    train = Continuize()(Impute()(train))
    model = OneVsRestClassifier(RuleFitClassifier(random_state=0)).fit(train.X, train.Y)
    n_terms = sum(np.count_nonzero(each.coef) for each in model.estimators_)
    return lambda test: model.predict_proba(test.transform(train.domain).X), n_terms


def cross_validated(fit, data):
    """The means over five folds of accuracy, AUC, log loss, rules, seconds, and seconds of CPU time."""
    figures = []
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(data.X, data.Y):
        cpu = time.process_time()
        (predict, n_rules), seconds = timed(fit, data[train])
        cpu = time.process_time() - cpu
        chances, y = predict(data[test]), data.Y[test]
        auc = roc_auc_score(y, chances[:, 1] if chances.shape[1] == 2 else chances, multi_class="ovr")
        figures.append(
            [np.mean(chances.argmax(axis=1) == y), auc, log_loss(y, chances), n_rules, seconds, cpu]
        )
    return np.mean(figures, axis=0)


def searching_once(train):
    """The shortcut that we do not take: the folds that choose the strength reuse the chunks of all rows."""
    first, search = [], trainer.enumerate_chunks

    def once(*arguments):
        first[:] = first or [search(*arguments)]
        return first[0]

    with patch.object(trainer, "enumerate_chunks", once):
        return ours(train)


ours = orange(ChunkLearner(), lambda model: model.n_chunks())


def large(n_rows, n_columns, parameters):
    import resource  # not on Windows

    warnings.simplefilter("ignore")
    X, y = datasets.make_classification(
        n_rows + 2000, n_columns, n_informative=10, shuffle=False, random_state=0
    )
    train, test = np.split(np.random.default_rng(0).permutation(len(y)), [n_rows])
    model, seconds = timed(ChunkClassifier(**parameters).fit, X[train], y[train])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    boosting = HistGradientBoostingClassifier(random_state=0).fit(X[train], y[train])
    scores = (f"{each.score(X[test], y[test]):.3f}" for each in (model, boosting))
    return f"{seconds:.1f} s", f"{peak / 1e9:.2f} GB", model.exact_up_to_ or "all", model.n_chunks(), *scores


def chunks(sets):
    learners = {"Chunks": ours, "CN2": orange(CN2Learner(), lambda model: len(model.rule_list))}
    if find_spec("imodels"):
        learners["RuleFit"] = rule_fit
    else:
        print("RuleFit is left out: pip install imodels\n")
    header("Set", "Learner", "Accuracy", "AUC", "Rules", "Fit", "CPU time")
    for name, data in tables(sets):
        for title, fit in learners.items():
            accuracy, auc, _, n_rules, seconds, cpu = cross_validated(fit, data)
            row(
                name,
                title,
                f"{accuracy:.3f}",
                f"{auc:.3f}",
                f"{n_rules:.0f}",
                f"{seconds:.2f} s",
                f"{cpu:.2f} s",
            )

    print()
    header("Set", "Log loss", "Chunks", "Log loss, searching once", "Chunks, searching once")
    noise = datasets.make_classification(200, 40, flip_y=1, random_state=0)
    for name, data in (next(tables(sets)), ("random labels", Table.from_numpy(None, *noise))):
        figures = (cross_validated(fit, data)[2:4] for fit in (ours, searching_once))
        row(name, *(text for loss, count in figures for text in (f"{loss:.3f}", f"{count:.0f}")))

    print()
    header(
        "Rows",
        "Columns",
        "Parameters",
        "Fit",
        "Peak memory",
        "Exact up to",
        "Chunks",
        "Accuracy",
        "Boosting's",
    )
    for n_rows, n_columns, parameters in SHAPES:
        with ProcessPoolExecutor(1, get_context("forkserver")) as process:
            figures = process.submit(large, n_rows, n_columns, parameters).result()
        row(f"{n_rows:,}", f"{n_columns:,}", parameters or "defaults", *figures)
