"""The benchmarks: python -m tests.benchmarks [--data FOLDER] [SECTION ...]. See doc/benchmarks.md."""

import argparse
import os
import warnings
from importlib.metadata import version
from pathlib import Path

import joblib

from . import (
    chunks,
    combining,
    defaults,
    ensembles,
    evaluating,
    parallel,
    same_learners,
    scale,
    sweep,
    widgets,
)
from .sets import load_sets

SECTIONS = {
    "classification": defaults.classification,
    "regression": defaults.regression,
    "forests": same_learners.forests,
    "orange": same_learners.orange_learners,
    "predict": same_learners.prediction,
    "parallel": parallel.backends,
    "combiner": widgets.changing_the_combiner,
    "evaluation": evaluating.evaluation,
    "verdict": evaluating.verdict,
    "widgets": widgets.responsiveness,
    "weights": combining.weights,
    "missing": combining.missing_views,
    "bagging": ensembles.bagging,
    "importance": ensembles.importance,
    "classic": lambda _sets: ensembles.classic(options.data),
    "chunks": chunks.chunks,
    "scale": scale.large_data,
    "sweep": sweep.sweep,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--data", type=Path, help="a folder of NAME.csv.gz files; by default, bundled sets")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"  # for worker processes
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("scikit-learn", "Orange3", "multiviewstacking")
    )
    print(f"{joblib.cpu_count()} cores; {libraries}")
    sets = load_sets(options.data)
    for name in options.sections or SECTIONS:
        print(f"\n## {name}\n", flush=True)
        SECTIONS[name](sets)
