"""Opens Orange on the first example workflow. With no display, prints the comparison that it would show."""

import os
import subprocess
import sys

from .learners.data.samples import load_sample
from .learners.evaluation import evaluate_views
from .tutorials import FIRST_STACK

SAMPLE, FOLDS = "digits-small", 5  # as in the workflow


def has_display() -> bool:
    """Whether a window could be seen."""
    if os.environ.get("QT_QPA_PLATFORM") == "offscreen":
        return False
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def print_comparison() -> None:
    """Per-View Evaluation's table for the example data."""
    evaluation = evaluate_views(load_sample(SAMPLE), k=FOLDS)
    scores, widths = evaluation.scores, {name: max(len(name), 6) + 2 for name in evaluation.score_names}
    print(f"Handwritten digits in three views, {evaluation.method}\n")
    print(f"{'Model':14}" + "".join(f"{name:>{width}}" for name, width in widths.items()))
    for name, row in [
        *zip(scores.metas[:, 0], scores.X, strict=True),
        ("Guessing", evaluation.chance.values()),
    ]:
        print(
            f"{name:14}" + "".join(f"{x:{width}.3f}" for x, width in zip(row, widths.values(), strict=True))
        )
    print(f"\n{evaluation.verdict}")


if __name__ == "__main__":
    if has_display():
        sys.exit(subprocess.call([sys.executable, "-m", "Orange.canvas", "--no-welcome", str(FIRST_STACK)]))
    print_comparison()
