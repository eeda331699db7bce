"""Contributions to a stack's predictions.

The combiner's result is shared among the members, and each member's share among its columns.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import partial, singledispatch
from typing import NamedTuple

import numpy as np

from ..adapters.survival import Standardised
from ..auto.learner import AutoModel
from ..base import Constant, Predictor, PredictorWrapper
from ..data.dataset import Features
from ..data.matrices import chunks, dense
from ..exceptions import ViewWarning
from ..parallel import Progress, no_progress, single_threaded_blas
from ..prediction.profile import N_QUANTILES, needs_training_again
from ..stacking.combiners.balance import Rescaled
from ..stacking.combiners.cox import Hazards
from ..stacking.combiners.linear import WeightedSum
from ..stacking.combiners.pool import FLOOR, PooledProbabilities
from ..stacking.combiners.sparse import Selection
from ..stacking.model import FittedStack
from ..survival.auto import SummedRisks
from ..survival.ridge import RidgeCox
from .auto import AutoTerms
from .cells import with_cells
from .sampling import explain_by_sampling, orders_of
from .survival import explain_ridge_cox, explain_sum
from .terms import Explainer, Terms, by_source, rescaled

#: Added before the logarithm. A pool never says zero, but a mixture of votes or a meta-learner may.
POOL_FLOOR, MIXTURE_FLOOR = 1e-300, 1e-4
CELLS_AT_ONCE = 2**18
#: Each part costs some work for every column, so wide data gets this many rows while they fit in memory.
FEWEST_ROWS_AT_ONCE, MOST_CELLS_AT_ONCE = 16, 2**22
ESTIMATE_NOTE = (
    "These contributions are estimates. They were found by sampling, because the stack has a learner or a "
    "combiner that cannot be explained exactly."
)


class Contributions(NamedTuple):
    """`values.sum(axis=1) + base` is the predicted number, the risk, or the classes' logits."""

    values: np.ndarray  # shape (n_samples, n_features, n_outputs)
    base: np.ndarray  # shape (n_samples, n_outputs): the result for a typical row with the same views


@singledispatch
def explainer_for(predictor: Predictor, quantiles: Features | None) -> Explainer | None:
    """Return an explainer that uses the predictor's structure, or None if that is not known."""
    return None


@explainer_for.register
def _auto(predictor: AutoModel, quantiles: Features | None) -> Explainer:
    return Explainer(AutoTerms(predictor, quantiles))


explainer_for.register(RidgeCox, explain_ridge_cox)


@explainer_for.register
def _summed_risks(predictor: SummedRisks, quantiles: Features | None) -> Explainer:
    parts = [explainer_for(each, quantiles) for each in predictor.predictors]
    return explain_sum([part for part in parts if part], predictor.weights)


@explainer_for.register
def _constant(predictor: Constant, quantiles: Features | None) -> Explainer:
    width = len(predictor.prediction)
    return Explainer(lambda rows: Terms(np.zeros((len(rows), len(rows.names), width)), predictor.prediction))


@explainer_for.register
def _inner_stack(predictor: FittedStack, quantiles: Features | None) -> Explainer:
    explainer = StackExplainer(predictor, quantiles)
    return Explainer(explainer.terms, explainer.is_estimate)


@explainer_for.register
def _wrapped(predictor: PredictorWrapper, quantiles: Features | None) -> Explainer | None:
    if type(predictor).prepare is not PredictorWrapper.prepare or isinstance(predictor, Standardised):
        return None
    return explainer_for(predictor.predictor, quantiles)


def explainer_through(
    prepare: Callable[[Features], Features], sources: np.ndarray, inner: Predictor, quantiles: Features | None
) -> Explainer | None:
    """Return an explainer for a predictor whose columns are each made from one of ours, its source."""
    if (explainer := explainer_for(inner, quantiles and prepare(quantiles))) is None:
        return None

    def terms(features: Features) -> Terms:
        values, reference = explainer.terms(prepare(features))
        return Terms(by_source(values, sources, len(features.names)), reference)

    return Explainer(terms, explainer.is_estimate)


def _as_is(predictions: np.ndarray, _floor: float) -> np.ndarray:
    return predictions


class StackExplainer:
    """Explains a stack's predictions. `quantiles` are those of its profile, in the container of its data."""

    def __init__(self, stack: FittedStack, quantiles: Features | None) -> None:
        self.stack, held_out = stack, stack.held_out
        self._link = held_out.data.target.choose(classes=self.logits, numbers=_as_is, survival=_as_is)
        self._possible = (held_out.data.prior != 0) | np.nanmax(held_out.predictions, axis=(0, 1)).astype(
            bool
        )
        self._medians = None if quantiles is None else dense(quantiles.numbers)[N_QUANTILES // 2]
        if stack.pass_through and quantiles is None:
            raise needs_training_again("explain its pass-through columns")
        self._explainers = {i: self._of_member(i, quantiles) for i in stack.combinations.usable.tolist()}

        full = stack.combinations.full
        while isinstance(full, Selection | Rescaled | Hazards):  # these treat each member on its own
            full = full.combination
        is_pool = isinstance(full, PooledProbabilities)
        self._floor = POOL_FLOOR if is_pool else MIXTURE_FLOOR
        is_linear = is_pool or (isinstance(full, WeightedSum) and held_out.data.n_outputs == 1)
        self._is_additive = is_linear and not stack.combinations.judges(list(self._explainers))
        self.is_estimate = not self._is_additive or any(e.is_estimate for e in self._explainers.values())

    @classmethod
    def of(cls, stack: FittedStack, features: Features) -> "StackExplainer":
        """For data in the same container as `features`."""
        return cls(stack, None if stack.profile is None else with_cells(features, stack.profile.quantiles))

    def _of_member(self, position: int, quantiles: Features | None) -> Explainer:
        member, predictor = self.stack.members[position], self.stack.predictors[position]
        predictor = predictor or Constant(self.stack.held_out.data.prior)
        if explainer := explainer_for(predictor, quantiles and quantiles.select(member.columns)):
            return explainer
        if self._medians is None:
            raise needs_training_again(f"explain {member.trainer.name} {member.place}")
        predict = partial(member.predict, predictor, n_outputs=self.stack.held_out.data.n_outputs)
        return explain_by_sampling(
            predict, lambda predictions: self._link(predictions, FLOOR), self._medians[list(member.columns)]
        )

    def logits(self, probabilities: np.ndarray, floor: float) -> np.ndarray:
        """Return centred logarithms. A class that training lacked gets zero."""
        logs = np.log(probabilities + floor)
        return (logs - logs[:, self._possible].mean(axis=1, keepdims=True)) * self._possible

    def terms(self, features: Features) -> Terms:
        """Return the terms. A row's reference has the same views as the row."""
        return self._terms(features, self.stack.predict_needed(features))

    def _terms(self, features: Features, predictions: np.ndarray) -> Terms:
        references, own = np.full(predictions.shape, np.nan), {}
        for position, explainer in self._explainers.items():
            if len(rows := np.flatnonzero(~np.isnan(predictions[position, :, 0]))):
                view = features.select(self.stack.members[position].columns)
                terms = explainer.terms(view if len(rows) == len(view) else view.take(rows))
                own[position], references[position, rows] = (rows, terms.values), terms.reference
        shares, reference = self._shares(references, predictions, features.select(self.stack.pass_through))
        values = np.zeros((len(features), len(features.names), predictions.shape[2]))
        values[:, list(self.stack.pass_through)] = shares[len(predictions) :].transpose(1, 0, 2)
        for position, (rows, member_values) in own.items():
            columns = np.array(self.stack.members[position].columns)
            is_range = len(rows) == len(values) and (np.diff(columns) == 1).all()  # a slice is much quicker
            places = np.s_[:, columns[0] : columns[-1] + 1] if is_range else np.ix_(rows, columns)
            values[places] += rescaled(member_values, shares[position, rows])
        return Terms(values, reference)

    def _shares(
        self, references: np.ndarray, predictions: np.ndarray, passed: Features
    ) -> tuple[np.ndarray, np.ndarray]:
        """The Shapley values of the members and then of the passed columns, and the reference's result."""
        n_members, combinations = len(predictions), self.stack.combinations
        typical = np.empty((len(passed), 0))
        if self._medians is not None:
            typical = np.tile(self._medians[list(self.stack.pass_through)], (len(passed), 1))

        def combined(members: np.ndarray, cells: np.ndarray) -> np.ndarray:
            return combinations.predict(members, with_cells(passed, cells) if passed.names else passed)

        reference = combined(references, typical)
        shares = np.zeros((n_members + len(passed.names), *reference.shape))
        orders = [np.arange(len(shares))] if self._is_additive else list(orders_of(len(shares)))
        for order in orders:
            members, cells, before = references.copy(), typical.copy(), self._link(reference, self._floor)
            for player in order:
                if player < n_members:
                    members[player] = predictions[player]
                else:
                    cells[:, player - n_members] = dense(passed.numbers)[:, player - n_members]
                after = self._link(combined(members, cells), self._floor)
                shares[player] += (after - before) / len(orders)
                before = after
        return shares, reference

    def in_parts(
        self, features: Features, progress: Progress = no_progress
    ) -> Iterator[tuple[slice, Contributions]]:
        """Yield the contributions of a few rows at a time, so that wide data takes little memory."""
        predictions = self.stack.predict_needed(features)
        width = max(len(features.names) * predictions.shape[2], 256)
        n_cells = int(np.clip(FEWEST_ROWS_AT_ONCE * width, CELLS_AT_ONCE, MOST_CELLS_AT_ONCE))
        for rows in chunks(len(features), width, n_cells):
            progress(rows.start / len(features))
            some = features.take(np.arange(len(features))[rows])
            with single_threaded_blas():  # the matrices are too narrow for threads to pay
                values, base = self._terms(some, predictions[:, rows])
            if base.shape[1] > 1:
                logs = np.log(base + self._floor)
                if not self._possible.all():  # no column moves such a class, so the base holds all of it
                    said = np.log(self.stack.combine(predictions[:, rows], some) + self._floor)
                    shift = (logs - said)[:, self._possible].mean(axis=1, keepdims=True)
                    logs = np.where(self._possible, logs, said + shift)
                base = logs
            yield rows, Contributions(values, base)


def contributions(
    stack: FittedStack, features: Features, columns: list[int], width: int
) -> tuple[Contributions, bool]:
    """Return the contributions, at these of `width` columns, and whether they are estimates."""
    explainer, n_outputs = StackExplainer.of(stack, features), stack.held_out.data.n_outputs
    values, base = np.zeros((len(features), width, n_outputs)), np.zeros((len(features), n_outputs))
    for rows, part in explainer.in_parts(features):
        values[rows, columns], base[rows] = part
    return Contributions(values, base), explainer.is_estimate


def warn_of_estimate(is_estimate: bool) -> None:
    """Tell a script that the contributions were sampled."""
    if is_estimate:
        warnings.warn(ESTIMATE_NOTE, ViewWarning, stacklevel=3)
