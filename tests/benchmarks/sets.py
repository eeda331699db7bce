"""Benchmark data: features named VIEW__feature, a target, and where there is one, a group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import GroupShuffleSplit, ShuffleSplit, StratifiedShuffleSplit

from orangecontrib.multiview.core.views.detection import propose_views
from orangecontrib.multiview.samples import DIGITS

SPLITS = 5


@dataclass
class Set:
    name: str
    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None = None

    @property
    def is_regression(self):
        return self.y.dtype.kind == "f"

    @cached_property
    def complete(self):
        """For the peers: categories one-hot encoded, and gaps filled with means."""
        numbers = pd.get_dummies(self.X, dtype=float).astype(float)
        return numbers.fillna(numbers.mean())

    def splits(self):
        """Half the rows or subjects are for testing; 30% of fewer than 1000 rows."""
        kind = ShuffleSplit if self.is_regression else StratifiedShuffleSplit
        kind = kind if self.groups is None else GroupShuffleSplit
        splitter = kind(SPLITS, test_size=0.5 if len(self.y) >= 1000 else 0.3, random_state=0)
        return list(splitter.split(self.X, self.y, self.groups))


def positions(frame):
    """Each view's column positions."""
    return [
        frame.columns.get_indexer(names).tolist() for names in propose_views(list(frame.columns)).values()
    ]


def load_sets(folder):
    if folder is None:
        return {each.name: each for each in _bundled()}
    frames = {path.name.split(".")[0]: pd.read_csv(path) for path in sorted(folder.glob("*.csv.gz"))}
    # Shuffled splits would be no fair test of a set that is only ordered by time.
    return {
        name: _set(name, frame.filter(like="__"), frame["target"], frame.get("group"))
        for name, frame in frames.items()
        if "time" not in frame or "group" in frame
    }


def _set(name, X, target, groups=None):
    y = target.to_numpy(float) if target.dtype.kind in "if" else pd.factorize(target, sort=True)[0]
    return Set(name, X, y, None if groups is None else groups.to_numpy())


def _bundled():
    digits = pd.read_csv(DIGITS)
    yield _set("digits", digits.drop(columns="class"), digits["class"])
    for name, load, n_views in [
        ("pixels", datasets.load_digits, 4),
        ("breast_cancer", datasets.load_breast_cancer, 3),
        ("wine", datasets.load_wine, 2),
        ("iris", datasets.load_iris, 2),
        ("diabetes", datasets.load_diabetes, 2),
    ]:
        X, y = load(return_X_y=True, as_frame=True)
        X.columns = [f"v{i * n_views // X.shape[1]}__{i}" for i in range(X.shape[1])]
        yield _set(name, X, y if name == "diabetes" else y.astype(str))
