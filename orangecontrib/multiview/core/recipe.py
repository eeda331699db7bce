"""From the parameters that both faces share to a stack."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, Protocol

import numpy as np
from sklearn.utils import check_random_state

from .auto.learner import Auto
from .combiners.base import Combiner
from .combiners.learned import MetaLearner
from .combiners.linear import Average
from .combiners.meta_features import MetaFeatures
from .combiners.pool import Pool
from .members import Member
from .messages import numbered, quoted
from .stack import Stack
from .trainer import Trainer
from .views import Columns, Views

AUTO = "auto"
ALL_VIEWS = "All views"
COMBINERS: dict[str, Combiner] = {combiner.name: combiner for combiner in (Pool(), Average())}


class Parameters(Protocol):
    """What a face's learner or estimator holds."""

    learners: Any
    meta_learner: Any
    meta_features: str
    pass_through: Any
    all_views: bool
    blending: Any
    k: int
    n_jobs: int | None
    memory: Any


def build_stack(
    parameters: Parameters,
    views: Views,
    columns: Columns,
    adapt: Callable[[Any], Trainer],
    prepare: Callable[[Trainer], Trainer] = lambda trainer: trainer,
) -> tuple[Stack, list[int]]:
    """The stack that the parameters describe, and the columns to fit it on.

    `adapt` wraps one of the face's own learners, and `prepare` then wraps each first-level trainer.
    """
    chosen = {view: some for view, some in learners_by_view(parameters.learners, views).items() if some}
    if not chosen:
        raise ValueError("No view has a learner.")
    passed = columns.find(parameters.pass_through, "pass_through")
    used = sorted({*passed, *(column for view in chosen for column in views[view])})

    # One trainer serves a learner on all its views.
    auto = prepare(Auto())
    distinct = {id(learner): learner for learners in chosen.values() for learner in learners}
    trainer_of = {
        key: auto if _is_auto(learner) else prepare(adapt(learner)) for key, learner in distinct.items()
    }
    members = []
    for view, learners in chosen.items():
        trainers = [trainer_of[id(learner)] for learner in learners]
        names = numbered(trainer.name for trainer in trainers)
        labels = [view] if len(trainers) == 1 else [f"{view} ({name})" for name in names]
        view_columns = _places(views[view], used)
        members += [Member(view, view_columns, *pair) for pair in zip(trainers, labels, strict=True)]
    if parameters.all_views and len({member.view for member in members if member.trainer is auto}) > 1:
        all_columns = list({member.view: member.columns for member in members}.values())
        members.append(on_all_views(auto, all_columns, numbered([*views, ALL_VIEWS])[-1]))

    combiner = _combiner(parameters, bool(passed), adapt)
    settings = parameters.blending, parameters.k, parameters.n_jobs, parameters.memory
    return Stack(tuple(members), combiner, _places(passed, used), *settings), used


def on_all_views(trainer: Trainer, views: list[tuple[int, ...]], name: str) -> Member:
    """A member that sees the columns of several views side by side."""
    columns = sorted({column for view in views for column in view})
    trainer = trainer.across(tuple(_places(view, columns) for view in views))
    return Member(name, tuple(columns), trainer, name, spans_views=True)


def _places(columns: tuple[int, ...], among_sorted: list[int]) -> tuple[int, ...]:
    return tuple(np.searchsorted(among_sorted, columns).tolist())


def learners_by_view(learners: Any, views: Iterable[str]) -> dict[str, list[Any]]:
    """Each view's learners. In a mapping, the key None stands for the views that it does not name."""
    if not isinstance(learners, Mapping):
        learners = {None: learners}
    named = {str(view): chosen for view, chosen in learners.items() if view is not None}
    if unknown := [view for view in named if view not in views]:
        raise ValueError(
            f"learners names views that do not exist: {quoted(unknown)}. There are {quoted(views)}."
        )
    chosen = {view: named.get(view, learners.get(None)) for view in views}
    return {view: list(some) if isinstance(some, list | tuple) else [some] for view, some in chosen.items()}


def _is_auto(learner: Any) -> bool:
    return learner is None or (isinstance(learner, str) and learner == AUTO)


def _combiner(parameters: Parameters, passes_columns: bool, adapt: Callable[[Any], Trainer]) -> Combiner:
    meta_learner = Pool.name if parameters.meta_learner is None else parameters.meta_learner
    meta_features = MetaFeatures(parameters.meta_features)
    if not isinstance(meta_learner, str):
        return MetaLearner(adapt(meta_learner), meta_features)
    if meta_learner not in COMBINERS:
        raise ValueError(
            f"meta_learner must be a learner or one of {quoted(COMBINERS)}, not '{meta_learner}'."
        )
    if passes_columns or meta_features != MetaFeatures():
        raise ValueError(
            f"'{meta_learner}' combines only probabilities. "
            "For pass_through or other meta_features, give a learner as meta_learner."
        )
    return COMBINERS[meta_learner]


def seed_from(random_state: Any) -> int:
    """The one seed of a fit, from a number, a RandomState or None."""
    generator = check_random_state(random_state)
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(generator.randint(np.iinfo(np.int32).max))
