"""From a folder of raw sensor recordings to a marked table."""

import warnings
from collections.abc import Mapping
from typing import Any

from Orange.data import Table

from ...core.parallel import Progress, no_progress
from .recipe import completed_settings
from .task import WindowTask


def window_signals(
    folder: Any,
    *,
    size: float | None = None,
    step: float | None = None,
    pattern: str | None = None,
    labels: Any = None,
    columns: Mapping[str, str] | None = None,
    rate: float | Mapping[str, float] | None = None,
    unit: str | None = None,
    purity: float | None = None,
    target: str | None = None,
    views: str | None = None,
    like: Any = None,
    progress_callback: Progress = no_progress,
) -> Table:
    """Cut recordings into windows, and compute each sensor's features.

    Parameters
    ----------
    folder
        A folder of CSV and WAV files, or one file. Also a Table or a data frame, a list of them, or a mapping
        from names to them; their names then stand for the files' names.
    size, step
        A window's length, and the time from one to the next, in seconds. By default 1, and half the size.
    pattern
        A path with `*`, {subject}, {recording}, {sensor} and {label}, as in
        "{subject}/{recording}_{sensor}.csv". By default it is proposed from the files.
    labels
        The name of the label column; or a table of labels, as a path, a Table or a data frame. It has a label
        column, with a start and an end, a subject or a recording, or all of those.
    columns
        Roles that overrule the guessed ones, by the columns' names: "signal", "time", "subject",
        "recording", "sensor", "label" or "ignored".
    rate
        The samples per second of files that have no time column; or a mapping from each {sensor} to its rate.
    unit
        The unit of numeric times: "s", "ms", "us", "ns" or "min"; or "hhmmss" or "hhmmssmmm" for times of
        day that are written as digits. By default it is found for each file.
    purity
        A window has no label unless its commonest one fills this share of it. By default, any share will do.
    target
        "classes" or "numbers". By default, labels are classes if they are words or a few whole numbers.
    views
        "sensor", the default, makes a view of each sensor, such as "watch_acc" and "watch_gyro". "device"
        makes one view of all sensors that share a {sensor} in the pattern, such as "watch".
    like
        The model that will predict these recordings, or the windows that it was trained on. Whatever you do
        not pass is then set as it was for those windows, and the target lists the model's classes too.

    Returns
    -------
    A row for each window, marked with a view for each sensor, the subject and the time. Its `attributes` say
    what was guessed. A warning names every table that was left out, and a bad file raises ValueError.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> time = np.arange(500) / 50
    >>> recording = pd.DataFrame({"time": time, "pulse": np.sin(2 * np.pi * 3 * time), "label": "rest"})
    >>> windows = window_signals(recording, size=2)
    >>> len(windows), round(float(windows[0]["pulse dominant frequency"]), 2)
    (9, 3.0)
    """
    settings = completed_settings(
        like,
        size=size,
        step=step,
        pattern=pattern,
        columns=columns,
        rate=rate,
        unit=unit,
        purity=purity,
        target=target,
        views=views,
    )
    task = WindowTask(folder, settings, labels)
    windows = task.run(task.survey(), progress_callback)
    for sentence in windows.study.warnings:
        warnings.warn(sentence, stacklevel=2)
    return windows.table
