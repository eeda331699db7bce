"""Simulated data in which we know what each view is worth."""

import numpy as np
import pandas as pd

from orangecontrib.multiview import assign_views

from .apis import as_table


def _marked(views, y):
    columns = {f"{name}__{i}": column for name, cells in views.items() for i, column in enumerate(cells.T)}
    return assign_views(as_table(pd.DataFrame(columns), y))


def needed_twins_and_noise(n_rows=600, n_noise=1, regression=False, seed=0):
    generator = np.random.default_rng(seed)
    needed, twin, *noise = generator.normal(size=(2 + n_noise, n_rows, 3))
    signal = 1.5 * needed[:, 0] + 1.5 * twin[:, 0] + generator.normal(0, 0.7, n_rows)
    views = {"needed": needed, "twin1": twin, "twin2": twin} | {
        f"noise{i}": each for i, each in enumerate(noise)
    }
    return _marked(views, signal if regression else np.where(signal > 0, "yes", "no"))


def one_useful_view(seed, n_rows=150):
    """The other two are noise, so no stack can truly beat the first."""
    generator = np.random.default_rng(seed)
    useful, *noise = generator.normal(size=(3, n_rows, 3))
    signal = useful @ [1.2, 0.8, 0] + generator.logistic(size=n_rows)
    return _marked(
        {"useful": useful, "noise1": noise[0], "noise2": noise[1]}, np.where(signal > 0, "yes", "no")
    )
