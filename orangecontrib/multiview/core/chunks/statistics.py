"""A chunk's statistics, from the sums of its value inside a label (npos) and outside it (nneg)."""

from typing import Any, NamedTuple

import numpy as np

from ...persistence import saved_tuple

_TINY = np.finfo(float).tiny


@saved_tuple
class Totals(NamedTuple):
    """The weight of all rows inside a label, and outside it. The methods take numbers or arrays."""

    inside: float
    outside: float

    def supp(self, npos: Any) -> Any:
        """Return the support: the share of the label's rows that the chunk covers."""
        return npos / self.inside

    def chi2(self, npos: Any, nneg: Any) -> Any:
        """Pearson's statistic of the 2 by 2 table, uncorrected."""
        total = self.inside + self.outside
        covered = (npos + nneg) / total
        spread = np.maximum(covered * (1 - covered), 1e-14)  # the empty chunk has none
        return (npos / self.inside - nneg / self.outside) ** 2 * self.inside * (self.outside / total) / spread

    def nmi(self, npos: Any, nneg: Any) -> Any:
        """The mutual information of chunk and label, over the label's entropy."""
        left = _entropy(npos, nneg) + _entropy(self.inside - npos, self.outside - nneg)
        return np.maximum(1 - left / _entropy(self.inside, self.outside), 0)


def confidence(npos: Any, nneg: Any) -> Any:
    """Return the share of the covered rows that have the label."""
    return npos / np.maximum(npos + nneg, _TINY)


def _entropy(first: Any, second: Any) -> Any:
    """Return the entropy of two counts, times their sum."""
    first, second = np.maximum(first, 1e-150), np.maximum(second, 1e-150)
    total = first + second
    return -first * np.log(first / total) - second * np.log(second / total)
