"""Scripts are warned of what would flatter their scores, as the widget's users are."""

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import ViewWarning, assign_views, join_views
from orangecontrib.multiview.estimators import MultiViewStackingClassifier
from orangecontrib.multiview.learners.data.roles import likely_group, likely_time
from tests.learners.joining.files import read

pytestmark = pytest.mark.filterwarnings("error::orangecontrib.multiview.core.exceptions.ViewWarning")

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(60, 4)), columns=["a_1", "a_2", "b_1", "b_2"])
Y = RNG.choice(["ill", "well"], 60)
DONORS = RNG.permutation(np.arange(60) % 12)
VIEWS = {"a": "a_*", "b": "b_*"}


def mark(frame, group=None):
    return assign_views(read(frame.assign(label=Y)), VIEWS, group=group)


def fit(frame, group=None, y=Y):
    return MultiViewStackingClassifier(VIEWS, k=2, group=group, n_jobs=1).fit(frame, y)


@pytest.mark.parametrize("use", [mark, fit])
def test_a_subject_that_is_not_the_group_is_named(use):
    with pytest.warns(ViewWarning) as caught:
        use(X.assign(donor=DONORS))
    assert any("not set as one: 'donor'" in str(warning.message) for warning in caught)
    use(X.assign(donor=DONORS), group="donor")


@pytest.mark.parametrize("use", [mark, fit])
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ({"a_patient": DONORS}, "looks like a subject or an ID: 'a_patient'"),
        ({"b_dx": np.where(Y == "ill", "case", "control")}, "away: 'b_dx'"),
        ({"b_sex": np.resize(["Male", "male", "female"], 60)}, "In 'b_sex'.*'Male', 'male'"),
    ],
)
def test_a_doubtful_feature_is_named(use, column, message):
    with pytest.warns(ViewWarning, match=message):
        use(X.assign(**column))


@pytest.mark.parametrize("use", [mark, fit])
def test_genotypes_and_a_good_feature_raise_no_doubt(use):
    use(X.assign(a_snp=np.resize(["AA", "Aa", "aa"], 60), b_1=X.b_1 + 2 * (Y == "ill")))


def test_joining_names_a_subject_among_the_features():
    ids = [f"S{i}" for i in range(60)]
    tables = {"a": X[["a_1"]].assign(id=ids, donor=DONORS), "b": X[["b_1"]].assign(id=ids)}
    with pytest.warns(ViewWarning, match="subject or an ID: 'donor'"):
        join_views({name: read(frame) for name, frame in tables.items()})


def test_a_target_in_another_order_than_the_frame_is_named():
    frame = X.set_axis([f"S{i}" for i in range(60)])
    y = pd.Series(Y, frame.index)
    fit(frame, y=y)
    with pytest.warns(ViewWarning, match="different orders"):
        fit(frame, y=y[::-1])


def test_names_that_all_have_as_many_rows_are_subjects():
    names = np.array(["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kim", "Lu"])
    assert likely_group(read(X.assign(who=names[DONORS]))) == "who"
    assert likely_group(read(X.assign(who=names[np.minimum(DONORS, 10)]))) is None


@pytest.mark.parametrize("name", ["day", "Datum", "collected_at"])
def test_other_words_for_a_date_are_a_time_only_over_dates(name):
    days = pd.date_range("2024-03-01", periods=60).strftime("%d.%m.%Y")
    assert likely_time(read(X.assign(**{name: days}))) == name
    assert likely_time(read(X.assign(**{name: np.arange(60)}))) is None
