"""Whether Per-View Evaluation's figures are honest, by simulation. See doc/evaluation.md."""

import sys
import warnings
from collections import defaultdict

import numpy as np
from Orange.data import Table
from scipy.special import softmax
from scipy.stats import sem
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import Ridge

from orangecontrib.multiview import MultiViewStackingLearner, evaluate_views
from orangecontrib.multiview.core.evaluation.design import Design, is_shared, units_of
from orangecontrib.multiview.core.parallel import no_progress
from orangecontrib.multiview.core.splitters import Fold
from orangecontrib.multiview.learners.evaluation import fitting

from ..designs import STUDIES
from .common import header, row

#: On noise, with an effect in the clinical view, and with one in both views.
RUNS = {"Auto": (200, 100, 40), "Linear": (100, 50, 20)}
#: Auto's fits are slow under drift, and any on 5000 columns, so these have half as many runs.
SLOW = ("drift, 300 rows", "5000 columns, 60 rows")
#: Luck gives every model the same in these scores. In the others it depends on what a model predicts.
FIXED_CHANCE = ("AUC", "Balanced CA", "MCC", "Harrell's C", "Uno's C")
#: A model that fits noise really has larger errors than a guess, so these can only be held from one side.
ERRORS = ("LogLoss", "RMSE", "MAE", "R2", "MSE", "IBS")
SHUFFLES = 20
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

    The truth is what models trained on the whole study score on many new cases. Under drift it is what each
    fold's models score on many new cases of the fold's period.
    """
    learner, runs = MultiViewStackingLearner(learner, n_jobs=1), []
    new_cases = (NEW_WIDE_ROWS if study.width > 100 else NEW_ROWS) // study.visits
    for seed in seeds:
        data, truth = study.draw(seed, clinic, omics), None
        evaluation = evaluate_views(data, learner, baseline="clinic", permutations=PERMUTATIONS, **options)
        if with_truth:
            new = study.draw(seed, clinic, omics, new_cases)
            if study.drift:
                on_new = _on_new_series(data, learner, new, evaluation.comparison.scoring.design.folds)
            else:
                on_new = evaluate_views(data, learner, baseline="clinic", test_data=new)
            truth = {key: estimate.value for key, estimate in figures(on_new).items()}
        runs.append((evaluation, truth))
    return runs


def _on_new_series(data, learner, new, folds):
    time = new.get_column("case")
    folds = [Fold(train, len(data) + np.flatnonzero(np.isin(time, test))) for train, test in folds]
    task = learner.prepare(Table.concatenate([data, new.transform(data.domain)]))
    study = fitting.Study(learner, task, Design.of(task.data, folds, task.seed), "", False)
    return study.answer(study.fit(no_progress), fitting.Questions(baseline=["clinic"]), no_progress)


def _means(values):
    return {key: (np.nanmean(each), sem(each, nan_policy="omit")) for key, each in values.items()}


def over_guessing(runs):
    """By how much each figure beats the row Guessing, or a gain zero: the mean and its standard error."""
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
    return _means(excess)


def over_luck(runs):
    """The same, but over what luck gives that very model. It leaves out the figures that have no such level.

    Those are the errors, and gains in scores whose luck depends on the model.
    """
    excess = defaultdict(list)
    for evaluation, _ in runs:
        found = evaluation.comparison
        for model, predictions in found.predictions.items():
            lucky = np.nanmean([*_shuffled_scores(found.scoring.design, predictions)], axis=0)
            for score, level in zip(found.scoring.names, lucky, strict=True):
                if score not in ERRORS:
                    excess["score", model, score].append(found.scores[model][score].value - level)
    return _means(excess) | {key: each for key, each in over_guessing(runs).items() if key[2] in FIXED_CHANCE}


def _shuffled_scores(design, predictions):
    """The predictions' scores against shuffled targets. Subjects swap theirs, and periods keep their own."""
    generator, y, folding = np.random.default_rng(0), design.tested.y, design.folding
    _, firsts, units = np.unique(units_of(design.data)[design.rows], return_index=True, return_inverse=True)
    for _ in range(SHUFFLES):
        if not design.is_crossed:
            rows = np.lexsort((generator.random(len(y)), folding.codes))
        elif is_shared(y, units):
            rows = generator.permutation(firsts)[units]
        else:
            by_subject, rows = np.argsort(units, kind="stable"), np.empty(len(y), int)
            rows[by_subject] = generator.permutation(by_subject.reshape(len(firsts), -1)).ravel()
        yield design.data.target.scores(predictions, y[rows], folding)


def coverage(runs):
    """For each figure, the share of its intervals that hold the truth."""
    hits = defaultdict(list)
    for evaluation, truth in runs:
        for key, (value, low, high) in figures(evaluation).items():
            if not np.isnan(value):
                hits[key].append(low <= truth[key] <= high)
    return {key: np.mean(values) for key, values in hits.items()}


def claims(runs):
    """The shares of runs that claim to beat chance, and that claim a gain over the baseline."""
    return (
        np.mean([evaluation.p_value <= 0.05 for evaluation, _ in runs]),
        np.mean([evaluation.findings[1].startswith("The other views add") for evaluation, _ in runs]),
    )


def _named(key):
    return ", ".join(f"best {part}" if isinstance(part, int) else part for part in key[1:])


def _extreme(excess, size):
    key = max(excess, key=lambda key: np.nan_to_num(size(excess[key][0]), nan=np.inf))
    return "{:+.3f} ± {:.3f} ({})".format(*excess[key], _named(key))


def _least_coverage(runs):
    shares = coverage(runs)
    key = min(shares, key=shares.get)
    return f"{shares[key]:.0%} ({_named(key)})"


def _row(title, learner, counts):
    study, (n_noise, n_clinical, n_both) = STUDIES[title], (n // (1 + (title in SLOW)) for n in counts)
    noise = simulate(study, learner, range(n_noise))
    clinical = simulate(study, learner, range(1000, 1000 + n_clinical), EFFECT)
    both = simulate(study, learner, range(n_both), EFFECT, EFFECT, with_truth=False)
    excess, lucky = over_guessing(noise), over_luck(noise)
    return (
        _extreme(excess, float),
        _extreme(lucky, abs) if lucky else "",
        _least_coverage(noise),
        _least_coverage(clinical),
        *(f"{share:.1%}" for share in (claims(noise)[0], claims(noise + clinical)[1])),
        *(f"{share:.0%}" for share in (claims(clinical)[0], claims(both)[1])),
    )


def honesty(_sets=None, learners=tuple(RUNS)):
    for name in learners:
        print("\n{}: {} runs on noise, {} with a clinical effect, {} with both\n".format(name, *RUNS[name]))
        header(
            "Study",
            "Most above Guessing",
            "Farthest from luck",
            "Least coverage: noise",
            "an effect",
            "False claims: chance",
            "baseline",
            "Power: chance",
            "baseline",
        )
        for title, study in STUDIES.items():
            if name == "Auto":
                row(title, *_row(title, None, RUNS[name]))
            elif not study.survival:
                row(title, *_row(title, Ridge() if study.numeric else Centroids(), RUNS[name]))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    honesty(learners=sys.argv[1:] or tuple(RUNS))
