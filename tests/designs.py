"""Studies in which figures tend to flatter, with a clinical view and an omics view of known worth."""

from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.signal import lfilter
from scipy.special import expit

from orangecontrib.multiview import assign_views


class Study(NamedTuple):
    """`rows` counts cases, which give `visits` rows each."""

    rows: int
    width: int = 3
    share: float = 0.5
    visits: int = 1
    shared_target: bool = True
    drift: bool = False
    copied: bool = False
    numeric: bool = False
    survival: bool = False

    def draw(self, seed, clinic=0.0, omics=0.0, new_cases=None):
        """Each effect is the distance between the classes, in standard deviations of its view's first column.

        With `new_cases`, that many other cases from the same population, without copies. Under drift they are
        whole new series, over the same times.
        """
        generator = np.random.default_rng([seed, new_cases or 0])
        n_cases = new_cases or self.rows
        case = np.repeat(np.arange(n_cases), self.visits)
        y = self._target(generator, n_cases if self.shared_target else len(case), exact=not new_cases)
        y = y[case] if self.shared_target else y
        X = generator.normal(size=(n_cases, 3 + self.width))[case]
        if self.visits > 1:
            X = 0.8 * X + 0.6 * generator.normal(size=X.shape)
        if self.drift:  # neighbours in time are alike
            X = lfilter([0.6], [1, -0.8], X, axis=0)
        X[:, 0] += clinic * y
        X[:, 3 : 4 + self.width // 100] += omics * y[:, None]  # in a wide view, one column in a hundred
        rows = generator.integers(n_cases, size=3 * n_cases) if self.copied and not new_cases else slice(None)

        if self.drift:
            case %= self.rows
        elif new_cases:
            case += self.rows

        names = [f"clinic_{i}" for i in range(3)] + [f"omics_{i}" for i in range(self.width)]
        targets = [ContinuousVariable("y") if self.numeric else DiscreteVariable("y", ["no", "yes"])]
        roles = {"time": "case"} if self.drift else {"group": "case"} if self.visits > 1 else {}
        if self.survival:  # the class is hidden, and multiplies the hazard by 7
            lasts, followed = generator.exponential([np.exp(-2 * y), np.ones(len(y))])
            y = np.column_stack([np.minimum(lasts, followed), lasts < followed])
            targets = [ContinuousVariable("duration"), DiscreteVariable("event", ["no", "yes"])]
            roles = {"duration": "duration", "event": "event"}
        domain = Domain([*map(ContinuousVariable, names)], targets, [ContinuousVariable("case")])
        table = Table.from_numpy(domain, X[rows], y[rows], 1.0 * case[rows, None])
        return assign_views(table, {"clinic": names[:3], "omics": names[3:]}, **roles)

    def _target(self, generator, count, exact):
        if self.numeric:
            return generator.normal(0, 0.5, count)
        if self.drift:
            return 1.0 * (generator.random(count) < np.resize(np.linspace(0.1, 0.9, self.rows), count))
        if not self.shared_target:  # each subject has a share of its own
            shares = np.repeat(expit(generator.normal(size=count // self.visits)), self.visits)
            return 1.0 * (generator.random(count) < shares)
        while True:  # nobody studies fewer than three of a class
            y = 1.0 * (generator.random(count) < self.share)
            if not exact or 3 <= y.sum() <= count - 3:
                return y


STUDIES = {
    "20 rows": Study(20),
    "10 subjects, a class each": Study(10, visits=10),
    "10 subjects, mixed classes": Study(10, visits=20, shared_target=False),
    "2% positives of 300": Study(300, share=0.02),
    "drift, 300 rows": Study(300, drift=True),
    "50 rows copied to 150": Study(50, copied=True),
    "5000 columns, 60 rows": Study(60, width=5000),
    "20 rows, numeric": Study(20, numeric=True),
    "40 rows, survival": Study(40, survival=True),
}
