"""Auto finds a few useful columns among many, and finds nothing in noise."""

import numpy as np
import pytest

from .problems import fitted_stack, score


def test_a_few_shifted_columns_among_thousands():
    y = np.arange(600) % 2
    X = np.random.default_rng(0).normal(size=(600, 3000))
    X[:, ::500] += 1.2 * y[:, None]
    assert score(X, y, 150, [range(1500), range(1500, 3000)]) > 0.87


def test_a_few_linear_effects_on_a_number():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(400, 2000))
    assert score(X, X[:, ::400].sum(axis=1) + generator.normal(0, 0.5, 400), 150) > 0.88


@pytest.mark.parametrize("partner", [5, 250], ids=["within a view", "across views"])
def test_an_interaction_of_two_columns_that_say_nothing_alone(partner):
    X = np.random.default_rng(0).normal(size=(800, 300))
    assert score(X, (X[:, 0] * X[:, partner] > 0).astype(int), 400, [range(150), range(150, 300)]) > 0.93


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_random_labels_give_chance_on_wide_data(n_classes, grouped):
    """With groups, a subject's rows are near copies of one label, which a selection could tell apart."""
    losses, subject = [], np.arange(210) // (3 if grouped else 1)
    for seed in range(4):
        generator = np.random.default_rng(seed)
        X, y = (
            generator.normal(size=(210, 1000))[subject] + generator.normal(0, 0.2, (210, 1000)),
            subject % n_classes,
        )
        stack = fitted_stack(X, y, groups=subject if grouped else None)
        losses.append(-np.log(stack.meta_features_.to_numpy()[np.arange(210), y]).mean())
    assert np.mean(losses) > 0.95 * np.log(n_classes)


def test_a_few_wrong_labels_do_not_make_it_doubt_every_row():
    generator = np.random.default_rng(0)
    X = generator.normal(size=(1500, 2))
    y = (X[:, 0] > 0).astype(int) ^ (generator.random(1500) < 0.1)
    clear = X[500:][np.abs(X[500:, 0]) > 0.4]
    sureness = fitted_stack(X[:500], y[:500]).predict_proba(clear).max(axis=1)
    assert 0.85 < np.quantile(sureness, 0.05) < sureness.max() < 0.96
