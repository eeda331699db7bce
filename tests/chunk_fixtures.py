import pytest

from orangecontrib.multiview import ChunkLearner, assign_views
from orangecontrib.multiview.core.chunks import enumeration
from orangecontrib.multiview.estimators import ChunkClassifier

from .apis import as_table


class ScikitChunks:
    def __init__(self, X, y, weights=None, group=None, time=None, **parameters):
        roles = {"groups": group, "time": time}
        roles = {role: X[column] for role, column in roles.items() if column}
        X = X.drop(columns=[column for column in (group, time) if column])
        self.model = ChunkClassifier(**parameters).fit(X, y, weights, **roles)

    def predict(self, X):
        return self.model.predict_proba(X)


class OrangeChunks:
    def __init__(self, X, y, weights=None, group=None, time=None, **parameters):
        data = as_table(X, y, weights)
        if group or time:
            data = assign_views(
                data, {"all": [name for name in X if name not in (group, time)]}, group=group, time=time
            )
        self.model = ChunkLearner(**parameters)(data)

    def predict(self, X):
        return self.model(as_table(X), self.model.Probs)


@pytest.fixture(params=[ScikitChunks, OrangeChunks], ids=["sklearn", "orange"])
def chunks(request):
    """Fits a chunk model through one of the APIs."""
    return request.param


@pytest.fixture
def made_items(monkeypatch):
    """The items of each search."""
    made, make_items = [], enumeration.make_items
    monkeypatch.setattr(enumeration, "make_items", lambda *given: made.append(make_items(*given)) or made[-1])
    return made
