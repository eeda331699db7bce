"""Windows that share samples never fall on both sides of a split."""

import numpy as np
import pandas as pd
import pytest
from Orange.data import Table
from sklearn.model_selection import TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier

from orangecontrib.multiview import (
    Holdout,
    MultiViewStackingLearner,
    TimeSeries,
    assign_views,
    evaluate_views,
    views_of,
    window_signals,
)

from ..recording import WeightlessRecorder
from ..signal_files import EPOCH, motion


def one_recording(step):
    """Two views whose first feature is the window's number."""
    frame = motion(20, start=EPOCH).join(motion(20, prefix="gyro_").drop(columns="time"))
    table = window_signals(frame.assign(label=np.resize(np.repeat(["a", "b"], 40), 1000)), step=step).copy()
    with table.unlocked():
        for names in views_of(table).values():
            table.X[:, table.domain.index(names[0])] = np.arange(len(table))
    return table


def gaps(log):
    return {min(fit.predicted) - max(fit.rows) for fit in log if fit.predicted}


def recording_stack(**options):
    return MultiViewStackingLearner(WeightlessRecorder(), k=3, n_jobs=1, all_views=False, **options)


@pytest.mark.parametrize("blending", ["auto", Holdout(), TimeSeries(), TimeSeriesSplit(3)], ids=str)
@pytest.mark.parametrize(("step", "gap"), [(0.1, 10), (0.4, 3), (1, 1)])
def test_training_ends_with_the_last_window_that_does_not_overlap(blending, step, gap, log):
    recording_stack(blending=blending)(one_recording(step))
    assert gaps(log) == {gap}


def test_the_gap_outlasts_saving_and_new_views_and_holds_in_every_fold_of_an_evaluation(log, tmp_path):
    one_recording(0.1).save(str(tmp_path / "windows.tab"))
    table = assign_views(Table(str(tmp_path / "windows.tab")), {"a": "acc *", "g": "gyro *"})
    assert evaluate_views(table, recording_stack(), k=3).method == "3 folds in time order, with a gap"
    assert min(gaps(log)) == 10
    log.clear()
    evaluate_views(table[:150], recording_stack(), test_data=table[150:])
    assert min(gaps(log)) == 10


def test_random_labels_per_recording_stay_at_chance():
    random = np.random.default_rng(0)
    labels = random.permutation(np.arange(60) % 2)
    recordings = {
        f"r{n}": pd.DataFrame(random.normal(size=(60, 2)) + random.normal(size=2) * 5, columns=["a", "b"])
        for n in range(60)
    }
    recordings = {
        name: each.assign(label=label) for (name, each), label in zip(recordings.items(), labels, strict=True)
    }
    table, nearest = window_signals(recordings, rate=20, step=0.1), KNeighborsClassifier(1)
    results = evaluate_views(table, MultiViewStackingLearner(nearest, k=3, all_views=False), k=3).results
    assert (results.predicted == results.actual).mean(axis=1).max() < 0.68
    # A random split of the same windows does leak.
    assert nearest.fit(table.X[::2], table.Y[::2]).score(table.X[1::2], table.Y[1::2]) > 0.9
