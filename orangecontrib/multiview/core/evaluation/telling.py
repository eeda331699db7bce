"""Finds the views and the features whose absence predicts the target, without fitting any learner."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import chi2

from ..data.dataset import Dataset
from ..data.duplicates import mark_copies
from ..data.gaps import gaps_of
from ..data.matrices import dense_columns
from ..exceptions import quoted
from ..splitters import make_folds
from ..splitters.rule import can_split
from ..views.missing import rows_having
from .absence import from_absence, is_telling
from .design import Design, default_folds
from .scoring import Scoring
from .sentences import LEVEL, on_absence

#: Of single features, only so many are tested: those whose gaps go most clearly with the target.
MOST_FEATURES = 20


class Absence(NamedTuple):
    """A view, or a single feature, that some rows lack."""

    name: str
    columns: Sequence[int]
    has: np.ndarray  # a mask of the rows


class Telling(NamedTuple):
    """The absences that predict the target, and the sentences that say so."""

    absences: Sequence[Absence] = ()
    finding: str = ""

    def notes(self, consequence: str) -> list[str]:
        """Return the finding followed by what it means for the reader, or nothing."""
        return [f"{self.finding} {consequence}"] if self.absences else []


def find_telling(data: Dataset, views: Mapping[str, Sequence[int]], seed: int) -> Telling:
    """Test each absence on held-out rows, as an evaluation of the views does."""
    if not (candidates := _candidates(data, views)) or not can_split(data := mark_copies(data)):
        return Telling()
    design = Design.of(data, make_folds(data, "auto", default_folds(data), seed), seed)
    found = [each for each in candidates if is_telling(design, from_absence(design, each.has))]
    if not found:
        return Telling()
    others = f" The same goes for {quoted(each.name for each in found[1:])}." if found[1:] else ""
    return Telling(found, _finding(found[0], Scoring(design, seed)) + others)


def _finding(absence: Absence, scoring: Scoring) -> str:
    predictions, score = from_absence(scoring.design, absence.has), scoring.scores[0]
    alone = scoring.estimates(scoring(predictions), scoring.cases(predictions))[score.name]
    return on_absence(absence.name, score, alone, scoring.values(scoring.guessing())[score.name])


def _candidates(data: Dataset, views: Mapping[str, Sequence[int]]) -> list[Absence]:
    """The views that some rows lack, and then the features whose own gaps seem to go with the target."""
    if (gaps := gaps_of(data.features.numbers)) is None:
        return []
    having = rows_having(data.features, [*views.values()])
    whole = [Absence(*view, has) for view, has in zip(views.items(), having, strict=True)]
    has_view = {column: view.has for view in whole for column in view.columns}
    columns = np.flatnonzero(np.ravel(gaps.sum(axis=0))).tolist()
    residuals, every = data.target.residuals(data.y), np.ones(len(data), dtype=bool)
    # A column's own gaps are those in the rows that have its view.
    suspects = []
    for column, lacks in zip(columns, dense_columns(gaps, columns), strict=True):
        rows = has_view.get(column, every)
        suspects.append((_association(lacks[rows], residuals[rows]), column, lacks == 0))
    least = chi2.isf(LEVEL / len(columns) / residuals.shape[1], 1)  # Bonferroni's correction
    suspects.sort(key=lambda suspect: -suspect[0])
    return [view for view in whole if view.has.any() and not view.has.all()] + [
        Absence(data.features.names[column], [column], has)
        for strength, column, has in suspects[:MOST_FEATURES]
        if strength > least
    ]


def _association(lacks: np.ndarray, residuals: np.ndarray) -> float:
    """The largest chi-squared between a column's gaps and a column of the target's residuals."""
    if lacks.all() or not lacks.any():
        return 0
    lacks, residuals = lacks - lacks.mean(), residuals - residuals.mean(axis=0)
    variances = (lacks @ lacks) * np.mean(residuals**2, axis=0)
    return float(np.max((lacks @ residuals) ** 2 / np.where(variances > 0, variances, np.inf)))
