"""What Per-View Evaluation computes off the GUI thread."""

from dataclasses import replace
from typing import Any, NamedTuple

from Orange.data import Table
from Orange.evaluation import Results

from ...core.evaluation.second_level import FittedModels
from ...core.parallel import Progress, part_of
from ...learners.evaluation import FITTING, ViewEvaluation
from ...learners.evaluation.fitting import Questions, Study, with_stack_first
from ...learners.evaluation.sampling import Sampling


class Outcome(NamedTuple):
    """An evaluation, the fits behind it, and the outputs that are slow to make."""

    study: Study
    fitted: FittedModels
    evaluation: ViewEvaluation
    predictions: Table
    subject_scores: Table | None
    stack_first: Results


def evaluate(
    data: Table,
    learner: Any,
    sampling: Sampling,
    questions: Questions,
    fits: tuple[Study, FittedModels] | None,
    progress: Progress,
) -> Outcome:
    """Answer the questions, from `fits` if given. A class or view that the data lacks is passed over."""
    if fits is None:
        study = Study.of(data, learner, sampling)
        fits, progress = (study, study.fit(part_of(progress, 0, FITTING))), part_of(progress, FITTING, 1)
    study, fitted = fits
    questions = replace(
        questions,
        target_class=questions.target_class if questions.target_class in study.classes else None,
        baseline=[view for view in questions.baseline if view in baselines(study)],
    )
    evaluation = study.answer(fitted, questions, progress)
    outputs = evaluation.predictions(), evaluation.subject_scores, with_stack_first(evaluation.results)
    return Outcome(study, fitted, evaluation, *outputs)


def baselines(study: Study) -> list[str]:
    """Return the views that can be the baseline."""
    return list(study.views) if len(study.views) > 1 else []
