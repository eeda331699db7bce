"""Prints, as JSON, what the canvas finds of the add-on that is installed in the working folder.

With --examples it also opens the example workflows, and the stored one of each format.
"""

import json
import multiprocessing
import os
import site
import sys
import time
from pathlib import Path

import orangewidget.report.owreport  # noqa: F401  (must precede the application)
from AnyQt.QtCore import QEventLoop, QRectF, QTimer, QUrl
from AnyQt.QtGui import QFont
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from Orange.data import Table
from Orange.evaluation import CA, Results
from orangecanvas import config
from orangecanvas.application.examples import workflows
from orangecanvas.canvas.items import TextAnnotation
from orangecanvas.help import HelpManager
from orangecanvas.registry import WidgetRegistry
from orangecanvas.scheme import SchemeTextAnnotation
from orangecanvas.scheme.readwrite import PickleFallback

MOST_ROWS_PRINTED = 200


def plain(value):
    """Results as accuracies. A short table as its rows by their metas; a long one as its columns."""
    if isinstance(value, Results) and value.domain.has_discrete_class:
        return dict(zip(value.learner_names, CA(value), strict=True))
    if not isinstance(value, Table):
        return None
    names = [variable.name for variable in value.domain.attributes]
    if len(value) > MOST_ROWS_PRINTED or not value.domain.metas:
        return names
    return {" / ".join(map(str, row.metas)): dict(zip(names, row.x, strict=True)) for row in value}


def shown(widget):
    """What a widget shows but does not send."""
    if widget.name == "Per-View Evaluation":
        evaluation = widget.evaluation
        found = {"verdict": widget.verdict.text(), "subsets": plain(evaluation.best_subsets)}
        if "IBS" in evaluation.score_names:
            found["log-rank p"] = evaluation.risk_groups().p_value
        return found
    if widget.name == "Confusion Matrix":
        model = widget.selected_learner[0]
        results, classes = widget.results, widget.results.domain.class_var.values
        pairs = zip(results.actual.astype(int), results.predicted[model].astype(int), strict=True)
        errors = [sorted([classes[truth], classes[guess]]) for truth, guess in pairs if truth != guess]
        return {"model": results.learner_names[model], "errors": errors}
    if widget.name == "Multi-View Stacking":
        return {"combiners": plain(widget.fit.combiners)}
    if widget.name == "View Splitter":
        return {"information": [str(message) for message in widget.Information.active]}
    if widget.name == "Explain Stack" and widget.explanation:
        return {"leading": plain(widget.explanation.importance_table(widget.test_stability)[: widget.count])}
    return {}


def box_of(note):
    """The edges of a note: as wide as its rectangle, and as tall as its text."""
    item, font = TextAnnotation(), QFont(note.font["family"])
    font.setPixelSize(note.font["size"])
    item.setFont(font)
    item.setContent(note.content, note.content_type)
    box = QRectF(*note.rect)
    item.document().setTextWidth(box.width() - 4)
    box.setHeight(item.document().size().height())
    return box.getCoords()


def settle(scheme):
    """The time at which the last work ended."""
    signals, idle_since, deadline = scheme.signal_manager, time.time(), time.time() + 120
    while time.time() < min(idle_since + 0.3, deadline):
        loop = QEventLoop()  # QTest.qWait would keep the GIL from the widgets' threads
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        if signals.has_pending() or any(
            signals.is_active(node) or signals.is_invalidated(node) for node in scheme.nodes
        ):
            idle_since = time.time()
    return idle_since


def run(path, registry):
    start, faults, sent = time.time(), [], {}
    sys.excepthook = lambda _kind, error, _traceback: faults.append(repr(error))
    scheme = config.workflow_constructor()
    scheme.set_runtime_env("basedir", str(path.parent))  # as the canvas does, for the files beside a workflow
    send = scheme.signal_manager.send

    def record(widget, channel, value, *link):
        sent.setdefault(widget, {})[channel] = value
        send(widget, channel, value, *link)

    scheme.signal_manager.send = record
    with path.open("rb") as stream:
        # With no pickles allowed, no version of the canvas has cause for its security warning.
        scheme.load_from(
            stream,
            registry=registry,
            pickle_fallback=PickleFallback.NONE,
            warning_handler=lambda warning: faults.append(repr(warning)),
        )
    widgets = {node.title: scheme.widget_for_node(node) for node in scheme.nodes}
    seconds = settle(scheme) - start
    texts = [note for note in scheme.annotations if isinstance(note, SchemeTextAnnotation)]
    notes = " ".join(note.content for note in texts)
    if "press *Compare Combiners*" in notes:
        widgets["Multi-View Stacking"].compare_button.click()
        settle(scheme)
    sys.excepthook = sys.__excepthook__
    for title, widget in widgets.items():
        faults += [f"{title}: {message}" for message in (*widget.Error.active, *widget.Warning.active)]
    return {
        "folder": str(path.parent),
        "seconds": seconds,
        "faults": faults,
        "widgets": [node.description.name for node in scheme.nodes],
        "notes": notes,
        "boxes": {note.content: box_of(note) for note in texts}
        | {
            node.title: QRectF(-40, -30, 80, 80).translated(*node.position).getCoords()
            for node in scheme.nodes
        },
        "settings": {
            title: repr(widget.settingsHandler.pack_data(widget))
            for title, widget in widgets.items()
            if "multiview" in type(widget).__module__
        },
        "nodes": {
            title: shown(widget) | {channel: plain(value) for channel, value in sent.get(widget, {}).items()}
            for title, widget in widgets.items()
        },
    }


def help_page(description, registry):
    """Where F1 leads."""
    manager = HelpManager()
    manager.set_registry(registry)
    try:
        return manager.get_help(QUrl(f"help://search?id={description.qualified_name}")).toLocalFile()
    except KeyError:
        return None


def main():
    site.addsitedir(str(Path.cwd()))  # reads the .pth files, which an editable install needs
    application = QApplication(["orange"])
    orange = Config()
    config.set_default(orange)
    config.init()
    registry = WidgetRegistry()
    orange.widget_discovery(registry).run(orange.widgets_entry_points())
    paths = {Path(example.abspath()) for example in workflows() if "multiview" in example.abspath()}
    stored = Path(__file__).parents[1].glob("stored/format-*/workflow.ows")
    found = {
        "help": {widget.name: help_page(widget, registry) for widget in registry.widgets("Multi-View")},
        "examples": {path.stem: run(path, registry) for path in sorted(paths) if "--examples" in sys.argv},
        "stored": {path.parent.name: run(path, registry) for path in stored if "--examples" in sys.argv},
    }
    print(json.dumps(found), flush=True)
    application.quit()
    for worker in multiprocessing.active_children():  # they would hold the output open for minutes
        worker.terminate()
    os._exit(0)  # Qt's teardown of a whole canvas is not under test


if __name__ == "__main__":
    main()
