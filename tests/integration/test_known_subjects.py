"""A score on subjects that a model was trained on is refused, or warned of."""

import pickle

import numpy as np
import pytest
from Orange import evaluation
from Orange.classification import CalibratedLearner, ThresholdLearner
from Orange.data import Domain
from Orange.ensembles.stack import StackedFitter
from Orange.widgets.evaluate.owparameterfitter import _search

from orangecontrib.multiview import (
    BaggedLearner,
    BoostedLearner,
    ChunkLearner,
    ForestLearner,
    MultiViewStackingLearner,
    assign_views,
    evaluate_views,
)
from orangecontrib.multiview.core.exceptions import LeakageWarning

from ..apis import VIEWS, as_table, two_views

pytestmark = pytest.mark.filterwarnings("error::orangecontrib.multiview.core.exceptions.LeakageWarning")
REFUSAL = "choose 'Cross validation by feature' and 'who'.*tick 'Allow scoring on known subjects' in "


def study(names=("ann", "bob", "cyd", "dee")):
    X, y = two_views(32, 2)
    return assign_views(as_table(X.assign(who=np.repeat(names, 8)), y), VIEWS, group="who")


def strict():
    return ForestLearner(3, known_subjects="error")


@pytest.mark.parametrize(
    "make",
    [
        MultiViewStackingLearner,
        lambda **choice: BaggedLearner(t=2, **choice),
        lambda **choice: BoostedLearner(t=2, **choice),
        lambda **choice: ForestLearner(2, **choice),
        lambda **choice: ChunkLearner(max_len=1, chunk_limit=2, **choice),
    ],
)
def test_each_learner_warns_refuses_or_allows(make):
    train, test = study()[:20], study()[20:]
    with pytest.warns(LeakageWarning, match="1 of the 2 subjects in 'who'"):
        warned = make()(train)(test)
    assert np.array_equal(make(known_subjects="allow")(train)(test), warned)
    learner = make(known_subjects="error")
    model = type(learner)(**learner.params)(train)
    with pytest.raises(ValueError, match=REFUSAL + learner.name):
        model(test)
    assert np.array_equal(model(test[4:]), warned[4:])
    assert np.array_equal(
        model(test.transform(Domain(test.domain.attributes, None, test.domain.metas))), warned
    )
    saved = pickle.dumps(model)
    assert b"cyd" not in saved
    assert np.array_equal(pickle.loads(saved)(test), warned)
    with pytest.raises(ValueError, match="known_subjects must be one of 'warn'"):
        make(known_subjects=True)(train)


@pytest.mark.parametrize(
    "sampling",
    [evaluation.CrossValidation(k=2), evaluation.ShuffleSplit(n_resamples=1), evaluation.LeaveOneOut()],
)
def test_samplings_that_split_subjects_are_refused(sampling):
    with pytest.raises(ValueError, match=REFUSAL):
        sampling(study(), [strict()], suppresses_exceptions=False)


def test_whole_subjects_and_the_training_score_are_accepted():
    data = study()
    for sampling in (
        evaluation.CrossValidationFeature(feature=data.domain["who"]),
        evaluation.TestOnTrainingData(),
    ):
        assert evaluation.CA(sampling(data, [strict()], suppresses_exceptions=False))[0] > 0.6


@pytest.mark.parametrize(("names", "is_known"), [(["eve", "fay", "gus", "ANN"], True), (list("efgh"), False)])
def test_subjects_of_another_file_are_matched_by_name(names, is_known):
    results = evaluation.TestOnTestData()(data=study(), test_data=study(names), learners=[strict()])
    assert ("1 of the 4 subjects" in str(results.failed[0])) == is_known
    assert bool(results.failed[0]) == is_known


def test_only_rows_with_a_target_count():
    data = study().copy()
    with data.unlocked():
        data.Y[16:20] = np.nan
    assert len(strict()(data[:20])(data[20:])) == 12
    assert len(strict()(data[np.r_[:16, 20:24]])(data[np.r_[16:20, 24:32]])) == 12


def test_a_numbered_subject_is_known_in_data_from_before_the_marks():
    X, y = two_views(32, 2)
    raw = as_table(X.assign(who=np.repeat([7, 8, 9, 10], 8)), y)
    model = strict()(assign_views(raw, VIEWS, group="who")[:20])
    assert len(model(raw[24:])) == 8
    with pytest.raises(ValueError, match="1 of the 2 subjects"):
        model(raw[20:])


@pytest.mark.parametrize("wrapper", [CalibratedLearner, ThresholdLearner])
def test_calibration_works_and_is_still_guarded(wrapper):
    data = study()
    model = wrapper(strict())(data[:20])
    assert len(model(data[24:])) == 8
    with pytest.raises(ValueError, match=REFUSAL):
        model(data[20:])


def test_oranges_stacking_gets_its_inner_predictions():
    data = study()
    with pytest.warns(LeakageWarning):
        guarded = StackedFitter([strict()], k=2)(data[:24])
    free = StackedFitter([ForestLearner(3, known_subjects="allow")], k=2)(data[:24])
    assert np.array_equal(guarded(data[24:], guarded.Probs), free(data[24:], free.Probs))


def test_parameter_fitter_follows_the_choice():
    def search(learner):
        return _search(study(), learner, learner.fitted_parameters[0], learner.params, [2])[0]

    with pytest.raises(ValueError, match=REFUSAL):
        search(strict())
    assert len(search(ForestLearner(known_subjects="allow"))) == 1


def test_our_learners_work_inside_one_another():
    data = study()
    stack = MultiViewStackingLearner(
        [strict(), CalibratedLearner(strict())], strict(), k=2, known_subjects="error"
    )
    assert len(BaggedLearner(stack, 2, known_subjects="allow")(data[:20])(data[20:])) == 12
    assert len(stack(data).explain(data[:3])) == 3
    assert len(evaluate_views(data, stack, k=2).predictions()) == 32
