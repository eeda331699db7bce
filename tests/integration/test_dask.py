"""The same code on a Dask cluster, here a local one on loopback."""

import os
import time
from pathlib import Path

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB

from orangecontrib.multiview.core.data.dataset import Dataset

from ..apis import ScikitAPI, two_views


@pytest.fixture(scope="module")
def client():
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("learners", [None, RandomForestClassifier(5)])
def test_a_cluster_gives_the_same_model(client, api, learners):
    X, y = two_views()
    with joblib.parallel_config(backend="dask"):
        remote = api(X, y, learners=learners, k=3)
    np.testing.assert_array_equal(remote.predict(X), api(X, y, learners=learners, k=3).predict(X))


def test_each_views_data_is_sent_once(client, monkeypatch):
    sent = []
    monkeypatch.setattr(
        Dataset, "__getstate__", lambda self: sent.append(self.features.names) or vars(self), False
    )
    with joblib.parallel_config(backend="dask"):
        ScikitAPI(*two_views(), learners=GaussianNB(), k=10)
    assert sorted(sent) == [("a_1", "a_2", "a_3"), ("b_1", "b_2", "b_3")]


class KillsItsWorkerOnce(GaussianNB):
    def __init__(self, folder=None):
        super().__init__()
        self.folder = folder

    def fit(self, X, y):
        for number in range(100):
            try:
                Path(self.folder, str(number)).touch(exist_ok=False)
            except FileExistsError:
                continue
            if number == 6:
                os._exit(1)
            break
        time.sleep(0.02)
        return super().fit(X, y)


def test_a_worker_killed_midway_changes_nothing(client, tmp_path):
    X, y = two_views()
    with joblib.parallel_config(backend="dask"):
        remote = ScikitAPI(X, y, learners=KillsItsWorkerOnce(str(tmp_path)))
    assert len(list(tmp_path.iterdir())) > 22
    np.testing.assert_array_equal(remote.predict(X), ScikitAPI(X, y, learners=GaussianNB()).predict(X))
