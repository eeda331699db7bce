"""Knowledge chunks as a scikit-learn estimator."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ..core.chunks.fitted import FittedChunks, ReadableChunks
from ..core.chunks.parameters import ChunkParameters
from ..core.chunks.preprocessing import Schema
from ..core.chunks.settings import ChunkSettings
from ..core.chunks.trainer import fit_chunks
from ..core.views.absent import Needs
from ..core.views.selection import by_name, resolve_views, warn_of_coverage
from ..persistence import Saved
from .validation import FitInput, read_target


class ChunkClassifier(Saved, ChunkParameters, ReadableChunks, ClassifierMixin, BaseEstimator):
    """A weighted sum of readable combinations of conditions, after Fujitsu's Wide Learning.

    Parameters
    ----------
    preproc : str, tuple or mapping, default=("qscale", "onehot")
        How columns become items. For numbers: ``"scale"``, ``"qscale"``, or with a number for K, ``"cutK"``,
        ``"binK"``, ``"qcutK"``, ``"qbinK"``, ``"ecutK"``, ``"ebinK"``. For categories: ``"onehot"``,
        ``"onecold"``. A tuple holds any of them; a mapping gives them by column or pattern.
    views : mapping or list, default=None
        As for `MultiViewStackingClassifier`. Each chunk then shows its views, and other columns are not used.
    across_views : bool, default=False
        Whether a chunk must draw on two or more views.
    max_len : int or None, default=4
        The most columns in a chunk.
    min_npos, max_neg, min_supp, min_conf, min_chi2, min_nmi : float
        Limits on a chunk's statistics. By default there are none.
    chunk_limit : int or None, default=300
        The number of chunks for each label, by mutual information. Ties are kept.
    budget : int, default=1_000_000
        The most combinations that a search counts. One that needs more stops short, and warns.
    solver : "newton" or None, default="newton"
        None fits no weights, and gives each chunk 1 or -1.
    l1_ratio : float, default=1.0
        The elastic net's mix: 1 is a lasso (L1) penalty, and 0 a ridge (L2). Lower values keep more chunks.
    fit_intercept : bool, default=True
    class_weight : "balanced" or mapping, default=None
        It changes the chunks' weights, but not which chunks are found.
    cv : int, splitter or pairs of row numbers, default=None
        The folds that choose the penalty's strength. By default five, or as many as hold out 20,000 rows.
    cv_score : str or scorer, default=None
        The score to maximise. By default, the simplest model whose log loss is about the best is taken.
    random_state : int, RandomState or None, default=0
        Seeds the folds.
    opinions : mapping, default=None
        A stack sets this for its meta-learner. It says which member and class each column comes from.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    features_, strength_, exact_up_to_
        The items, the penalty's strength, and the length up to which the search was complete.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> ChunkClassifier(max_len=2, chunk_limit=10).fit(X, y).predict(X[:2]).tolist()
    [0, 0]
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, time: Any = None) -> Self:
        """Find and weigh the chunks. The inner folds keep `groups` whole, or else `time` in order.

        The parameters are those of `MultiViewStackingClassifier.fit`.

        Returns
        -------
        self
        """
        settings = ChunkSettings.of(self)
        given = FitInput(X, y, sample_weight, groups, time, partial(read_target, classification=True), {})
        named = given.columns.views if self.views is None else self.views
        views = {} if named is None or self.opinions else resolve_views(named, given.columns)
        if views:
            warn_of_coverage(views, given.columns)
        used = sorted(set().union(*views.values()) or given.columns.usable)
        data, rows, layout = given.dataset(used, as_array=False)
        schema = Schema.of(
            data.features.names, layout.categories, by_name(views, layout.names), self.opinions
        )
        self.chunks_ = fit_chunks(settings.for_rows(rows), schema, data)
        self.classes_, self._layout = self.chunks_.classes, layout
        layout.describe(self)
        return self

    @property
    def _chunks(self) -> FittedChunks:
        check_is_fitted(self)
        return self.chunks_

    def predict_proba(self, X: Any) -> np.ndarray:
        """A probability for each of `classes_`.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
        """
        chunks = self._chunks
        return chunks.predict(self._layout.read(X, Needs(chunks.check_absent), type(self).__name__))

    def align(self, X: Any, absent: str = "error") -> Any:
        """Return new data with the training data's columns, as `MultiViewStackingClassifier.align` does."""
        needs = Needs(self._chunks.check_absent)
        return self._layout.align(X, needs, type(self).__name__, absent)

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class."""
        return self._chunks.classes[self.predict_proba(X).argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The tags, as scikit-learn 1.5 asks for them."""
        return {"allow_nan": True}
