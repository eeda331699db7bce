"""Format 1 files name the modules that our classes lived in then. This lets pickle still import those."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import class_of, create
from .tags import PACKAGE, TAGS


def _create_model(model_format: int, kind: type) -> Any:
    # Auto's gradient boosting from scikit-learn 1.5 names a module and functions that later versions lack.
    # They made its loss objects, which hold nothing and which the migration discards.
    losses = sys.modules.setdefault("_loss", import_module("sklearn._loss._loss"))
    for loss in ("SquaredError", "BinomialLoss", "MultinomialLoss"):
        vars(losses).setdefault(f"__pyx_unpickle_CyHalf{loss}", lambda loss_class, *_state: loss_class())
    return create(model_format, kind)


_FUNCTIONS = {"core.saving.blank_model": _create_model, "core.recall._same": lambda predictor: predictor}
_TAG_OF_FORMER_PATH = {
    f"{entry.format_1_module}.{entry.path.rpartition('.')[2]}": tag
    for tag, entry in TAGS.items()
    if entry.format_1_module
}
_FORMER_MODULES = {
    ".".join([PACKAGE, *path.split(".")[:end]])
    for path in (*_FUNCTIONS, *_TAG_OF_FORMER_PATH)
    for end in range(1, path.count(".") + 1)
}


class FormerModules:
    """An import finder and loader. It comes last, so it is asked only for modules that no longer exist."""

    def find_spec(self, name: str, *_context: Any) -> Any:
        """Return the specification of a former module, or None for any other name."""
        return ModuleSpec(name, self, is_package=True) if name in _FORMER_MODULES else None  # type: ignore[arg-type]

    def create_module(self, _spec: ModuleSpec) -> None:
        """Let Python make an empty module."""

    def exec_module(self, module: ModuleType) -> None:
        """Make the module look up its classes by their tags."""

        def find(name: str) -> Any:
            path = f"{module.__name__}.{name}".removeprefix(f"{PACKAGE}.")
            if path in _TAG_OF_FORMER_PATH:
                return class_of(_TAG_OF_FORMER_PATH[path])
            if path in _FUNCTIONS:
                return _FUNCTIONS[path]
            raise AttributeError(f"{module.__name__} only opens saved models, and has no {name!r}.")

        vars(module)["__getattr__"] = find
