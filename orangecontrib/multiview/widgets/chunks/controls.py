"""The controls of Knowledge Chunks, and the learner's parameters that they stand for."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from Orange.widgets import gui

from ...core.chunks.parameters import ChunkParameters
from ...core.chunks.settings import MOST_BUDGET
from ..common.choices import ChoiceBox

RAMPS = {"qscale": "High or low, by rank", "scale": "High or low, by value"}
NUMERIC = RAMPS | {
    "qcut": "Cuts of equal frequency",
    "cut": "Cuts of equal width",
    "ecut": "Cuts by entropy",
    "qbin": "Bins of equal frequency",
    "bin": "Bins of equal width",
    "ebin": "Bins by entropy",
}
CATEGORICAL = {
    "onehot": "Equals a value",
    "onecold": "Differs from a value",
    "both": "Equals or differs from a value",
}
EFFORTS = {"quick": "Quick search", "usual": "Usual search", "thorough": "Thorough search"}
TOOLTIPS = {
    "chunk_limit": "How many of the most informative chunks are kept for each class, and against it.",
    "min_supp": "A chunk must cover at least this share of the rows that have its label.",
    "min_conf": "At least this share of the rows that a chunk covers must have its label.",
    "fit_weights": "Weigh the chunks by logistic regression. Without this, each counts 1 or -1.",
    "lasso_percent": "At 100%, few chunks get a weight. Lower values spread the weights over more chunks.",
}
BUDGETS = {"quick": ChunkParameters.budget // 10, "usual": ChunkParameters.budget, "thorough": MOST_BUDGET}


class ChunkControls:
    """Edits the settings of `owner`."""

    def __init__(self, owner: Any, changed: Callable[[], None]) -> None:
        self.owner = owner

        def spin(box: Any, setting: str, least: int, most: int, label: str) -> Any:
            return gui.spin(
                box,
                owner,
                setting,
                least,
                most,
                label=label,
                callback=changed,
                alignment=Qt.AlignRight,
                controlWidth=80,
            )

        box = gui.vBox(owner.controlArea, "Conditions on numeric columns")
        self.numeric_box = ChoiceBox(box, owner, "numeric", NUMERIC, changed)
        self.numeric_box.setToolTip(
            "High or low gives degrees from 0 to 1, such as age⇧.\n"
            "Cuts, such as age<58, and bins, such as 40≤age<58, are true or false."
        )
        spin(box, "intervals", 2, 100, "Intervals:")
        box = gui.vBox(owner.controlArea, "Conditions on categorical columns")
        self.categorical_box = ChoiceBox(box, owner, "categorical", CATEGORICAL, changed)

        box = gui.vBox(owner.controlArea, "Chunks")
        spin(box, "max_len", 0, 20, "Max. columns per chunk:").setSpecialValueText("Any")
        spin(box, "chunk_limit", 1, 5000, "Max. chunks per label:")
        spin(box, "min_supp", 0, 100, "Min. support:").setSuffix(" %")
        spin(box, "min_conf", 0, 100, "Min. confidence:").setSuffix(" %")
        gui.checkBox(box, owner, "across_views", "Must span two or more views", callback=changed)
        self.effort_box = ChoiceBox(box, owner, "effort", EFFORTS, changed)
        self.effort_box.setToolTip("A more thorough search tries more combinations, and takes longer.")

        box = gui.vBox(owner.controlArea, "Weights")
        gui.checkBox(box, owner, "fit_weights", "Fit weights", callback=changed)
        spin(box, "lasso_percent", 0, 100, "Sparsity (L1 ratio):").setSuffix(" %")
        gui.checkBox(box, owner, "balanced", "Balance the classes", callback=changed)
        for setting, tooltip in TOOLTIPS.items():
            getattr(owner.controls, setting).setToolTip(tooltip)

    def show(self) -> None:
        """Offer only the controls that have an effect."""
        owner, controls = self.owner, self.owner.controls
        controls.intervals.box.setEnabled(owner.numeric not in RAMPS)
        controls.lasso_percent.box.setEnabled(owner.fit_weights)
        controls.balanced.setEnabled(owner.fit_weights)

    @property
    def parameters(self) -> dict[str, Any]:
        """The learner's parameters."""
        owner = self.owner
        numeric = owner.numeric if owner.numeric in RAMPS else f"{owner.numeric}{owner.intervals}"
        categorical = ("onehot", "onecold") if owner.categorical == "both" else (owner.categorical,)
        return {
            "preproc": (numeric, *categorical),
            "max_len": owner.max_len or None,
            "chunk_limit": owner.chunk_limit,
            "min_supp": owner.min_supp / 100,
            "min_conf": owner.min_conf / 100,
            "across_views": owner.across_views,
            "budget": BUDGETS[owner.effort],
            "solver": "newton" if owner.fit_weights else None,
            "l1_ratio": owner.lasso_percent / 100,
            "class_weight": "balanced" if owner.balanced else None,
        }

    def report_items(self) -> list[tuple[str, Any]]:
        """The settings in words."""
        owner = self.owner
        intervals = "" if owner.numeric in RAMPS else f", {owner.intervals} intervals"
        weights = f"L1 ratio {owner.lasso_percent}%{', classes balanced' if owner.balanced else ''}"
        return [
            ("Conditions on numeric columns", NUMERIC[owner.numeric] + intervals),
            ("Conditions on categorical columns", CATEGORICAL[owner.categorical]),
            ("Max. columns per chunk", owner.max_len or "any"),
            ("Max. chunks per label", owner.chunk_limit),
            ("Min. support", owner.min_supp and f"{owner.min_supp}%"),
            ("Min. confidence", owner.min_conf and f"{owner.min_conf}%"),
            ("Must span views", owner.across_views and "yes"),
            ("Search", owner.effort),
            ("Weights", weights if owner.fit_weights else "not fitted"),
        ]
