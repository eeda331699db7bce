import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview.estimators import MultiViewStackingClassifier

from ..apis import two_views

ROWS = np.arange(120)
SUBJECTS = ROWS // 10


def stack(**role):
    return MultiViewStackingClassifier({"a": "a_*", "b": "b_*"}, GaussianNB(), k=3, **role)


def test_routed_groups_may_repeat_the_column_under_other_labels():
    X, y = two_views()
    X["subject"] = [f"s{11 - subject}" for subject in SUBJECTS]
    options = {"cv": GroupKFold(2), "scoring": "neg_log_loss", "error_score": "raise"}
    plain = cross_validate(stack(group="subject"), X, y, groups=SUBJECTS, **options)
    with sklearn.config_context(enable_metadata_routing=True):
        routed = cross_validate(stack(group="subject"), X, y, params={"groups": SUBJECTS}, **options)
    np.testing.assert_array_equal(routed["test_score"], plain["test_score"])


@pytest.mark.parametrize(("groups", "row"), [(ROWS // 20, 10), (ROWS // 5, 5), ([*SUBJECTS[:-1], 0], 119)])
def test_groups_that_disagree_with_the_column_are_refused(groups, row):
    X, y = two_views()
    with pytest.raises(ValueError, match=f"'subject' .* disagree, first in row {row} "):
        stack(group="subject").fit(X.assign(subject=SUBJECTS), y, groups=groups)


def test_a_time_given_twice_must_have_the_same_order():
    X, y = two_views()
    X["day"] = pd.date_range("2024-01-01", periods=120)
    once, twice = (stack(time="day").fit(X, y, time=time).predict_proba(X) for time in (None, ROWS))
    np.testing.assert_array_equal(once, twice)
    with pytest.raises(ValueError, match="disagree"):
        stack(time="day").fit(X, y, time=-ROWS)
