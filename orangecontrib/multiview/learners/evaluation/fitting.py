"""An evaluation in two steps, so that another target class, baseline or test needs no new fit."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.evaluation import Results

from ...core.evaluation.comparison import check_baseline, compare
from ...core.evaluation.design import Design
from ...core.evaluation.permutation import MOST_PERMUTATIONS, chance_test
from ...core.evaluation.risk_groups import TestedRisks
from ...core.evaluation.second_level import FittedModels, fit_models
from ...core.limits import check_count, check_limit
from ...core.parallel import Progress, part_of
from ...core.splitters import Fold
from ...core.targets import Survival
from ..stacking.learner import MultiViewStackingLearner, Task
from ..views.marks import rows_lacking
from .breakdowns import by_agreement, by_class, by_group
from .methods import methods_text
from .result import ViewEvaluation
from .rounding import tidied
from .sampling import Sampling, sample
from .separate_test import with_test_copies


@dataclass(frozen=True)
class Questions:
    """The parameters of `evaluate_views` that change no fit."""

    target_class: object = None
    baseline: Sequence[str] = ()
    permutations: int = 0


@dataclass(frozen=True)
class Study:
    """A learner's task, and the folds that test it."""

    learner: MultiViewStackingLearner
    task: Task
    design: Design
    method: str
    on_test_data: bool

    @classmethod
    def of(cls, data: Table, learner: Any, sampling: Sampling) -> Self:
        """Check the data and make the folds."""
        if not isinstance(learner, MultiViewStackingLearner):
            learner = MultiViewStackingLearner(learner)
        task, folds, method = sample(learner.prepare(data), sampling)
        on_test_data = sampling.test_data is not None
        scored = with_test_copies(task.data, folds[0]) if on_test_data else task.data
        return cls(learner, task, Design.of(scored, folds, task.seed), method, on_test_data)

    @property
    def views(self) -> dict[str, tuple[int, ...]]:
        """The columns of each of the stack's views."""
        return {str(member.view): member.columns for member in self.task.stack.members if not member.spans}

    @property
    def classes(self) -> list[str]:
        """The classes that some row has."""
        labels = self.task.data.target.labels
        return [*map(str, labels[np.unique(self.task.data.y)])] if len(labels) else []

    def check(self, questions: Questions) -> None:
        """Refuse questions that have no answer."""
        self.task.data.target.focused_on(questions.target_class, self.task.data.y)
        check_baseline(questions.baseline, list(self.views))
        check_count("permutations", questions.permutations, 0)
        check_limit("There are {} permutations", questions.permutations, MOST_PERMUTATIONS, "Ask for fewer.")

    def fit(self, progress: Progress) -> FittedModels:
        """Run the nested cross-validation."""
        return fit_models(self.task.stack, self.task.data, self.design.folds, self.task.seed, progress)

    def answer(self, fitted: FittedModels, questions: Questions, progress: Progress) -> ViewEvaluation:
        """Read the figures from the fits."""
        task, data, test = self.task, self.design.data, None
        focused = replace(data, target=data.target.focused_on(questions.target_class, data.y))
        design = replace(self.design, data=focused)
        comparison = tidied(compare(fitted, design, questions.baseline, lambda: progress(0)))
        if count := questions.permutations:
            views, rest = list(self.views.values()), part_of(progress, 0.5, 1)
            test = chance_test(task.data, views, design, comparison.from_values, count, task.seed, rest)
        results = _results(task, design.folds, comparison.predictions)
        lacking = rows_lacking(task.table, task.marks.views)
        risks = losses = None
        if isinstance(data.target, Survival):
            risks = TestedRisks.of(fitted, design, task.rows)
            losses = np.array([*map(design.tested.losses, comparison.predictions.values())])
        progress(1)
        return ViewEvaluation(
            results,
            by_class(results, losses),
            by_agreement(results),
            by_group(results, task.marks.group, losses),
            self.method,
            methods_text(self.learner, task, comparison, lacking, test, self.on_test_data),
            lacking,
            comparison,
            test,
            risks,
            task.n_known_subjects,
        )


def _results(task: Task, folds: Sequence[Fold], predictions: dict[str, np.ndarray]) -> Results:
    rows = task.rows[np.concatenate([fold.test for fold in folds])]
    ends = np.cumsum([len(fold.test) for fold in folds]).tolist()
    stacked = np.stack(list(predictions.values()))
    regression = not task.table.domain.has_discrete_class
    learners = [Learner() for _ in predictions]
    for learner, name in zip(learners, predictions, strict=True):
        learner.name = name
    untimed = np.full(len(learners), np.nan)  # the models share their fits
    results = Results(
        task.table,
        row_indices=rows,
        folds=[slice(start, end) for start, end in zip([0, *ends], ends, strict=False)],
        score_by_folds=False,
        learners=learners,
        actual=task.table.Y[rows],
        predicted=stacked[:, :, 0] if regression else stacked.argmax(axis=2).astype(float),
        probabilities=None if regression else stacked,
        train_time=untimed,
        test_time=untimed,
    )
    results.learner_names = list(predictions)
    return results


def with_stack_first(results: Results) -> Results:
    """Return the models in the order Stack, Concatenated, Average, views.

    Confusion Matrix opens on the first model, and keeps its place in the list when the list changes.
    """
    *views, concatenated, average, stack = range(len(results.predicted))
    order, reordered = [stack, concatenated, average, *views], copy(results)
    for name in ("learners", "learner_names"):
        setattr(reordered, name, [getattr(results, name)[i] for i in order])
    reordered.predicted = results.predicted[order]
    if results.probabilities is not None:
        reordered.probabilities = results.probabilities[order]
    return reordered
