from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from orangecontrib.multiview.core.targets import Folding
from orangecontrib.multiview.core.targets.ranking import chance_average_precision, ranking_scores


@pytest.mark.parametrize("decimals", [1, 9])
def test_one_fold_is_scored_as_by_scikit_learn(decimals):
    generator = np.random.default_rng(0)
    positive = generator.random(300) < 0.2
    values = (generator.random(300) + 0.3 * positive).round(decimals)
    expected = roc_auc_score(positive, values), average_precision_score(positive, values)
    for folding in (None, Folding(np.zeros(300, int), even=False)):
        assert ranking_scores(values, positive, folding) == pytest.approx(expected)


def test_the_offsets_of_folds_are_no_skill():
    generator, folds = np.random.default_rng(0), np.repeat(np.arange(4), 500)
    shares, folding = 0.1 + 0.25 * folds, Folding(folds, even=False)
    positive = generator.random(2000) < shares
    assert roc_auc_score(positive, shares) > 0.75
    for values in (shares, -shares, shares + 0.01 * generator.random(2000)):
        auc, precision = ranking_scores(values, positive, folding)
        assert (auc, precision) == pytest.approx((0.5, positive.mean()), abs=0.03)
    assert ranking_scores(positive + shares, positive, folding) == pytest.approx((1, 1))
    # Offsets that mix up the classes do count against a model, as they would on new subjects.
    assert ranking_scores(positive - 5 * shares, positive, folding)[0] < 0.7
    assert np.isnan(ranking_scores(shares, folds > 1, folding)).all()


def test_chance_is_the_mean_over_all_rankings():
    rankings = [np.isin(range(7), chosen) for chosen in combinations(range(7), 3)]
    mean = np.mean([average_precision_score(positive, range(7)) for positive in rankings])
    assert chance_average_precision(3, 7) == pytest.approx(mean)


def test_few_cases_are_ranked_only_within_their_folds():
    generator, folds = np.random.default_rng(0), np.repeat(np.arange(5), 8)
    positive = np.tile([True] * 3 + [False] * 5, 5)
    values = (generator.random(40) + 0.3 * positive).round(1)
    by_fold = np.mean([roc_auc_score(positive[folds == i], values[folds == i]) for i in range(5)])
    rescaled = values * (1 + folds) + 10 * folds
    assert ranking_scores(rescaled, positive, Folding(folds, True, few=True))[0] == pytest.approx(by_fold)
    assert ranking_scores(rescaled, positive, Folding(folds, True))[0] < by_fold - 0.03
