import time

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import make_pipeline


def timed(function, *arguments, repeats=1, **keywords):
    """The last result, and the median of the wall-clock seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments, **keywords)
        seconds.append(time.perf_counter() - start)
    return result, float(np.median(seconds))


def confined(learners, views):
    """Each learner on its view, as scikit-learn's stacking takes them."""
    return [
        (f"view{number}", make_pipeline(ColumnTransformer([("view", "passthrough", view)]), learner))
        for number, (learner, view) in enumerate(zip(learners, views, strict=True))
    ]


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def header(*titles):
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    print(
        "| " + " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |",
        flush=True,
    )


def timing_sets(sets):
    """htad and mfeat, or the two bundled sets of digits."""
    return [sets[name] for name in ("htad", "mfeat", "digits", "pixels") if name in sets]
