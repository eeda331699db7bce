"""One matrix in any of scikit-learn's containers."""

import inspect
from typing import Any

import pandas as pd
import scipy.sparse as sp
from sklearn.utils import check_array

from ..core.exceptions import quoted

# scikit-learn 1.6 renamed this parameter.
_FINITE = next(name for name in inspect.signature(check_array).parameters if name.endswith("_all_finite"))


def checked(X: Any) -> Any:
    """A data frame as it is; anything else as a numeric array or a CSR matrix."""
    if not isinstance(X, pd.DataFrame):
        return check_array(X, accept_sparse="csr", ensure_min_samples=0, **{_FINITE: False})
    names = pd.Index(column_names(X))
    if names.has_duplicates:
        raise ValueError(f"Several columns have the same name: {quoted(names[names.duplicated()].unique())}.")
    return X


def column_names(X: Any) -> list[str]:
    """A frame's column names, or x0, x1 ... as scikit-learn calls an array's."""
    if isinstance(X, pd.DataFrame):
        return [str(name) for name in X.columns]
    return [f"x{position}" for position in range(X.shape[1])]


def column_at(X: Any, position: int) -> pd.Series:
    """One column of a checked X."""
    if isinstance(X, pd.DataFrame):
        return X.iloc[:, position]
    return pd.Series(X[:, [position]].toarray().ravel() if sp.issparse(X) else X[:, position])
