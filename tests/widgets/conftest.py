import sys

import pytest
from Orange.widgets.tests.base import WidgetTest

from .harness import Harness


@pytest.fixture
def canvas(qtbot):
    hook = sys.excepthook
    WidgetTest.setUpClass()
    sys.excepthook = hook  # through it, pytest-qt fails a test whose slots raise
    yield Harness(qtbot)
    WidgetTest.tearDownClass()
