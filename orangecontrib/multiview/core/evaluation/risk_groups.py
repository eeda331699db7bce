"""The tested rows of survival data in groups of risk, each row by a stack that never saw it."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc

from ..stacking.missing_views import Combinations
from ..survival.curves import LogRank, log_rank
from ..survival.stacking import group_names, groups_of, held_out_risks
from .design import Design, units_of
from .second_level import FittedModels


class RiskGroups(NamedTuple):
    """The groups, and the test of whether their survival differs.

    The log-rank test takes the groups as given. In cross-validation each row's outcome also shaped the
    other rows' groups, so it finds too many differences. `p_value` allows for that.
    """

    names: tuple[str, ...]
    rows: np.ndarray  # of the table
    codes: np.ndarray  # each of those rows' group, from 0 for the lowest risk
    outcomes: np.ndarray
    log_rank: LogRank
    p_value: float


@dataclass(frozen=True)
class TestedRisks:
    """For each outer fold, the stack's risks for its test rows, and its held-out ones within the training."""

    design: Design
    table_rows: np.ndarray  # of the design's data
    tested: list[np.ndarray]
    trained: list[np.ndarray]
    has_view: np.ndarray  # a mask of the design's data; the other rows are in no group

    @classmethod
    def of(cls, fitted: FittedModels, design: Design, table_rows: np.ndarray) -> Self:
        """Read them from the fits."""
        stacked = range(fitted.first_level.n_stacked)
        trained = [
            held_out_risks(Combinations(fitted.combiner, fold.held_out, fitted.seed).among(stacked))
            for fold in fitted.first_level.folds
        ]
        tested = [models[-1][:, 0] for models in fitted.predictions]
        return cls(design, table_rows, tested, trained, np.any(fitted.having, axis=0))

    def groups(self, n_groups: int) -> RiskGroups:
        """Return groups whose cuts split each fold's training rows evenly. Of repeats, the first counts."""
        design = self.design
        codes = np.concatenate(
            [groups_of(*pair, n_groups) for pair in zip(self.tested, self.trained, strict=True)]
        )
        rows, firsts = np.unique(design.rows, return_index=True)
        if (known := self.has_view[rows]).any():
            rows, firsts = rows[known], firsts[known]
        data, codes = design.data.take(rows), codes[firsts]
        units = units_of(data)
        test = log_rank(data.y, codes, units if len(np.unique(units)) < len(data) else None)
        widening = design.widening if design.is_crossed else 1
        p_value = float(chdtrc(max(test.degrees_of_freedom, 1), test.statistic / widening))
        return RiskGroups(group_names(n_groups), self.table_rows[rows], codes, data.y, test, p_value)
