"""The class and the loader of the paper "multiviewstacking", as a preset of the engine."""

import warnings
from typing import Any

import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import LabelEncoder

from ..core.adapters.sklearn import EstimatorTrainer
from ..core.exceptions import ViewWarning
from ..core.stacking.build import Settings, build_stack
from ..core.stacking.stack import Stack
from ..core.views.detection import propose_views
from ..core.views.selection import Columns, Views, repeated, resolve_views
from ..samples import DIGITS
from .base import BaseStackingClassifier

FOREST_SEED = 123


class MultiViewStacking(BaseStackingClassifier):
    """Multi-view stacking with the paper's parameters, defaults and meta-features.

    Parameters
    ----------
    views_indices : list, default=None
        For each view, a list of column positions, or a tuple (start, end) that includes both ends.
        None makes all columns one view.
    first_level_learners : list, default=None
        A classifier for each view: any object with fit, predict and predict_proba. None gives forests.
    meta_learner : classifier, default=None
        None gives a forest.
    k : int, default=10
        The number of folds.
    random_state : int, default=123
        Seeds the folds, and each learner that has no seed of its own.
    n_jobs : int, default=-1
        The number of fits at once. It never changes the model.

    Attributes
    ----------
    fitted_first_level_learners_ : list
    num_views_ : int
        The others are those of `MultiViewStackingClassifier`.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> MultiViewStacking([(0, 1), (2, 3)], [GaussianNB()] * 2, GaussianNB(), k=3).fit(X, y).num_views_
    2
    """

    _learners_parameter = "first_level_learners"
    _learners_take_arrays = True

    def __init__(
        self,
        views_indices: Any = None,
        first_level_learners: Any = None,
        meta_learner: Any = None,
        k: int = 10,
        random_state: Any = 123,
        *,
        n_jobs: int | None = -1,
    ) -> None:
        self.views_indices = views_indices
        self.first_level_learners = first_level_learners
        self.meta_learner = meta_learner
        self.k = k
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def fitted_first_level_learners_(self) -> list[Any]:
        """Each view's learner, fitted on all rows. It takes only its view's columns."""
        return [member.model for member in self.members_]

    @property
    def num_views_(self) -> int:
        """The number of views."""
        return len(self.stack_.predictors)

    def _build(self, columns: Columns) -> tuple[Stack, list[int]]:
        self._validate_learners()
        views = self._views(columns)
        forest = RandomForestClassifier(random_state=FOREST_SEED)
        learners = self.first_level_learners
        if learners is None:
            _warn("No first_level_learners were given, so each view gets a RandomForestClassifier.")
            learners = [forest] * len(views)
        _check_counts(len(views), len(learners))
        preset = Settings(
            learners=dict(zip(views, learners, strict=True)),
            meta_learner=forest if self.meta_learner is None else self.meta_learner,
            meta_features="paper",
            all_views=False,
            blending="kfold",
            k=self.k,
            n_jobs=self.n_jobs,
        )
        return build_stack(preset, views, columns, EstimatorTrainer)

    def _validate_learners(self) -> None:
        """Make the checks that need no data. Programs may catch the errors that the package raises."""
        learners = self.first_level_learners
        if not isinstance(learners, list | tuple | None):
            raise ValueError("first_level_learners must be a list, with a learner for each view.")
        for position, learner in enumerate(learners or ()):
            _check_methods(learner, f"first_level_learners[{position}]")
        if self.meta_learner is not None:
            _check_methods(self.meta_learner, "meta_learner")
        if learners is not None and self.views_indices is not None:
            _check_counts(len(self.views_indices) or 1, len(learners))

    def _views(self, columns: Columns) -> Views:
        if self.views_indices is None and columns.views:
            return columns.views
        if self.views_indices is None and len(self.first_level_learners or ()) > 1:
            raise ValueError("views_indices must be defined, to say which columns each learner gets.")
        if self.views_indices is None or len(self.views_indices) == 0:
            _warn("No views_indices were given, so all features form a single view.", ViewWarning)
            return resolve_views([columns.usable], columns)
        views = resolve_views([_positions(view) for view in self.views_indices], columns)
        if shared := repeated(views.values()):
            _warn(f"These column indices appear in more than one view: {shared}.", ViewWarning)
        return views


def _check_counts(n_views: int, n_learners: int) -> None:
    if n_views != n_learners:
        raise ValueError(
            f"Number of views ({n_views}) must match number of first-level learners ({n_learners})."
        )


def _check_methods(learner: Any, name: str) -> None:
    if not callable(getattr(learner, "fit", None)):
        raise TypeError(f"{name} must implement a fit(X, y) method. {learner!r} has none.")
    if not callable(getattr(learner, "predict_proba", None)):
        raise AttributeError(
            f"{name} does not implement predict_proba(). The paper's method needs probabilities. "
            f"Wrap {learner!r} in CalibratedClassifierCV, or use MultiViewStackingClassifier."
        )


def _positions(view: Any) -> Any:
    if not isinstance(view, tuple):
        return view
    if len(view) != 2:
        raise ValueError(f"A tuple in views_indices is a range (start, end); write {view} as a list.")
    return range(view[0], view[1] + 1)


def _warn(message: str, category: type[Warning] = UserWarning) -> None:
    warnings.warn(message, category, stacklevel=2)


def load_example_data() -> tuple[Any, ...]:
    """Handwritten digits in two views, Fourier coefficients and morphology, split in halves.

    Returns
    -------
    (X_train, y_train, X_test, y_test, ind_v1, ind_v2, le)
        Data frames and integer labels, each view's column positions, and the labels' LabelEncoder.

    References
    ----------
    R. Duin, Multiple Features, UCI Machine Learning Repository, doi:10.24432/C5HC70, CC BY 4.0.

    Examples
    --------
    >>> X_train, y_train, X_test, y_test, ind_v1, ind_v2, le = load_example_data()
    >>> len(le.classes_)
    10
    """
    digits = pd.read_csv(DIGITS)
    views = propose_views(list(digits.columns))
    X = digits[views["fourier"] + views["morphology"]]
    encoder = LabelEncoder()
    y = pd.Series(encoder.fit_transform(digits["class"]), name="class")
    X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=0.5, stratify=y, random_state=0)
    first, second = (X.columns.get_indexer(views[view]).tolist() for view in ("fourier", "morphology"))
    return X_train, y_train, X_test, y_test, first, second, encoder
