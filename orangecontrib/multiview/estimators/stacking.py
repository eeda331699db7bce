"""Multi-view stacking as scikit-learn estimators."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from ..core.adapters.sklearn import EstimatorTrainer
from ..core.stacking.build import Settings, build_stack
from ..core.stacking.stack import Stack
from ..core.views.selection import Columns, Views, resolve_views, warn_of_coverage
from .base import BaseStacking, BaseStackingClassifier
from .prediction import PredictingIntervals


class _Configurable(BaseStacking):
    """The parameters of both estimators."""

    _learners_parameter = "learners"
    class_weight: Any = None

    def __init__(
        self,
        views: Any = None,
        learners: Any = None,
        meta_learner: Any = None,
        *,
        blending: Any = "auto",
        k: int = 10,
        meta_features: str = "probabilities",
        pass_through: Any = None,
        all_views: bool = True,
        group: str | int | None = None,
        time: str | int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        memory: Any = None,
        absent: str = "error",
    ) -> None:
        self.views = views
        self.learners = learners
        self.meta_learner = meta_learner
        self.blending = blending
        self.k = k
        self.meta_features = meta_features
        self.pass_through = pass_through
        self.all_views = all_views
        self.group = group
        self.time = time
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.memory = memory
        self.absent = absent

    def _role_columns(self) -> dict[str, Any]:
        roles = {"group": self.group, "time": self.time}
        return {role: column for role, column in roles.items() if column is not None}

    def _views(self, columns: Columns) -> Views:
        views = resolve_views(
            (columns.views or {"all": columns.usable}) if self.views is None else self.views, columns
        )
        warn_of_coverage(views, columns, self.pass_through)
        return views

    def _build(self, columns: Columns) -> tuple[Stack, list[int]]:
        return build_stack(Settings.of(self), self._views(columns), columns, EstimatorTrainer)


class MultiViewStackingClassifier(BaseStackingClassifier, _Configurable):
    """Trains a classifier on each view, and combines them by their held-out predictions.

    Parameters
    ----------
    views : mapping or list, default=None
        From each view's name to its columns: names, positions, or patterns such as ``"acc_*"``.
        A mapping in place of the columns nests views.
        A list gives the views without names. None makes all columns one view,
        unless X is a list or a mapping of one matrix per view.
    learners : estimator, list or mapping, default=None
        One learner or a list, each used on every view; or a mapping from a view's name to either.
        None or ``"auto"`` is the Auto learner. A view mapped to an empty list is left out.
    meta_learner : str or estimator, default=None
        ``"pool"`` (the default), ``"average"``, ``"weights"``, ``"class-weights"``, ``"calibrated-weights"``,
        ``"calibrated-class-weights"``, ``"layered"``, ``"sparse"``, or any learner.
    blending : str or splitter, default="auto"
        How rows are held out. ``"auto"`` takes held-out predictions from a single fit where that is
        valid, and uses k folds elsewhere. ``"kfold"`` always refits. Or `Repeated`, `Holdout`,
        `TimeSeries`, or any scikit-learn splitter.
    k : int, default=10
        The number of folds. It shrinks to the number of rows or groups.
    meta_features : {"probabilities", "labels", "paper"}, default="probabilities"
        What a learner as `meta_learner` is given.
    pass_through : columns, default=None
        Original columns that a learner as `meta_learner` is also given.
    all_views : bool, default=True
        Whether Auto, where two or more views use it, also runs on all views together.
    class_weight : "balanced" or mapping, default=None
        Makes the stack decide as if the classes were equally common, or gives each class a weight.
        With None, the stack keeps any such weights that its learners were given.
    group, time : str or int, default=None
        The columns of X that hold each row's group (subject) and time. They are never features.
    random_state : int, RandomState or None, default=0
        Seeds the folds, and each learner that has no seed of its own.
    n_jobs : int, default=None
        The number of fits at once; -1 for all cores. It never changes the model. With None, your own
        learners are fitted one at a time, and Auto uses as many threads as NumPy may.
    memory : True, str or joblib.Memory, default=None
        Keeps each view's fits, in this process or in a folder, so that equal ones are not repeated.
    absent : {"error", "zero", "missing"}, default="error"
        What to do with new data in which a view lacks some of its columns.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    view_weights_ : dict
        Each view's share in the result.
    view_models_ : dict
        For each view, a model that predicts from that view alone.
    members_ : list
        Each learner on each view, with its fitted model and its weight.
    member_weights_ : DataFrame
        The weights by learner and by class.
    meta_learner_ : estimator or None
        The fitted meta-learner; None for a built-in combiner.
    meta_features_ : DataFrame
        The held-out predictions that trained it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> stack = MultiViewStackingClassifier({"sepal": [0, 1], "petal": [2, 3]}).fit(X, y)
    >>> stack.predict(X[[0, 149]]).tolist()
    [0, 2]
    >>> list(MultiViewStackingClassifier().fit({"sepal": X[:, :2], "petal": X[:, 2:]}, y).view_weights_)
    ['sepal', 'petal', 'All views']
    """

    def __init__(
        self,
        views: Any = None,
        learners: Any = None,
        meta_learner: Any = None,
        *,
        blending: Any = "auto",
        k: int = 10,
        meta_features: str = "probabilities",
        pass_through: Any = None,
        all_views: bool = True,
        class_weight: Any = None,
        group: str | int | None = None,
        time: str | int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
        memory: Any = None,
        absent: str = "error",
    ) -> None:
        super().__init__(
            views,
            learners,
            meta_learner,
            blending=blending,
            k=k,
            meta_features=meta_features,
            pass_through=pass_through,
            all_views=all_views,
            group=group,
            time=time,
            random_state=random_state,
            n_jobs=n_jobs,
            memory=memory,
            absent=absent,
        )
        self.class_weight = class_weight


class MultiViewStackingRegressor(PredictingIntervals, RegressorMixin, _Configurable):
    """Trains a regressor on each view, and combines them by their held-out predictions.

    The parameters and attributes are those of `MultiViewStackingClassifier`, without `class_weight`.
    The default combiner is non-negative least squares.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> views, width = [X[:, :2], X[:, 2:3]], X[:, 3]
    >>> bool(MultiViewStackingRegressor().fit(views, width).score(views, width) > 0.9)
    True
    """

    def predict(self, X: Any) -> np.ndarray:
        """Predict a number for each row of X, which is as in `fit`.

        Returns
        -------
        y : ndarray of shape (n_samples,)
        """
        return self._predict(X)[:, 0]
