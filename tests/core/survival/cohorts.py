"""Simulated cohorts, whose true survival is known."""

import numpy as np

from orangecontrib.multiview.core.survival.outcomes import outcomes


def follow(risks, generator, end=3):
    """Outcomes whose true survival is exp(-t exp(risk)), censored at random before `end`."""
    event_times, ends = generator.exponential(np.exp(-risks)), generator.uniform(0, end, len(risks))
    return outcomes(event_times < ends, np.minimum(event_times, ends))


def cohort(n_rows=200, widths=(3, 10), seed=0):
    """The cells, the outcomes, the true risks and the views. The first column of each view matters."""
    generator = np.random.default_rng(seed)
    X, starts = generator.normal(size=(n_rows, sum(widths))), np.cumsum([0, *widths])
    risks = X[:, starts[:-1]].sum(axis=1)
    views = {f"view{i}": list(range(starts[i], starts[i + 1])) for i in range(len(widths))}
    return X, follow(risks, generator), risks, views
