"""A Methods paragraph, written from what an evaluation ran."""

import platform
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

import numpy as np

from ...core.data.dataset import Dataset
from ...core.evaluation.comparison import LEAST_GAIN, Comparison
from ...core.evaluation.contributions import MOST_VIEWS_EXACTLY
from ...core.evaluation.design import Design, units_of
from ...core.evaluation.permutation import STAND_IN_FACTOR, ChanceTest
from ...core.evaluation.sentences import corrected_for_luck, listed
from ...core.exceptions import counted
from ...core.splitters.rule import split_time
from ...core.targets import Survival
from ..data.survival import endpoints_of, event_value
from ..stacking.learner import MultiViewStackingLearner, Task
from .model_methods import on_class_weights, on_models
from .references import REFERENCES

LIBRARIES = ("Orange3-MultiView", "Orange3", "scikit-learn", "NumPy", "SciPy")


def methods_text(
    learner: MultiViewStackingLearner,
    task: Task,
    comparison: Comparison,
    lacking: dict[str, int],
    test: ChanceTest | None,
    on_test_data: bool,
) -> str:
    """Return the paragraph, followed by a line for each reference."""
    parts = (
        *_data(task, comparison.scoring.design if on_test_data else None, lacking),
        *on_models(learner, task),
        on_class_weights(task, comparison),
        *([] if on_test_data else _folds(task, comparison.scoring.design)),
        *_statistics(comparison, test),
        _software(task.seed),
    )
    text = " ".join(filter(None, parts))
    return "\n".join([text, "", "References", *(full for short, full in REFERENCES.items() if short in text)])


def _size(data: Dataset, task: Task) -> str:
    rows = counted(len(data), "row")
    if data.groups is None or not task.marks.group:
        return rows
    return f"{rows} from {counted(len(np.unique(data.groups)), 'subject')}"


def _data(task: Task, test_design: Design | None, lacking: dict[str, int]) -> Iterator[str]:
    data = task.data
    if endpoints := endpoints_of(task.table.domain):
        duration, event = endpoints
        value = event_value(event) if event.is_discrete else "1"
        target = f"the time ('{duration.name}') until '{event.name}' was '{value}'"
    else:
        target = f"'{task.table.domain.class_var.name}'"
    if test_design is None:
        values = data.target.describe(data.y)
        yield f"The data had {_size(data, task)}, and the target was {target} ({values})."
    else:
        train, test = (data.select(()).take(rows) for rows in test_design.folds[0])
        yield (
            f"The target was {target}. Models were trained on {_size(train, task)} "
            f"({data.target.describe(train.y)}), and tested on a separate set of {_size(test, task)} "
            f"({data.target.describe(test.y)})."
        )
    if unused := len(task.table) - len(data):
        yield f"We left out {counted(unused, 'further row')} without a target or a weight."
    widths = {member.view: len(member.columns) for member in task.stack.members if not member.spans}
    views = [
        f"{view} ({counted(width, 'feature')}"
        + (f", missing in {counted(lacking[view], 'row')})" if lacking.get(view) else ")")
        for view, width in widths.items()
        if view is not None
    ]
    yield f"The features formed {counted(len(views), 'view')}: {', '.join(views)}."
    yield from task.test_notes
    if data.weights is not None:
        yield "Row weights were used in training, and not in scoring."


def _folds(task: Task, design: Design) -> Iterator[str]:
    data, k = task.data, len(design.folds) // design.repeats
    if split_time(data) is not None:
        order = f"by '{task.marks.time}'" if task.marks.time else "by the rows' order"
        yield (
            f"Models were tested on {counted(k, 'period')} in time order ({order}), with {len(design.rows)} "
            "rows in all, and each period was predicted from earlier rows only."
        )
        if task.n_known_subjects:
            yield (
                f"Subjects ('{task.marks.group}') were not held out: {task.n_known_subjects} of them had "
                "rows in both training and testing, so the scores apply to later rows of known subjects."
            )
        elif task.marks.group:
            yield f"No subject ('{task.marks.group}') was in both the training and the test rows of a period."
    else:
        if data.groups is not None and k == len(np.unique(data.groups)):
            kind = "leave-one-subject-out cross-validation"
        else:
            stratified = "" if data.target.strata(data.y) is None else "stratified "
            kind = f"{stratified}{k}-fold cross-validation"
            if data.groups is not None or data.copies is not None:
                kind += (
                    f" that kept {'copies of a row' if data.groups is None else 'each subject'} in one fold"
                )
        repeats = "" if design.repeats == 1 else f", repeated {design.repeats} times"
        yield (
            f"Models were tested by nested {kind}{repeats}, in which both the learners and the combiner were "
            "fitted on each fold's training rows only."
        )
    if design.balanced:
        yield (
            "Since most folds held mainly one class, some cases of the other classes were left out of each "
            "training set, so that all had the same number of cases of each class."
        )


def _statistics(comparison: Comparison, test: ChanceTest | None) -> Iterator[str]:
    design, target = comparison.scoring.design, comparison.scoring.target
    if isinstance(target, Survival):
        yield (
            "We scored the models by Harrell's C (Harrell et al., 1982), Uno's C (Uno et al., 2011) and the "
            "integrated Brier score (Graf et al., 1999)."
        )
    yield "Scores were computed over all held-out rows."
    if design.folding.few and len(target.labels):
        yield "Since there were few cases, AUC compared only rows of the same fold."
    elif design.folding.codes.any() and (
        ranking := [score.phrase for score in target.all_scores if score.ranks]
    ):
        yield f"{listed(ranking)} were corrected for differences between the folds."
    if len(target.labels) and (design.folding.few or not design.folding.even):
        yield "Balanced accuracy and MCC were adjusted for the shares of the classes within each fold."
    yield target.describe_scores()
    if isinstance(target, Survival):
        yield (
            "Test rows were split into risk groups at the median held-out risk of their training rows, and "
            f"the groups{' of the first repeat' * (design.repeats > 1)} were compared by a log-rank test."
        )
        if design.is_crossed:
            yield "Its adjusted p-value allows for the overlap of the training sets, as the intervals do."
    widened = (
        ", widened for overlapping training sets (Nadeau and Bengio, 2003)" if len(design.folds) > 1 else ""
    )
    units = _units(design)
    bounded = any(np.isfinite(score.possible).all() for score in target.all_scores)
    yield f"The 95% intervals came from a jackknife over blocks of {units}{widened}."
    if bounded:
        yield "For scores with two bounds, they were Wilson intervals (Wilson, 1927) with that variance."
    loss = next(score.phrase for score in target.all_scores if score.name == target.deciding_score)
    baseline = f", with the baseline ({listed(comparison.baseline.views)})" if comparison.baseline else ""
    yield (
        f"The stack was compared in {loss} with the best single view{baseline} and with one model on the "
        "concatenated views. Each of these was recalibrated first, if that improved it. A gain was called "
        f"clear if its interval excluded zero and it exceeded {LEAST_GAIN:.1%} of the other model's score."
    )
    if comparison.with_all_views:
        yield "The model on all views was left out of the comparison with the baseline."
    if lucky := [score.phrase for score in corrected_for_luck(comparison)]:
        yield f"Gains in {listed(lucky)} were corrected for luck."
    exact = "exact" if len(comparison.shapley) <= MOST_VIEWS_EXACTLY else "sampled"
    yield (
        f"The views' contributions were {exact} Shapley values, found by combining the learners of each "
        "subset of the views anew."
    )
    if comparison.telling:
        yield (
            f"Since the absence of {listed(comparison.telling)} itself predicted the target, single views, "
            "contributions and any gain over a baseline were corrected to count the views' values only."
        )
    if comparison.where_present:
        shares = ", with the classes weighted to their shares in all rows" if len(target.labels) else ""
        yield (
            "A view's model guessed for rows that lacked the view. It was also scored on only the rows that "
            f"had it{shares}."
        )
    if test is not None:
        yield (
            f"The stack was tested against chance by {test.how}. This was done {test.permutations} times, "
            "and each permuted target was compared with the held-out predictions, with no model refitted."
        )
        if comparison.telling:
            yield "Those predictions left out what the absence of a view said."
        if test.two_tests:
            yield (
                "A second permutation test used the strongest of several measures of association between "
                f"the views and the target. Its p-value was capped at {STAND_IN_FACTOR} times a conservative "
                "normal approximation of the first, and we report the larger of this and the first p-value."
            )


def _units(design: Design) -> str:
    if split_time(design.data) is not None:
        return "periods"
    if design.data.groups is not None:
        return "subjects"
    has_copies = len(np.unique(units_of(design.data)[design.rows])) < len(np.unique(design.rows))
    return "rows, with the copies of a row counted as one case" if has_copies else "rows"


def _software(seed: int) -> str:
    def named(library: str) -> str:
        try:
            return f"{library} {version(library)}"
        except PackageNotFoundError:  # run from a source folder
            return library

    add_on, orange, scikit, *others = map(named, LIBRARIES)
    return (
        f"We used {add_on} with the random seed {seed}, on {orange} (Demšar et al., 2013), {scikit} "
        f"(Pedregosa et al., 2011), {', '.join(others)} and Python {platform.python_version()}."
    )
