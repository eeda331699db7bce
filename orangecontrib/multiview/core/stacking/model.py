"""A fitted stack: its predictions, and its members' weights."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..base import Predictor
from ..data.dataset import Features
from ..exceptions import absent_columns
from ..members import Member, check_values, positions_by_view
from ..parallel import map_on_threads
from ..prediction.profile import Profile
from ..views.absent import Needs
from ..views.missing import check_whole_views, rows_for_members
from ..views.selection import VIEW_SEPARATOR
from .missing_views import Combinations
from .out_of_fold import HeldOut, lone_or_pooled

FEWEST_ROWS_FOR_THREADS = 500


@dataclass(frozen=True)
class FittedStack(Predictor):
    """The fitted members and their combinations."""

    predictors: tuple[Predictor | None, ...]  # None where too few rows had the view
    combinations: Combinations
    pass_through: tuple[int, ...]
    methods: tuple[str, ...]  # how each member's held-out predictions were made
    n_jobs: int | None
    profile: Profile | None = None  # a model of format 1 has none

    @property
    def held_out(self) -> HeldOut:
        """What the combiner learnt from."""
        return self.combinations.held_out

    @property
    def members(self) -> tuple[Member, ...]:
        """Each learner on each view."""
        return self.held_out.members

    def predict(self, features: Features) -> np.ndarray:
        if len(features) == 0:
            return np.zeros((0, self.held_out.data.n_outputs))
        return self.combine(self.predict_needed(features), features)

    def predict_needed(self, features: Features) -> np.ndarray:
        """As `predict_members`, but only for the members that the result depends on."""
        predictions = self.predict_members(features, self.combinations.needed)
        if (
            len(self.combinations.needed) < len(self.combinations.usable)
            and np.isnan(predictions[self.combinations.needed]).any()
        ):
            predictions = self.predict_members(features)  # the views that were set aside stand in
        return predictions

    def predict_members(self, features: Features, positions: np.ndarray | None = None) -> np.ndarray:
        """Return shape (n_members, n_samples, n_outputs), with NaN for missing views and other members."""
        positions = self.combinations.usable if positions is None else positions
        members = [self.members[position] for position in positions]
        check_values(features, members, self.pass_through)
        predictions = np.full((len(self.members), len(features), self.held_out.data.n_outputs), np.nan)

        def predict(position: int, rows: np.ndarray) -> None:
            member, predictor = self.members[position], self.predictors[position]
            if predictor is not None and rows.any():
                view = features.select(member.columns)
                view = view if rows.all() else view.take(np.flatnonzero(rows))
                predictions[position, rows] = member.predict(predictor, view, predictions.shape[2])

        having: Sequence[np.ndarray] = rows_for_members(features, members)
        if self.profile is not None:
            having = self.profile.living(features, members, having)
        tasks = list(zip(positions, having, strict=True))
        if len(features) < FEWEST_ROWS_FOR_THREADS:
            for task in tasks:
                predict(*task)
        else:
            map_on_threads(predict, tasks, self.n_jobs, own=not any(m.trainer.may_hold_gil for m in members))
        return predictions

    def combine(self, predictions: np.ndarray, features: Features) -> np.ndarray:
        """The stack's prediction from its members'."""
        return self.combinations.predict(predictions, features.select(self.pass_through))

    @property
    def needs(self) -> Needs:
        """What the stack asks of new data."""
        views: dict[str, Sequence[int]] = {}
        needed: set[str] = set()
        for position in self.combinations.usable:
            member, predictor = self.members[position], self.predictors[position]
            if member.spans:
                continue
            own: dict[str, Sequence[int]] = {str(member.view): member.columns}
            if isinstance(predictor, FittedStack):
                own = {
                    f"{member.view}{VIEW_SEPARATOR}{view}": [member.columns[place] for place in places]
                    for view, places in predictor.needs.views.items()
                }
            views |= own
            if position in self.combinations.needed:
                needed.update(own)
        return Needs(self.check_absent, views, views.keys() - needed)

    def check_absent(self, absent: Collection[int], names: Sequence[str]) -> None:
        """Whole views may be absent from new data, as long as one is left. Parts of views may not."""
        if any(column in absent for column in self.pass_through):
            raise absent_columns(names[column] for column in self.pass_through if column in absent)
        standing_in = [self.members[position].columns for position in self.combinations.usable]
        views = [
            self.members[position].columns
            for position in self.combinations.needed
            if not self.members[position].spans and not self._does_without(position, absent, names)
        ]
        check_whole_views(views, absent, names, standing_in)

    def _does_without(self, position: int, absent: Collection[int], names: Sequence[str]) -> bool:
        """Whether a member that lacks some columns can still predict, as an inner stack may."""
        columns, predictor = self.members[position].columns, self.predictors[position]
        own = {place for place, column in enumerate(columns) if column in absent}
        if predictor is None or not own:
            return False
        try:
            predictor.check_absent(own, [names[column] for column in columns])
        except ValueError:  # the caller names the columns of all such members at once
            return False
        return True

    def only(self, positions: Sequence[int]) -> Self:
        """One view's members, on their own."""
        combiner = lone_or_pooled(positions, self.combinations.combiner.follows_learners)
        combinations = Combinations(combiner, self.held_out.only(positions), self.combinations.seed)
        predictors, methods = (
            tuple(self.predictors[i] for i in positions),
            tuple(self.methods[i] for i in positions),
        )
        return replace(
            self, predictors=predictors, combinations=combinations, pass_through=(), methods=methods
        )

    @property
    def weights(self) -> np.ndarray:
        """Each member's share in the result. They sum to one, or are all zero if no member helps."""
        return self.weights_by_class(0)[:, 0]

    def weights_by_class(self, n_classes: int) -> np.ndarray:
        """A row for each member: its share in all, then its share in each class's probability."""
        table, usable = np.zeros((len(self.members), 1 + n_classes)), self.combinations.usable
        if len(usable):
            full = self.combinations.full
            table[usable, 0] = full.shares
            if n_classes:
                table[usable, 1:] = full.shares_by_class(n_classes)
            if judges := self.combinations.judges(usable.tolist()):
                by_class = self._weights_with_judges(judges)
                table = np.column_stack([by_class.mean(axis=1), by_class[:, :n_classes]])
        return table

    def _weights_with_judges(self, judges: dict[int, tuple[int, ...]]) -> np.ndarray:
        """Members by classes. A member has no share in a class that it barely saw."""
        n_classes, usable = self.held_out.data.n_outputs, tuple(self.combinations.usable.tolist())
        # A single class that is left gets what the judges leave.
        others = tuple(sorted(set().union(*judges.values()))) if len(judges) == n_classes - 1 else usable
        weights = np.zeros((len(self.members), n_classes))
        for label in range(n_classes):
            some = judges.get(label, others) or usable
            weights[list(some), label] = self.combinations.of(some).shares_by_class(n_classes)[:, label]
        return weights

    @property
    def members_by_view(self) -> dict[str, list[int]]:
        """The positions of each view's members."""
        return positions_by_view(self.members)

    @property
    def view_weights(self) -> dict[str, float]:
        """The summed weights of each view's members."""
        weights = self.weights
        return {view: float(weights[positions].sum()) for view, positions in self.members_by_view.items()}
