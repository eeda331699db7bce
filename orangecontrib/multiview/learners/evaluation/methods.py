"""A Methods paragraph, written from what an evaluation ran."""

import platform
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version

import numpy as np

from ...core.evaluation.comparison import Comparison
from ...core.evaluation.contributions import MOST_VIEWS_EXACTLY
from ...core.evaluation.permutation import ChanceTest
from ...core.evaluation.sentences import listed
from ...core.exceptions import counted
from ...core.splitters.rule import split_time
from ...core.stacking.combiners.learned import MetaLearner
from ...core.targets import Survival
from ..stacking.learner import MultiViewStackingLearner, Task
from .parameters import DEFAULTS, as_call, described

LIBRARIES = ("Orange3-MultiView", "Orange3", "scikit-learn", "NumPy", "SciPy")
#: By the citation, as the text has it. A reference is listed if the text cites it.
REFERENCES = {
    "Cox, 1972": "Cox, D. R. (1972). Regression models and life-tables. Journal of the Royal Statistical "
    "Society, Series B, 34, 187-220.",
    "Demšar et al., 2013": "Demšar, J., et al. (2013). Orange: Data mining toolbox in Python. "
    "Journal of Machine Learning Research, 14, 2349-2353.",
    "Garcia-Ceja et al., 2018": "Garcia-Ceja, E., Galván-Tejada, C. E., and Brena, R. (2018). Multi-view "
    "stacking for activity recognition with sound and accelerometer data. Information Fusion, 40, 45-56.",
    "Nadeau and Bengio, 2003": "Nadeau, C., and Bengio, Y. (2003). Inference for the generalization error. "
    "Machine Learning, 52, 239-281.",
    "Pedregosa et al., 2011": "Pedregosa, F., et al. (2011). Scikit-learn: Machine learning in Python. "
    "Journal of Machine Learning Research, 12, 2825-2830.",
    "Wilson, 1927": "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical "
    "inference. Journal of the American Statistical Association, 22, 209-212.",
    "Wolpert, 1992": "Wolpert, D. H. (1992). Stacked generalization. Neural Networks, 5, 241-259.",
}


def methods_text(
    learner: MultiViewStackingLearner,
    task: Task,
    comparison: Comparison,
    lacking: dict[str, int],
    test: ChanceTest | None,
    on_test_data: bool,
) -> str:
    """Return the paragraph, then its references, a line each."""
    parts = (
        *_data(task, lacking),
        *_models(learner, task),
        _class_weights(task, comparison),
        *_held_out(task, comparison, on_test_data),
        *_statistics(comparison, test),
        _software(task.seed),
    )
    text = " ".join(filter(None, parts))
    return "\n".join([text, "", "References", *(full for short, full in REFERENCES.items() if short in text)])


def _data(task: Task, lacking: dict[str, int]) -> Iterator[str]:
    data, marks = task.data, task.marks
    subjects = "" if data.groups is None else f" from {len(np.unique(data.groups))} subjects"
    subjects = f"{subjects} ('{marks.group}')" if subjects and marks.group else ""
    target = listed([f"'{variable.name}'" for variable in task.table.domain.class_vars])
    values = data.target.describe(data.y)
    yield f"The data had {len(data)} rows{subjects}, and the target was {target} ({values})."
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
    if data.weights is not None:
        yield "Row weights were used in training, and not in scoring."


def _models(learner: MultiViewStackingLearner, task: Task) -> Iterator[str]:
    stack = task.stack
    names: dict[str, dict[str, None]] = {}
    for member in stack.members:
        if not member.spans:
            names.setdefault(str(member.view), {}).update(
                {described(each): None for each in member.trainer.leaves()}
            )
    views_by_learners: dict[str, list[str]] = {}
    for view, some in names.items():
        views_by_learners.setdefault(listed(list(some)), []).append(view)
    where = [
        f"{some} on {'each view' if len(views_by_learners) == 1 else listed(views)}"
        for some, views in views_by_learners.items()
    ]
    if stack.members[-1].spans:
        where.append("Auto on all views together")
    yield "We used multi-view stacking (Wolpert, 1992; Garcia-Ceja et al., 2018)."
    yield f"We trained {'; '.join(where)}."
    if any(name != "Auto" for some in names.values() for name in some):
        yield DEFAULTS
    if any("Auto" in some for some in names.values()):
        yield "Auto is the add-on's default learner, which pools several models by their held-out errors."
    if preprocessors := [*map(as_call, learner.active_preprocessors)]:
        yield f"Preprocessing ({listed(preprocessors)}) was fitted on each view within each training set."
    combiner = stack.combiner
    if isinstance(task.data.target, Survival):
        yield (
            "The combined risk, and a baseline hazard for each set of views, came from a proportional "
            "hazards model (Cox, 1972) with Efron's handling of ties and no negative weights."
        )
    how = f"the add-on's combiner '{combiner.name}'"
    if isinstance(combiner, MetaLearner):
        how = f"the meta-learner {described(combiner.member.trainer)}"
    passed = [task.data.features.names[column] for column in stack.pass_through]
    yield (
        f"Their predictions were combined by {how}"
        + (f", which also received {listed(passed)}," if passed else ",")
        + " using only predictions for rows that had been held out of the learners' training."
    )


def _class_weights(task: Task, comparison: Comparison) -> str:
    if not comparison.weighted:
        return ""
    weights = task.stack.combiner.class_weight
    how = "as the views' learners did" if weights is None else f"with class_weight={weights!r}"
    return f"The combiner weighed the classes {how}, except where gains over other models were measured."


def _held_out(task: Task, comparison: Comparison, on_test_data: bool) -> Iterator[str]:
    data, design = task.data, comparison.scoring.design
    k = len(design.folds) // design.repeats
    if on_test_data:
        train, test = design.folds[0]
        yield f"Models were trained on {len(train)} of the rows, and tested on a separate set of {len(test)}."
    elif split_time(data) is not None:
        order = f"by '{task.marks.time}'" if task.marks.time else "by the rows' order"
        yield (
            f"Models were tested on {counted(k, 'period')} in time order ({order}), with {len(design.rows)} "
            "rows in all, and each period was predicted from earlier rows only."
        )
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
        yield f"Models were tested by nested {kind}{repeats}; both levels were fitted on training rows only."
    if design.balanced:
        yield (
            "Since most folds held a single class, cases of the other classes were left out of each "
            "training set at random, so that all had the same number of each class."
        )


def _statistics(comparison: Comparison, test: ChanceTest | None) -> Iterator[str]:
    design, target = comparison.scoring.design, comparison.scoring.target
    within = (
        ", and those that rank rows allowed for differences between the folds' targets"
        if design.folding.codes.any()
        else ""
    )
    ranks = any(score.ranks for score in target.all_scores)
    yield f"Scores were computed over all held-out rows{within if ranks else ''}."
    yield target.describe_scores()
    if isinstance(target, Survival):
        yield (
            "Test rows were split into risk groups at the median held-out risk of their training rows, and "
            "the groups were compared by a log-rank test."
        )
    widened = (
        ", widened for overlapping training sets (Nadeau and Bengio, 2003)" if len(design.folds) > 1 else ""
    )
    units = (
        "periods"
        if split_time(design.data) is not None
        else "rows"
        if design.data.groups is None
        else "subjects"
    )
    bounded = any(np.isfinite(score.possible).all() for score in target.all_scores)
    form = "; those of bounded scores have the form of a score interval (Wilson, 1927)" if bounded else ""
    yield f"The 95% intervals come from the variance between blocks of {units}{widened}{form}."
    loss = next(score.phrase for score in target.all_scores if score.name == target.deciding_score)
    baseline = f", with the baseline ({listed(comparison.baseline.views)})" if comparison.baseline else ""
    yield (
        f"The stack was compared in {loss} with the best single view{baseline} and with the views' "
        "concatenation, each recalibrated where that improved it."
    )
    exact = "exact" if len(comparison.shapley) <= MOST_VIEWS_EXACTLY else "sampled"
    yield f"The views' contributions are {exact} Shapley values, from refitting a pool of their learners."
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
        second = (
            "; the p-value also had to hold for the strongest of several measures of association between "
            "the views and the target, computed anew each time"
        )
        yield (
            f"The stack was tested against chance by {test.how}, {test.permutations} times, and comparing "
            f"it with the held-out predictions, without refitting{second if test.two_tests else ''}."
        )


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
