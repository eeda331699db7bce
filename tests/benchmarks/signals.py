"""Signal Windows: python -m tests.benchmarks.signals [FOLDER]. See doc/signals.md."""

import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from orangecontrib.multiview import MultiViewStackingLearner, window_signals
from orangecontrib.multiview.core.signals.features import features
from orangecontrib.multiview.core.signals.recordings import files_together, read_recordings
from orangecontrib.multiview.core.signals.settings import Settings
from orangecontrib.multiview.core.signals.streams import count_windows, window_starts
from orangecontrib.multiview.learners.signals.task import WindowTask

from .common import header, row, timed

WINDOWS_FOR_TSFEL = 120
_IN_A_NEW_PROCESS = """
import resource, sys, time
from orangecontrib.multiview import window_signals
start = time.perf_counter()
table = window_signals(sys.argv[1])
print(len(table), time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6)
"""


def speed(folder):
    """TSFEL is timed on some of the windows, already cut and resampled, and its time is scaled up."""
    import tsfel

    settings, sensors = Settings(), []
    for entries in files_together(WindowTask(folder, settings).survey()):
        for recording, _ in read_recordings(entries, settings):
            starts = window_starts(*count_windows(recording.streams, 1, 0.5), 0.5)
            sensors += [(stream, starts) for stream in recording.streams]

    def ours():
        return [
            features(values, list(stream.channels), stream.timeline.rate, 1)
            for stream, starts in sensors
            for _, values in stream.windows(starts, 1)
        ]

    windows = [
        (window.T, stream.timeline.rate)
        for stream, starts in sensors
        for _, values in stream.windows(starts, 1)
        for window in values.swapaxes(0, 1)
    ]
    some = windows[:: max(1, len(windows) // WINDOWS_FOR_TSFEL)]
    chosen = tsfel.get_features_by_domain(["statistical", "temporal"])
    _, seconds = timed(
        lambda: [tsfel.time_series_features_extractor(chosen, w, r, verbose=0) for w, r in some]
    )
    theirs = seconds * len(windows) / len(some)
    header("Work", "Seconds", "Times as fast")
    row("TSFEL's features", theirs, 1)
    for work, function in {"Ours": ours, "From files to table": lambda: window_signals(folder)}.items():
        seconds = timed(function, repeats=3)[1]
        row(work, seconds, round(theirs / seconds))


def accuracy(folder):
    table, wrong = window_signals(folder), 0
    for train, test in GroupKFold(5).split(table.X, groups=table.get_column("Subject")):
        wrong += np.sum(MultiViewStackingLearner()(table[train])(table[test]) != table.Y[test])
    header("Windows", "Error by subject")
    row(len(table), wrong / len(table))


def a_day():
    """Six channels at 100 Hz, with a time and a label for each sample, in one file."""
    n_rows = 36_000
    names = [f"{sensor}_{axis}" for sensor in ("acc", "gyro") for axis in "xyz"]
    block = pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 6)).round(3), columns=names)
    lines = block.to_csv(index=False, header=False).splitlines()
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "day.csv").open("w") as file:
            file.write(f"timestamp,{','.join(names)},label\n")
            for part in range(240):
                first = 1_700_000_000_000 + part * n_rows * 10
                file.writelines(f"{first + 10 * n},{line},a{part % 5}\n" for n, line in enumerate(lines))
        printed = subprocess.check_output([sys.executable, "-c", _IN_A_NEW_PROCESS, folder], text=True)
    windows, seconds, gigabytes = printed.split()
    header("Windows in a day", "Seconds", "Peak GB")
    row(windows, float(seconds), float(gigabytes))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for study in sys.argv[1:]:
        speed(study)
        accuracy(study)
    a_day()
