"""From the parameters that both APIs share to a stack."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from ..auto.learner import Auto
from ..base import Trainer
from ..exceptions import numbered, quoted
from ..limits import check_views
from ..members import Member
from ..views.selection import VIEW_SEPARATOR, Columns, Views, flattened
from .combiners.balance import check_class_weight
from .combiners.base import Combiner
from .combiners.calibrated import Calibrated, Layered
from .combiners.learned import MetaLearner
from .combiners.linear import Average
from .combiners.meta_features import MetaFeatures
from .combiners.pool import Pool
from .combiners.sparse import Sparse
from .combiners.weights import ClassWeights, Weights
from .stack import Stack

AUTO = "auto"
ALL_VIEWS = "All views"
_MIXTURES = (Weights(), ClassWeights())
COMBINERS: dict[str, Combiner] = {
    combiner.name: combiner
    for combiner in (Pool(), Average(), *_MIXTURES, *map(Calibrated, _MIXTURES), Layered(), Sparse())
}


@dataclass(frozen=True)
class Settings:
    """The parameters, as `MultiViewStackingClassifier` documents them."""

    learners: Any = None
    meta_learner: Any = None
    meta_features: str = "probabilities"
    pass_through: Any = None
    all_views: bool = True
    blending: Any = "auto"
    k: int = 10
    n_jobs: int | None = None
    memory: Any = None
    class_weight: Any = None
    follows_learners: bool = False  # no parameter: it is off only where another package's results are matched

    @classmethod
    def of(cls, owner: Any) -> Self:
        """Copy the parameters of a learner or an estimator."""
        names = [field.name for field in fields(cls) if field.name != "follows_learners"]
        return cls(**{name: getattr(owner, name) for name in names}, follows_learners=True)


def build_stack(
    settings: Settings,
    views: Views,
    columns: Columns,
    adapt: Callable[[Any], Trainer],
    prepare: Callable[[Trainer], Trainer] = lambda trainer: trainer,
    default: Trainer | None = None,
) -> tuple[Stack, list[int]]:
    """The stack that the settings describe, and the columns to fit it on.

    `adapt` wraps one of the API's own learners, and `prepare` then wraps each first-level trainer.
    `default` takes Auto's place.
    """
    check_views(views)
    chosen = {view: some for view, some in learners_by_view(settings.learners, views).items() if some}
    if not chosen:
        raise ValueError("No view has a learner. Give a learner to at least one view.")
    # One trainer serves a learner on all its views.
    auto = prepare(default or Auto())
    distinct = {id(learner): learner for learners in chosen.values() for learner in learners}
    trainer_of = {
        key: auto if _is_auto(learner) else prepare(adapt(learner)) for key, learner in distinct.items()
    }
    plan = {view: (views[view], [trainer_of[id(each)] for each in some]) for view, some in chosen.items()}

    passed = columns.find(settings.pass_through, "pass_through")
    combiner = _combiner(settings, bool(passed), adapt)
    check_class_weight(settings.class_weight, combiner)
    combiner = combiner.with_class_weight(settings.class_weight, settings.follows_learners)
    empty = Stack((), combiner, passed, settings.blending, settings.k, settings.n_jobs, settings.memory)
    # A member that needs every view would keep a selecting combiner from dropping any.
    return _with_members(empty, plan, auto if settings.all_views and not combiner.selects_views else None)


_Plan = dict[str, tuple[tuple[int, ...], list[Trainer]]]  # each view's columns and trainers


def _with_members(stack: Stack, plan: _Plan, on_all: Trainer | None) -> tuple[Stack, list[int]]:
    """Views whose names share a first part, as "arm > acc" and "arm > gyro" do, get a stack of their own."""
    branches: dict[str, _Plan] = {}
    for view, entry in plan.items():
        branches.setdefault(view.partition(VIEW_SEPARATOR)[0], {})[view] = entry
    top: _Plan = {}
    for name, branch in branches.items():
        if len(branch) == 1:
            top |= branch
            continue
        inside = {view.partition(VIEW_SEPARATOR)[2] or view: entry for view, entry in branch.items()}
        inner, columns = _with_members(replace(stack, pass_through=(), memory=None), inside, on_all)
        top[name] = tuple(columns), [inner]

    used = sorted({*stack.pass_through, *(column for columns, _ in top.values() for column in columns)})
    members = []
    for view, (view_columns, trainers) in top.items():
        names = numbered(trainer.name for trainer in trainers)
        labels = [view] if len(trainers) == 1 else [f"{view} ({name})" for name in names]
        members += [
            Member(view, _places(view_columns, used), *pair) for pair in zip(trainers, labels, strict=True)
        ]
    if on_all and len({member.view for member in members if member.trainer is on_all}) > 1:
        all_columns = tuple({member.view: member.columns for member in members}.values())
        members.append(
            replace(on_all_views(on_all, all_columns, numbered([*top, ALL_VIEWS])[-1]), spans=all_columns)
        )
    return replace(stack, members=tuple(members), pass_through=_places(stack.pass_through, used)), used


def on_all_views(trainer: Trainer, views: tuple[tuple[int, ...], ...], name: str) -> Member:
    """A member that sees the columns of several views side by side."""
    columns = sorted({column for view in views for column in view})
    return Member(name, tuple(columns), trainer.across(tuple(_places(view, columns) for view in views)), name)


def _places(columns: tuple[int, ...], among_sorted: list[int]) -> tuple[int, ...]:
    return tuple(np.searchsorted(among_sorted, columns).tolist())


def learners_by_view(learners: Any, views: Iterable[str]) -> dict[str, list[Any]]:
    """Each view's learners: its own, or those of the view around it, or those under the key None."""
    if not isinstance(learners, Mapping):
        learners = {None: learners}
    named = dict(flattened({view: chosen for view, chosen in learners.items() if view is not None}))
    paths = {
        view: [
            VIEW_SEPARATOR.join(view.split(VIEW_SEPARATOR)[:end])
            for end in range(view.count(VIEW_SEPARATOR) + 1, 0, -1)
        ]
        for view in views
    }
    if unknown := [name for name in named if not any(name in path for path in paths.values())]:
        raise ValueError(
            f"learners names views that do not exist: {quoted(unknown)}. There are {quoted(views)}."
        )
    chosen = {
        view: next((named[name] for name in path if name in named), learners.get(None))
        for view, path in paths.items()
    }
    return {view: list(some) if isinstance(some, list | tuple) else [some] for view, some in chosen.items()}


def _is_auto(learner: Any) -> bool:
    return learner is None or (isinstance(learner, str) and learner == AUTO)


def _combiner(settings: Settings, passes_columns: bool, adapt: Callable[[Any], Trainer]) -> Combiner:
    meta_learner = Pool.name if settings.meta_learner is None else settings.meta_learner
    meta_features = MetaFeatures(settings.meta_features)
    if not isinstance(meta_learner, str):
        return MetaLearner(adapt(meta_learner), meta_features)
    if meta_learner not in COMBINERS:
        raise ValueError(
            f"meta_learner must be a learner or one of {quoted(COMBINERS)}, not '{meta_learner}'."
        )
    if passes_columns or meta_features != MetaFeatures():
        raise ValueError(
            f"The combiner '{meta_learner}' combines only probabilities. Other columns need a meta-learner. "
            "In a script, give a learner as meta_learner to use pass_through or other meta_features."
        )
    return COMBINERS[meta_learner]
