"""Whether Per-View Evaluation's figures are honest, by simulation. See doc/evaluation.md."""

import sys
import warnings
from collections import defaultdict

import numpy as np
from scipy.special import softmax
from scipy.stats import sem
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge

from orangecontrib.multiview import MultiViewStackingLearner, evaluate_views

from ..designs import STUDIES
from .common import header, row

#: On noise, with an effect in the clinical view, and with one in both views.
RUNS = {"Linear": (40, 20, 10), "Auto": (10, 5, 2)}
ERRORS = ("LogLoss", "RMSE", "MAE", "R2", "MSE")
COLUMNS = (
    "Study",
    "Stack's AUC on noise",
    "Most above chance",
    "Most below chance",
    "Coverage on noise: scores",
    "gains",
    "With an effect: scores",
    "gains",
    "False claims: chance",
    "baseline",
    "Power: chance",
    "baseline",
)
PERMUTATIONS, EFFECT = 199, 1.5
NEW_ROWS, NEW_WIDE_ROWS = 4000, 800


class Centroids(ClassifierMixin, BaseEstimator):
    """A linear classifier for columns of unit variance that fits in microseconds: shrunken class means."""

    def fit(self, X, y):
        X, (self.classes_, sizes) = np.asarray(X), np.unique(y, return_counts=True)
        self.centre_ = X.mean(axis=0)
        sums = (self.classes_[:, None] == np.asarray(y)) @ (X - self.centre_)
        self.means_ = sums / (sizes[:, None] + np.sqrt(X.shape[1]))
        self.biases_ = np.log(sizes) - (self.means_**2).sum(axis=1) / 2
        return self

    def predict_proba(self, X):
        return softmax((np.asarray(X) - self.centre_) @ self.means_.T + self.biases_, axis=1)


def figures(evaluation):
    """Every estimate that the widget can show, by its kind, its subject and its score."""
    found, loss = evaluation.comparison, evaluation.score_named().name
    kinds = {
        "score": found.scores | {len(each.views): each.scores for each in found.best_subsets},
        "gain": {
            **{f"unique {view}": each for view, each in found.unique.items()},
            **{f"Shapley {view}": each for view, each in found.shapley.items()},
            **({"all views": found.all_views} if found.all_views else {}),
            "best view": {loss: found.best_view.gain[loss]},
            "concatenation": {loss: found.concatenation.gain[loss]},
            "baseline": found.baseline.gain,
            "one view": found.best_subsets[0].gain,
        },
    }
    return {
        (kind, subject, score): estimate
        for kind, subjects in kinds.items()
        for subject, estimates in subjects.items()
        for score, estimate in estimates.items()
    }


def simulate(study, learner, seeds, clinic=0.0, omics=0.0, with_truth=True, **options):
    """Each run's evaluation, and the true value of each figure.

    The truth is what models trained on the whole study score on many new cases. Under drift there are no
    such cases, so it is the figure's mean over the runs.
    """
    learner, runs = MultiViewStackingLearner(learner, n_jobs=1), []
    new_cases = (NEW_WIDE_ROWS if study.width > 100 else NEW_ROWS) // study.visits
    for seed in seeds:
        data, truth = study.draw(seed, clinic, omics), None
        evaluation = evaluate_views(data, learner, baseline="clinic", permutations=PERMUTATIONS, **options)
        if with_truth and not study.drift:
            new = study.draw(seed, clinic, omics, new_cases)
            on_new = figures(evaluate_views(data, learner, baseline="clinic", test_data=new))
            truth = {key: estimate.value for key, estimate in on_new.items()}
        runs.append((evaluation, truth))
    if with_truth and study.drift:
        shown = [figures(evaluation) for evaluation, _ in runs]
        means = {key: np.nanmean([each[key].value for each in shown]) for key in shown[0]}
        runs = [(evaluation, means) for evaluation, _ in runs]
    return runs


def over_chance(runs):
    """By how much each figure beats guessing, as a mean and its standard error. A gain is over zero."""
    excess = defaultdict(list)
    for evaluation, _ in runs:
        for (kind, subject, score), estimate in figures(evaluation).items():
            sign = 1 if evaluation.score_named(score).higher_is_better else -1
            over = (
                sign * (estimate.value - evaluation.comparison.chance[score])
                if kind == "score"
                else estimate.value
            )
            excess[kind, subject, score].append(over)
    return {key: (np.nanmean(values), sem(values, nan_policy="omit")) for key, values in excess.items()}


def coverage(runs):
    """For each kind of figure and each score, the share of intervals that hold the truth."""
    hits = defaultdict(list)
    for evaluation, truth in runs:
        for key, (value, low, high) in figures(evaluation).items():
            if not np.isnan(value):
                hits[key[0], key[2]].append(low <= truth[key] <= high)
    return {key: np.mean(values) for key, values in hits.items()}


def claims(runs):
    """The shares of runs that claim to beat chance, and that claim a gain over the baseline."""
    return (
        np.mean([evaluation.p_value <= 0.05 for evaluation, _ in runs]),
        np.mean([evaluation.findings[1].startswith("The other views add") for evaluation, _ in runs]),
    )


def _named(key):
    return ", ".join(f"best {part}" if isinstance(part, int) else part for part in key[1:])


def _extreme(excess, choose):
    key = choose(excess, key=excess.get, default=None)
    return "" if key is None else "{:+.3f} ± {:.3f} ({})".format(*excess[key], _named(key))


def _least_coverage(runs, kind):
    shares = {key: share for key, share in coverage(runs).items() if key[0] == kind}
    key = min(shares, key=shares.get)
    return f"{shares[key]:.0%} ({_named(key)})"


def honesty(_sets=None, learners=tuple(RUNS)):
    for name in learners:
        n_noise, n_clinical, n_both = RUNS[name]
        print(f"\n{name}: {n_noise} runs on noise, {n_clinical} with a clinical effect, {n_both} with both\n")
        header(*COLUMNS)
        for title, study in STUDIES.items():
            learner = None if name == "Auto" else Ridge() if study.numeric else Centroids()
            noise = simulate(study, learner, range(n_noise))
            clinical = simulate(study, learner, range(1000, 1000 + n_clinical), EFFECT)
            both = simulate(study, learner, range(n_both), EFFECT, EFFECT, with_truth=False)
            excess = over_chance(noise)
            # A model that fits noise really is worse than guessing in its errors.
            bounded = {
                key: each for key, each in excess.items() if key[0] == "score" and key[2] not in ERRORS
            }
            auc = excess.get(("score", "Stack", "AUC"))
            row(
                title,
                f"{0.5 + auc[0]:.3f} ± {auc[1]:.3f}" if auc else "",
                _extreme(excess, max),
                _extreme(bounded, min),
                *(_least_coverage(runs, kind) for runs in (noise, clinical) for kind in ("score", "gain")),
                *(f"{share:.0%}" for share in (claims(noise)[0], claims(noise + clinical)[1])),
                *(f"{share:.0%}" for share in (claims(clinical)[0], claims(both)[1])),
            )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    honesty(learners=sys.argv[1:] or tuple(RUNS))
