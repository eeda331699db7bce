"""Checks the parameters, and reads those that depend on the data."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Self

import numpy as np
from sklearn.metrics import get_scorer_names

from ..data.dataset import Dataset
from ..exceptions import quoted
from ..limits import check_count
from ..splitters import Holdout, Repeated, TimeSeries
from .parameters import ChunkParameters
from .strength import GivenSplits

MOST_BUDGET = 20_000_000
_OWN = Holdout | Repeated | TimeSeries


@dataclass
class ChunkSettings(ChunkParameters):
    """A checked copy of the parameters."""

    @classmethod
    def of(cls, owner: ChunkParameters) -> Self:
        """Copy and check the parameters of a learner or an estimator."""
        return cls(**{field.name: getattr(owner, field.name) for field in fields(cls)})

    def __post_init__(self) -> None:
        for name in ("max_len", "chunk_limit"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name), 1)
        check_count("budget", self.budget, 1)
        ceilings = dict.fromkeys(("min_supp", "min_conf", "min_nmi", "l1_ratio"), 1.0)
        ceilings |= dict.fromkeys(("min_npos", "max_neg", "min_chi2"), np.inf) | {"budget": MOST_BUDGET}
        for name, most in ceilings.items():
            value = getattr(self, name)
            if not (isinstance(value, Real) and 0 <= float(value) <= most) and (name, value) != (
                "max_neg",
                None,
            ):
                allowed = "of 0 or more" if most == np.inf else f"from 0 to {most:,.0f}"
                raise ValueError(f"{name} must be a number {allowed}, not {value!r}.")
        if self.solver not in ("newton", None):
            raise ValueError(f"solver must be 'newton', or None for no weights, not {self.solver!r}.")
        if isinstance(self.cv, Real | str):
            check_count("cv", self.cv, 2)
        elif not (
            self.cv is None or np.iterable(self.cv) or isinstance(self.cv, _OWN) or hasattr(self.cv, "split")
        ):
            raise ValueError(f"cv must be a number of folds, a splitter or pairs of rows, not {self.cv!r}.")
        if not (self.cv_score is None or callable(self.cv_score) or self.cv_score in get_scorer_names()):
            raise ValueError(f"cv_score must be a scikit-learn scorer or its name, not {self.cv_score!r}.")

    def for_rows(self, rows: np.ndarray) -> Self:
        """Return the settings for a subset of the rows. Any row numbers in `cv` are translated."""
        return replace(self, cv=GivenSplits(self.cv, rows)) if np.iterable(self.cv) else self

    def class_weights(self, data: Dataset) -> np.ndarray:
        """The factor on each class's rows."""
        if self.class_weight is None:
            return np.ones(data.n_outputs)
        if self.class_weight == "balanced":
            return 1 / np.where(data.prior > 0, data.prior, 1) / np.count_nonzero(data.prior)
        if not isinstance(self.class_weight, Mapping):
            raise ValueError(f"class_weight must be 'balanced' or a mapping, not {self.class_weight!r}.")
        labels = data.target.labels.tolist()
        # A fold can lose a class, so an unknown name is an error only if some class has no weight.
        if (unknown := self.class_weight.keys() - labels) and set(labels) - self.class_weight.keys():
            raise ValueError(f"class_weight names {quoted(unknown)}, but the classes are {quoted(labels)}.")
        factors = [self.class_weight.get(label, 1) for label in labels]
        if not all(isinstance(factor, Real) and 0 < float(factor) < np.inf for factor in factors):
            raise ValueError(f"class_weight must hold numbers above 0, not {self.class_weight!r}.")
        return np.array(factors, dtype=float)
