"""The scores, curves and Cox fits against scikit-survival's, with and without ties."""

import numpy as np
import pytest
from sksurv import metrics
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.nonparametric import kaplan_meier_estimator

from orangecontrib.multiview.core.survival.cox import PartialLikelihood, survival_at
from orangecontrib.multiview.core.survival.curves import censoring_curve, kaplan_meier, log_rank
from orangecontrib.multiview.core.survival.outcomes import outcomes
from orangecontrib.multiview.core.survival.regression import fit_cox
from orangecontrib.multiview.core.survival.scores import (
    harrell_c,
    integrated_brier_losses,
    scored_times,
    uno_c,
)

EXACT = {"abs": 1e-7}


@pytest.fixture(params=[8, 0], ids=["distinct", "tied"])
def cohort(request):
    """Three columns, a risk and outcomes. Rounding ties both the risks and the durations."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(200, 3))
    event_times = generator.exponential(5 * np.exp(-X @ [1, 0.5, -0.5]))
    ends = generator.uniform(0, 12, 200)
    y = outcomes(event_times < ends, np.minimum(event_times, ends).round(request.param))
    return X, X[:, 0].round(request.param), y


def test_harrells_c(cohort):
    _, risks, y = cohort
    expected = metrics.concordance_index_censored(y["event"], y["duration"], risks)[0]
    assert harrell_c(risks, y) == pytest.approx(expected, **EXACT)
    assert harrell_c(0 * risks, y) == 0.5


def test_c_is_unknown_without_a_comparable_pair():
    assert np.isnan(harrell_c(np.arange(3.0), outcomes([False, True, True], [1, 2, 2])))
    assert harrell_c(np.arange(3.0), outcomes([True, False, True], [2, 2, 2])) == 0.5


def test_unos_c(cohort):
    _, risks, y = cohort
    expected = metrics.concordance_index_ipcw(y[:150], y[100:], risks[100:], tau=7)[0]
    assert uno_c(risks[100:], y[100:], 7, censoring_curve(y[:150])) == pytest.approx(expected, **EXACT)


def test_the_integrated_brier_score(cohort):
    _, risks, y = cohort
    times = scored_times(y)
    survival = np.exp(-np.outer(np.exp(risks), times / 5))
    expected = metrics.integrated_brier_score(y, y, survival, times)
    assert integrated_brier_losses(survival, y, times).mean() == pytest.approx(expected, **EXACT)


def test_kaplan_meier(cohort):
    y = cohort[2]
    times, expected = kaplan_meier_estimator(y["event"], y["duration"])
    assert kaplan_meier(y)(np.r_[-1, times]) == pytest.approx(np.r_[1, expected], **EXACT)


def test_the_log_rank_test(cohort):
    X, _, y = cohort
    groups = np.digitize(X[:, 1], [-0.5, 0.5])
    statistic, p_value = compare_survival(y, groups)
    assert log_rank(y, groups) == pytest.approx((statistic, 2, p_value), rel=1e-7)
    assert np.isnan(log_rank(y, 0 * groups).p_value)


def test_repeating_a_subject_is_no_evidence_for_the_log_rank_test(cohort):
    X, _, y = cohort
    groups, subjects = (X[:, 1] > 0).astype(int), np.arange(len(y))
    once, repeated = (log_rank(y.repeat(n), groups.repeat(n), subjects.repeat(n)).statistic for n in (1, 5))
    assert repeated == pytest.approx(once)
    assert once == pytest.approx(log_rank(y, groups).statistic, rel=0.2)


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("alpha", [0, 5])
def test_the_cox_fit(cohort, ties, alpha):
    X, _, y = cohort
    expected = CoxPHSurvivalAnalysis(alpha, ties=ties, tol=1e-14).fit(X, y)
    likelihood = PartialLikelihood(y, ties=ties)
    coefficients = fit_cox(X.T, likelihood, alpha * np.eye(3))
    assert coefficients == pytest.approx(expected.coef_, **EXACT)
    risks = X @ coefficients
    assert likelihood.row_losses(risks).sum() == pytest.approx(likelihood.loss(risks))
    if ties == "breslow":  # the only baseline that scikit-survival has
        curves = survival_at(likelihood.baseline_hazard(risks), risks, expected.unique_times_)
        assert curves == pytest.approx(expected.predict_survival_function(X, return_array=True), **EXACT)


def test_a_coefficient_that_may_not_be_negative_drops_out(cohort):
    X, _, y = cohort
    without = CoxPHSurvivalAnalysis(ties="efron", tol=1e-14).fit(X[:, :2], y).coef_
    bounded = fit_cox(X.T, PartialLikelihood(y), np.zeros((3, 3)), non_negative=True)
    assert bounded == pytest.approx([*without, 0], **EXACT)


def test_a_weight_counts_as_so_many_rows(cohort):
    X, risks, y = cohort
    weights = np.arange(len(y)) % 3 + 1
    rows = np.arange(len(y)).repeat(weights)
    assert harrell_c(risks, y, weights) == pytest.approx(harrell_c(risks[rows], y[rows]))
    assert kaplan_meier(y, weights).values == pytest.approx(kaplan_meier(y[rows]).values)
    weighted = fit_cox(X.T, PartialLikelihood(y, weights, "breslow"), np.eye(3))
    assert weighted == pytest.approx(
        fit_cox(X[rows].T, PartialLikelihood(y[rows], ties="breslow"), np.eye(3))
    )
