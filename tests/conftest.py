import os
import tempfile

os.environ["QT_QPA_PLATFORM"] = "offscreen"
for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
    os.environ[name] = tempfile.mkdtemp()
if hasattr(os, "geteuid") and os.geteuid() == 0:
    os.environ.setdefault("QTWEBENGINE_CHROMIUM_FLAGS", "--no-sandbox --disable-gpu")

import orangewidget.report.owreport  # noqa: F401  (reports are off unless this precedes the application)
import pytest
from Orange.data import Table

from orangecontrib.multiview import assign_views
from orangecontrib.multiview.core.parallel import processes

from .apis import OrangeAPI, ScikitAPI
from .chunk_fixtures import chunks, made_items  # noqa: F401
from .recording import LOG

# Writing into a table that came from upstream then raises.
Table.LOCKING = True


@pytest.fixture(params=[ScikitAPI, OrangeAPI], ids=["sklearn", "orange"])
def api(request):
    return request.param


@pytest.fixture
def iris():
    """Iris, marked with the views sepal and petal."""
    return assign_views(Table("iris"))


@pytest.fixture
def log(monkeypatch):
    """What the recording learners saw. They stay in this process, however busy the machine is."""
    monkeypatch.setattr(processes, "are_worth_it", lambda *_seconds: False)
    LOG.clear()
    return LOG
