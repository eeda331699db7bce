"""Survival: accuracy against peers, speed, and whether noise and simulated curves come out right.

The sets are NAME.csv.gz files with features named VIEW__feature, a `duration` and an `event`.
Run alone as: python -m tests.benchmarks.survival FOLDER [SECTION ...]
"""

import shutil
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from Orange.data import table_from_frame
from sklearn.model_selection import StratifiedKFold
from sksurv.ensemble import RandomSurvivalForest

from orangecontrib.multiview import MultiViewStackingLearner, assign_views, evaluate_views
from orangecontrib.multiview.core.survival.curves import censoring_curve, kaplan_meier
from orangecontrib.multiview.core.survival.outcomes import outcomes
from orangecontrib.multiview.core.survival.scores import (
    harrell_c,
    integrated_brier_losses,
    scored_times,
    uno_c,
)
from orangecontrib.multiview.estimators import MultiViewStackingSurvival
from tests.core.survival.cohorts import cohort, follow

from .common import header, row, timed


def load_cohorts(folder):
    """Yield each set's name, features, outcomes and views."""
    for path in sorted(Path(folder).glob("*.csv.gz")) if folder else ():
        frame = pd.read_csv(path, low_memory=False)
        if "duration" in frame:
            frame = frame.dropna(subset=["duration", "event"])
            X = frame.filter(like="__")
            X = X.astype(dict.fromkeys(X.select_dtypes(object), "category")).copy()
            views = {view: f"{view}__*" for view in dict.fromkeys(name.split("__")[0] for name in X)}
            yield path.name.split(".")[0], X, outcomes(frame["event"] > 0, frame["duration"]), views


def cross_validated(X, y, views, seeds):
    """The means over stratified folds of C, the integrated Brier score, and Kaplan-Meier's."""
    times, censoring, scores = scored_times(y), censoring_curve(y), []
    for seed in seeds:
        for train, test in StratifiedKFold(5, shuffle=True, random_state=seed).split(X, y["event"]):
            stack = MultiViewStackingSurvival(views).fit(X.iloc[train], y[train])
            curves = stack.predict_survival_function(X.iloc[test], times), kaplan_meier(y[train])(times)
            briers = [integrated_brier_losses(each, y[test], times, censoring).mean() for each in curves]
            scores.append([stack.score(X.iloc[test], y[test]), *briers])
    return np.mean(scores, axis=0).tolist()


def accuracy(folder):
    header("Set", "C", "Integrated Brier score", "Kaplan-Meier's")
    scores = []
    for name, X, y, views in load_cohorts(folder):
        scores.append(cross_validated(X, y, views, seeds=(0, 1)))
        row(name, *(f"{score:.4f}" for score in scores[-1]))
    if scores:
        row("mean", *(f"{score:.4f}" for score in np.mean(scores, axis=0)))


GLMNET = """
suppressMessages(library(glmnet)); y <- as.matrix(read.csv("y.csv"))
x <- matrix(readBin("x", "double", file.size("x") / 8), nrow = nrow(y), byrow = TRUE)
cat(system.time(suppressWarnings(cv.glmnet(x, y, family = "cox", alpha = 0, nfolds = 5)))[3])
"""


def glmnet_seconds(cells, y):
    """The time of a cross-validated ridge Cox fit, or NaN without R."""
    if not shutil.which("Rscript"):
        return np.nan
    with tempfile.TemporaryDirectory() as folder:
        cells.tofile(Path(folder, "x"))
        times = pd.DataFrame({"time": y["duration"] + 1e-6, "status": y["event"] * 1})  # it refuses zero
        times.to_csv(Path(folder, "y.csv"), index=False)
        return float(
            subprocess.check_output(["Rscript", "-e", GLMNET.strip().replace("\n", "; ")], cwd=folder)
        )


def speed(folder):
    header("Set", "Seconds to fit", "Times as fast as glmnet", "As the forest", "As the forest on all cores")
    for name, X, y, views in load_cohorts(folder):
        complete = pd.get_dummies(X, dtype=float)
        complete = complete.fillna(complete.mean()).to_numpy()
        ours = timed(MultiViewStackingSurvival(views).fit, X, y, repeats=5)[1]
        forests = (RandomSurvivalForest(n_jobs=n_jobs, random_state=0) for n_jobs in (None, -1))
        peers = [glmnet_seconds(complete, y), *(timed(each.fit, complete, y)[1] for each in forests)]
        row(name, ours, *(seconds / ours for seconds in peers))


def growth(_folder):
    header("Rows", "Seconds to fit", "To predict curves", "To score")
    for n_rows in (12_500, 25_000, 50_000, 100_000):
        X, y, risks, views = cohort(n_rows, (10, 20, 20))
        stack, fitting = timed(MultiViewStackingSurvival(views, n_jobs=-1).fit, X, y)
        times = scored_times(y)
        curves, predicting = timed(stack.predict_survival_function, X, times)
        scores = (harrell_c, risks, y), (uno_c, risks, y), (integrated_brier_losses, curves, y, times)
        row(n_rows, fitting, predicting, sum(timed(*score)[1] for score in scores))


def noise(_folder):
    header("Outcomes permuted", "C on test rows", "Held-out C on training rows")
    generator, scores = np.random.default_rng(0), []
    for seed in range(30):
        X, y, _, views = cohort(300, (5, 2000, 500), seed)
        y = generator.permutation(y)
        stack = MultiViewStackingSurvival(views).fit(X[:100], y[:100])
        held_out = [harrell_c(risks, y[:100]) for risks in stack.meta_features_.to_numpy().T]
        scores.append([stack.score(X[100:], y[100:]), np.mean(held_out)])
    row("100 rows by 2505 columns, 30 runs", *np.mean(scores, axis=0).tolist())


def evaluation(_folder):
    """How often Per-View Evaluation finds something in noise. A test's share should be about 0.05 at most."""
    header("Noise", "C", "Plain log-rank", "Adjusted log-rank", "Chance test", "Baseline test")
    found = []
    for seed in range(150):
        X, _, _, views = cohort(80, (4, 300), seed)
        y = follow(np.zeros(80), np.random.default_rng(1000 + seed))
        table = table_from_frame(pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(y)))
        data = assign_views(table, views, duration="duration", event="event")
        result = evaluate_views(
            data, MultiViewStackingLearner(n_jobs=1), k=5, baseline="view0", permutations=99
        )
        groups = result.risk_groups()
        tests = np.array([groups.log_rank.p_value, groups.p_value, result.p_value]) <= 0.05
        found.append([result.scores.X[-1, 0], *tests, result.baseline_gain().low > 0])
    row("80 rows by 304 columns, 150 runs", *np.mean(found, axis=0).tolist())


def calibration(_folder):
    """The largest gap between predicted and true survival, over fifths of the predicted risk and 3 times."""
    header("Training rows", "Views' widths", "Largest gap", "With the first view missing")
    times = np.array([0.2, 0.7, 1.5])
    for n_rows, widths in [(300, (3, 10)), (300, (5, 1000)), (3000, (3, 10)), (3000, (10, 50, 50))]:
        gaps = []
        for seed in range(20 if n_rows < 1000 else 5):
            X, _, risks, views = cohort(n_rows + 3000, widths, seed)
            y = follow(risks, np.random.default_rng(100 + seed))
            stack = MultiViewStackingSurvival(views).fit(X[:n_rows], y[:n_rows])
            truth = np.exp(-np.outer(np.exp(risks[n_rows:]), times))
            lacking = X[n_rows:].copy()
            lacking[:, views["view0"]] = np.nan
            gaps.append([])
            for cells in (X[n_rows:], lacking):
                errors = stack.predict_survival_function(cells, times) - truth
                gaps[-1].append(errors[np.argsort(stack.predict(cells))].reshape(5, -1, 3).mean(axis=1))
        row(n_rows, ", ".join(map(str, widths)), *np.abs(np.mean(gaps, axis=0)).max(axis=(1, 2)).tolist())


SECTIONS = {each.__name__: each for each in (accuracy, speed, growth, noise, evaluation, calibration)}


def survival(folder, sections=()):
    for name in sections or SECTIONS:
        print(f"\n### {name}\n")
        SECTIONS[name](folder)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    survival(sys.argv[1], sys.argv[2:])
