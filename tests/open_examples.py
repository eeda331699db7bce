"""Opens the add-on's example workflows as the canvas does, and prints what it found, as JSON."""

import json
import os
import sys
import time
from pathlib import Path

import orangewidget.report.owreport  # noqa: F401  (must precede the application)
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas import config
from orangecanvas.application.examples import workflows
from orangecanvas.registry import WidgetRegistry
from orangecanvas.scheme.readwrite import PickleFallback


def run(path, registry, faults):
    scheme = config.workflow_constructor()
    scheme.set_runtime_env("basedir", str(path.parent))
    with path.open("rb") as stream:
        # As in the canvas, which shows its security warning where this warns or raises.
        scheme.load_from(
            stream,
            registry=registry,
            pickle_fallback=PickleFallback.RESTRICTED,
            warning_handler=lambda warning: faults.append(repr(warning)),
        )
    widgets = {node.title: scheme.widget_for_node(node) for node in scheme.nodes}
    signals, idle_since, deadline = scheme.signal_manager, time.time(), time.time() + 240
    while time.time() < min(idle_since + 0.5, deadline):
        QTest.qWait(20)
        if signals.has_pending() or any(
            signals.is_active(n) or signals.is_invalidated(n) for n in scheme.nodes
        ):
            idle_since = time.time()
    for title, widget in widgets.items():
        faults += [f"{title}: {message}" for message in (*widget.Error.active, *widget.Warning.active)]
    scores = widgets["Per-View Evaluation"].evaluation.scores
    return dict(zip(scores.get_column("Model"), scores.get_column("CA"), strict=True))


def main():
    application = QApplication(["orange"])
    faults = []
    sys.excepthook = lambda _kind, error, _traceback: faults.append(repr(error))
    orange = Config()
    config.set_default(orange)
    config.init()
    registry = WidgetRegistry()
    orange.widget_discovery(registry).run(orange.widgets_entry_points())
    paths = [Path(example.abspath()) for example in workflows() if "multiview" in example.abspath()]
    found = {
        "widgets": [widget.name for widget in registry.widgets("Multi-View")],
        "folders": [str(path.parent) for path in paths],
        "accuracies": {path.name: run(path, registry, faults) for path in paths},
        "faults": faults,
    }
    print(json.dumps(found), flush=True)
    application.quit()
    os._exit(0)  # Qt's teardown of a whole canvas is not under test


if __name__ == "__main__":
    try:
        main()
    except Exception:
        sys.excepthook = sys.__excepthook__
        raise
