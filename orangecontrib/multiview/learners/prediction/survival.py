"""What Multi-View Predictions shows of survival: the risk, its group, and the survival at a chosen time."""

from functools import cached_property, partial

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Table
from Orange.evaluation import Results

from ...core.exceptions import quoted
from ...core.survival import stacking
from ...core.survival.outcomes import as_outcomes
from ...core.targets.survival import ScoredSurvival
from ..data.survival import endpoints_of, outcome_columns
from ..data.tables import labelled_table
from ..stacking.survival import SurvivalStackingModel
from .report import Answers, Column, PredictionReport


class SurvivalReport(PredictionReport):
    """The predictions of a survival model. It has no sets or intervals."""

    @property
    def usual_time(self) -> float:
        """The median duration in training, in two digits."""
        return float(f"{np.median(self.model.stack.held_out.data.y['duration']):.2g}")

    def answers_at(self, time: float | None = None) -> Answers:
        """Return the predictions, and the scores if the data has outcomes. The time may be left open."""
        time, stack = self.usual_time if time is None else time, self.model.stack
        risks, number = self.predictions[:, 0], partial(ContinuousVariable, number_of_decimals=3)
        # A row without any view has the average risk, which is neither high nor low.
        groups = np.where(self.without_views, np.nan, stacking.risk_groups(stack.combinations, risks, 2))
        columns: list[Column] = [
            ("Risk", number, risks),
            ("Risk group", partial(DiscreteVariable, values=stacking.group_names(2)), groups),
            (f"Survival at {time:g}", number, self._survival([time])[:, 0]),
        ]
        notes, last = [], stacking.event_times(stack)[-1]
        if time > last:
            notes.append(
                f"The training data has no event after {last:g}. The survival shown is that at {last:g}, "
                "so it is too high. Choose an earlier time."
            )
        return self._answers(columns, self._survival_scores, notes)

    def _survival(self, times: np.ndarray | list[float]) -> np.ndarray:
        return stacking.survival_of(self.model.stack.combinations, self.members, self.passed, times)

    def _notes_on_targets(self) -> list[str]:
        notes = super()._notes_on_targets()
        assert isinstance(self.model, SurvivalStackingModel)
        if new := self.model.with_outcomes(self.data)[1]:
            notes.append(f"The scores leave out the rows whose event the model never saw: {quoted(new)}.")
        return notes

    @property
    def scored_rows(self) -> np.ndarray:
        if not self.aligned.domain.class_vars:
            return np.arange(0)
        return np.flatnonzero(~np.isnan(self.aligned.Y).any(axis=1))

    @cached_property
    def _survival_scores(self) -> Table | None:
        if not len(rows := self.scored_rows):
            return None
        endpoints = endpoints_of(self.model.domain)
        assert endpoints is not None
        y = as_outcomes(outcome_columns(self.aligned, endpoints)[rows])
        target = ScoredSurvival(y)
        scores = target.scores(np.hstack([self.predictions, self._survival(target.times)])[rows], y)
        names = [score.name for score in target.all_scores]
        return labelled_table("Scores", names, np.array([scores]), {"Model": [self.model.name]})

    def results(self) -> Results | None:
        """Return None, since no widget analyses the results of survival."""
        return None
