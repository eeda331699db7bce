"""The benchmarks: python -m tests.benchmarks [--data FOLDER] [--quick] [SECTION ...]."""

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
    explanation,
    held_out,
    honesty,
    joining,
    parallel,
    same_learners,
    scale,
    survival,
    sweep,
    wide,
    widgets,
)
from .sets import load_sets

SECTIONS = {
    "classification": defaults.classification,
    "regression": defaults.regression,
    "speed": defaults.speed,
    "wide": lambda _sets: wide.few_useful_columns(options.data),
    "forests": same_learners.forests,
    "orange": same_learners.orange_learners,
    "predict": same_learners.prediction,
    "parallel": parallel.backends,
    "combiner": widgets.changing_the_combiner,
    "evaluation": evaluating.evaluation,
    "verdict": evaluating.verdict,
    "honesty": honesty.honesty,
    "held-out": lambda sets: held_out.held_out(sets, options.data),
    "joining": joining.main,
    "needles": explanation.needles,
    "blanking": explanation.blanking,
    "explaining": lambda sets: explanation.explanation_speed(explanation.with_wide_sets(sets, options.data)),
    "coverage": lambda sets: explanation.coverage(explanation.with_wide_sets(sets, options.data)),
    "mapie": lambda sets: explanation.against_mapie(explanation.with_wide_sets(sets, options.data)),
    "broken": lambda sets: explanation.broken_views(explanation.with_wide_sets(sets, options.data)),
    "survival": lambda _sets: survival.survival(options.data),
    "widgets": widgets.responsiveness,
    "weights": combining.weights,
    "missing": combining.missing_views,
    "bagging": ensembles.bagging,
    "importance": ensembles.importance,
    "classic": lambda _sets: ensembles.classic(options.data),
    "chunks": chunks.chunks,
    "long": lambda _sets: scale.long_data(),
    "long-evaluation": lambda _sets: scale.long_evaluation(),
    "memory": lambda _sets: scale.wide_memory(),
    "sweep": sweep.sweep,
}
#: The default settings' accuracy and cost, without the largest sizes.
QUICK = {name: SECTIONS[name] for name in ("classification", "speed", "wide", "long-evaluation")} | {
    "long": lambda _sets: scale.long_data([300_000]),
    "memory": lambda _sets: scale.wide_memory([(500, 12_000)]),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; by default all")
    parser.add_argument("--data", type=Path, help="a folder of NAME.csv.gz files; by default, bundled sets")
    parser.add_argument("--quick", action="store_true", help=f"in about ten minutes: {', '.join(QUICK)}")
    options = parser.parse_args()
    sections = SECTIONS | QUICK if options.quick else SECTIONS
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"no such section: {', '.join(unknown)}")
    warnings.simplefilter("ignore")
    os.environ["PYTHONWARNINGS"] = "ignore"  # for worker processes
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("scikit-learn", "Orange3", "multiviewstacking")
    )
    print(f"{joblib.cpu_count()} cores; {libraries}")
    sets = load_sets(options.data)
    for name in options.sections or (QUICK if options.quick else SECTIONS):
        print(f"\n## {name}\n", flush=True)
        sections[name](sets)
