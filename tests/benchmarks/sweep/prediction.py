"""Windows from raw recordings; prediction sets, intervals and the flags for unusual rows."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from orangecontrib import multiview
from orangecontrib.multiview import estimators
from orangecontrib.multiview.widgets.owmultiviewpredictions import OWMultiViewPredictions
from orangecontrib.multiview.widgets.owsignalwindows import OWSignalWindows

from ...apis import as_table
from ..common import timed
from .common import VIEWS, in_widget, study

#: The fit is timed in another part, so the models here learn from at most this many rows.
MOST_TRAINING_ROWS = 10_000
WINDOWS_PER_RECORDING, RECORDINGS_PER_SUBJECT = 125, 2


def signal_windows():
    """The widget, which takes its folder as the others take their data."""
    widget = OWSignalWindows()
    widget.set_data = lambda folder: setattr(widget, "folder", folder or "")
    return widget


def write_recordings(folder, n_windows):
    """A wrist at 32 Hz and an ankle at an uneven 20 Hz, in recordings of about a minute."""
    generator, seconds, texts = np.random.default_rng(n_windows), (WINDOWS_PER_RECORDING + 1) / 2, {}
    for device, rate, jitter in (("wrist", 32, 0), ("ankle", 20, 0.3)):
        time = (np.arange(seconds * rate) + jitter * generator.random(int(seconds * rate))) / rate
        frame = pd.DataFrame(generator.normal(size=(len(time), 3)), columns=["acc_x", "acc_y", "acc_z"])
        activity = np.array(["rest", "walk", "climb"])[(time // 7 % 3).astype(int)]
        texts[device] = frame.assign(time=time, activity=activity).round(3).to_csv(index=False)
    for number in range(n_windows // WINDOWS_PER_RECORDING):
        subject, recording = divmod(number, RECORDINGS_PER_SUBJECT)
        for device, text in texts.items():
            Path(folder, f"p{subject}_trial{recording}_{device}.csv").write_text(text)


def seconds(function, *arguments):
    return f"{timed(function, *arguments)[1]:.2f}"


def features(n_rows):
    """For each feature: in the widget, in an Orange script, and in scikit-learn."""
    with tempfile.TemporaryDirectory() as folder:
        write_recordings(folder, n_rows)
        yield "Windows", in_widget(signal_windows, folder), seconds(multiview.window_signals, folder), ""

    X, classes = study(n_rows + (n_training := min(n_rows, MOST_TRAINING_ROWS)))
    numbers = X.filter(like="blood").mean(axis=1).to_numpy() + np.unique(classes, return_inverse=True)[1]
    old, new = slice(n_training), slice(n_training, None)
    for name, y, kind, method in [
        ("Prediction sets", classes, estimators.MultiViewStackingClassifier, "predict_sets"),
        ("Intervals", numbers, estimators.MultiViewStackingRegressor, "predict_intervals"),
    ]:
        training = multiview.assign_views(as_table(X[old], y[old]), VIEWS, group="subject")
        model, data = multiview.MultiViewStackingLearner()(training), as_table(X[new], y[new])
        estimator = kind(VIEWS, group="subject").fit(X[old], y[old])
        yield (
            name,
            in_widget(OWMultiViewPredictions, data, model=model),
            seconds(getattr(model, method), data),
            seconds(getattr(estimator, method), X[new]),
        )
    # The widget always flags the rows, so its times above include that.
    yield "Unusual rows", "", seconds(model.unusual_views, data), seconds(estimator.unusual_views, X[new])
