from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kendalltau

from orangecontrib.multiview.core.data.arrays import ArrayFeatures
from orangecontrib.multiview.core.data.dataset import Dataset
from orangecontrib.multiview.core.evaluation.design import Design, default_folds
from orangecontrib.multiview.core.evaluation.permutation import chance_test
from orangecontrib.multiview.core.evaluation.scoring import Scoring
from orangecontrib.multiview.core.splitters import make_folds
from orangecontrib.multiview.core.targets import Classes, Numbers, Score


def dataset(y, **roles):
    target = Numbers() if y.dtype.kind == "f" else Classes(np.arange(y.max() + 1))
    return Dataset(ArrayFeatures(np.zeros((len(y), 1)), ["x"]), y, target, **roles)


def design_of(data, k):
    return Design.of(data, make_folds(data, "kfold", k, 0), 0)


@pytest.mark.parametrize(("n_rows", "k"), [(30_000, 10), (30_001, 9), (400_000, 3)])
def test_plenty_of_rows_get_fewer_folds(n_rows, k):
    assert default_folds(dataset(np.arange(n_rows) % 2)) == k


def test_few_subjects_or_a_rare_class_keep_ten_folds():
    rows = np.arange(100_000)
    assert [default_folds(dataset(rows % 2, groups=rows % count)) for count in (99, 100)] == [10, 3]
    assert [default_folds(dataset(1 * (rows < count))) for count in (99, 100)] == [10, 3]


def test_folds_of_one_class_get_training_sets_that_are_alike():
    subjects = np.repeat(np.arange(10), 3)
    data = dataset(1 * (subjects < 4), groups=subjects)
    design = design_of(data, 10)
    assert {tuple(np.bincount(data.y[train])) for train, _ in design.folds} == {(15, 9)}
    assert not design.folding.codes.any()
    assert not design_of(data, 4).balanced  # each fold has both classes
    assert not design_of(dataset(1 * (subjects < 2), groups=subjects), 10).balanced  # one would be left


def test_scoring_blocks_alone_gives_the_jackknifes_interval():
    generator, y = np.random.default_rng(0), np.arange(3000) % 2
    positive = 1 / (1 + np.exp(0.5 - y + generator.normal(size=3000)))
    design = design_of(dataset(y), 5)
    scoring, predictions = Scoring(design, 0), np.column_stack([1 - positive, positive])[design.rows]
    assert scoring._alone
    quick = scoring(predictions)
    scoring._alone = False
    np.testing.assert_allclose(quick[1:].std(axis=0), scoring(predictions)[1:].std(axis=0), rtol=0.2)


def test_the_interval_of_a_mean_is_nadeau_and_bengios():
    y = np.random.default_rng(0).normal(size=20)
    scoring = Scoring(design_of(dataset(y), 5), 0)
    zero, half = (scoring(np.full((20, 1), guess)) for guess in (0.0, 2.0))
    differences = (y - 2) ** 2 - y**2
    margin = 2.093024 * np.sqrt(differences.var(ddof=1) / 20 * (1 + 5 / 4))
    gain = scoring.gains(zero - half, zero, [20] * 4)["MSE"]
    assert (gain.value, gain.margin) == pytest.approx((differences.mean(), margin))


class Records(Numbers):
    """A target whose `y` is no plain vector, and whose score is no mean over rows."""

    all_scores, deciding_score = (Score("Tau", "tau", (-1, 1), ranks=True),), "Tau"

    def prior(self, y, weights):
        return np.zeros(1)

    def residuals(self, y):
        return y["value"][:, None]

    def scores(self, predictions, y, folding=None):
        return [np.nan_to_num(kendalltau(predictions[:, 0], y["value"]).statistic)]


def test_intervals_and_the_chance_test_serve_any_kind_of_target():
    signal, noise = np.random.default_rng(0).normal(size=(2, 100, 1))
    y = np.rec.fromarrays([(signal + noise)[:, 0], np.ones(100)], names="value,other")
    data = Dataset(ArrayFeatures(signal, ["x"]), y, Records())
    design = design_of(data, 5)
    scoring, predictions = Scoring(design, 0), signal[design.rows]
    _, low, high = scoring.estimates(scoring(predictions), scoring.cases(predictions))["Tau"]
    assert scoring.values(scoring.guessing())["Tau"] == 0 < low < 0.5 < high < 1
    assert chance_test(data, [[0]], design, predictions, 99, 0, lambda _share: None).p_value == 0.01


def test_folds_are_kept_apart_below_100_cases_unless_a_subject_has_several_classes():
    assert [design_of(dataset(np.arange(n) % 2), 5).folding.few for n in (99, 100)] == [True, False]
    assert [design_of(dataset(1 * (np.arange(300) < n)), 5).folding.few for n in (19, 20)] == [True, False]
    subjects = np.arange(200) // 10
    assert design_of(dataset(subjects % 2, groups=subjects), 5).folding.few
    assert not design_of(dataset(np.arange(200) % 2, groups=subjects), 5).folding.few


@pytest.mark.parametrize("label", [None, 1])
def test_naming_a_class_more_often_is_no_gain(label):
    y = np.arange(2000) % 2
    data = dataset(y)
    design = design_of(replace(data, target=data.target.focused_on(label, y)), 5)
    scoring, at_random = Scoring(design, 0), np.random.default_rng(0).integers(2, size=2000)
    one_class, coin, perfect = (scoring(np.eye(2)[said]) for said in (0 * y, at_random, design.tested.y))
    assert scoring.values(coin)["F1"] > scoring.values(one_class)["F1"] + 0.15
    for score in ("F1", "Precision", "Recall"):
        assert abs(scoring.gains(coin - one_class, coin, [2000] * 9)[score].value) < 0.02
        assert scoring.gains(perfect - one_class, coin, [2000] * 9)[score].value == pytest.approx(0.5)


@pytest.mark.parametrize(("share", "margin"), [(0.02, 0.02), (0.5, 0.5)])
def test_the_mean_precision_is_left_open_for_a_class_that_was_never_named(share, margin):
    scoring = Scoring(design_of(dataset(1 * (np.arange(1000) < 1000 * share)), 5), 0)
    replicates, cases = (of(np.tile([1.0, 0.0], (1000, 1))) for of in (scoring, scoring.cases))
    assert scoring.gains(0 * replicates, replicates, cases)["Precision"].high > 0.95 * margin


def test_rows_of_a_subject_count_for_less_where_their_targets_are_alike():
    subjects, place = np.divmod(np.arange(200), 20)
    counts = []
    for y in (place % 2, 1 * (place < np.where(subjects % 2, 18, 2))):
        scoring = Scoring(design_of(dataset(y, groups=subjects), 5), 0)
        counts.append(scoring.cases(np.eye(2)[y])[scoring.names.index("CA")])
    # Each subject's residuals sum to 8, so its 20 rows vary 64 / 5 times as much as independent ones.
    assert counts == pytest.approx([200, 200 / 12.8 / (10 / 9 * (2.262157 / 1.959964) ** 2)])


@pytest.mark.parametrize(("mixed", "balanced"), [(1, True), (4, True), (6, False)])
def test_training_sets_are_also_made_alike_if_most_subjects_have_one_class(mixed, balanced):
    subjects, place = np.divmod(np.arange(100), 10)
    y = np.where(subjects < mixed, place < 4 + 2 * (subjects % 2), subjects % 2).astype(int)
    assert design_of(dataset(y, groups=subjects), 10).balanced == balanced


def test_a_subject_is_balanced_by_one_of_its_own_size():
    subjects = np.repeat(np.arange(12), [2, 2, 9, 9, 20, 20] * 2)
    data = dataset(subjects % 2, groups=subjects)
    assert all(data.y[train].mean() == 0.5 for train, _ in design_of(data, 12).folds)


def test_an_auc_that_rests_on_one_period_has_a_wide_interval():
    time = np.arange(600)
    y = 1 * (time % 400 >= 250)  # only one of the tested periods has both classes
    design = Design.of(data := dataset(y, time=time), make_folds(data, "kfold", 5, 0), 0)
    scoring, perfect = Scoring(design, 0), np.eye(2)[design.tested.y]
    assert scoring.cases(perfect)[scoring.names.index("AUC")] == pytest.approx(50)


def test_the_interval_of_a_log_loss_leaves_room_for_confident_mistakes():
    design = design_of(dataset(np.arange(20) % 2), 5)
    scoring, sure = Scoring(design, 0), np.where(np.eye(2)[design.tested.y], 0.999, 0.001)
    loss = scoring.estimates(scoring(sure), scoring.cases(sure), scoring.target.cost_of_mistake(sure))[
        "LogLoss"
    ]
    assert loss.high == pytest.approx(0.001 + np.log(1000) * 3.8415 / 23.8415, abs=1e-3)
