"""Imports run one way: widgets -> learners -> core <- estimators."""

import ast
import subprocess
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import orangecontrib.multiview

PACKAGE = "orangecontrib.multiview"
ROOT = Path(orangecontrib.multiview.__file__).parent
QT = ("AnyQt", "PyQt", "orangewidget", "Orange.widgets", "pyqtgraph", f"{PACKAGE}.widgets")
FORBIDDEN = {
    "core": (*QT, "Orange", f"{PACKAGE}.learners", f"{PACKAGE}.estimators"),
    "estimators": (*QT, "Orange", f"{PACKAGE}.learners"),
    "learners": (*QT, f"{PACKAGE}.estimators"),
    "widgets": ("PyQt", f"{PACKAGE}.estimators"),
}


def imports(path):
    package = ".".join([PACKAGE, *path.relative_to(ROOT).parts[:-1]])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_what_it_may(layer):
    found = {name for path in (ROOT / layer).rglob("*.py") for name in imports(path)}
    assert found
    assert not [name for name in found if name.startswith(FORBIDDEN[layer])]
    assert not [name for name in found if name.startswith("sklearn") and "._" in name]


def test_the_estimators_load_neither_orange_nor_qt():
    code = f"import sys, {PACKAGE}.estimators; print(*{{name.split('.')[0] for name in sys.modules}})"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "sklearn" in loaded
    assert not [name for name in loaded if name.startswith(("Orange", "PyQt", "AnyQt"))]


def test_every_public_name_resolves():
    assert all(
        getattr(orangecontrib.multiview, name).__name__ == name for name in orangecontrib.multiview.__all__
    )
