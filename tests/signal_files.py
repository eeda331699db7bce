"""Made-up recordings, and folders of them."""

import numpy as np
import pandas as pd

EPOCH = 1_700_000_000
SUBJECTS = ("s1", "s2", "s3")


def motion(seconds=4, rate=50, hertz=2, seed=0, prefix="acc_", start=0.0, **constants):
    """A noisy sine on three axes, with a time in seconds."""
    time = np.arange(round(seconds * rate)) / rate
    noise = np.random.default_rng(seed).normal(0, 0.1, (3, len(time)))
    axes = {prefix + axis: np.sin(2 * np.pi * hertz * time + n) + noise[n] for n, axis in enumerate("xyz")}
    return pd.DataFrame({"time": start + time, **axes, **constants})


def write(folder, files):
    """`files` maps paths to frames, or to text."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else content.to_csv(index=False, lineterminator="\n")
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def phone_and_watch(folder, subjects=SUBJECTS):
    """A folder for each subject, who walks and then runs while two devices record."""
    files = {}
    for number, subject in enumerate(subjects):
        for device, rate in (("phone", 50), ("watch", 25)):
            start = EPOCH + 1000 * number
            halves = [
                motion(4, rate, hertz, number + hertz, start=start + delay, activity=activity)
                for delay, hertz, activity in ((0, 2, "walk"), (4, 5, "run"))
            ]
            files[f"{subject}/{subject}_01_{device}.csv"] = pd.concat(halves)
    return write(folder, files)


def texts(table, name):
    """A column of categories, as text."""
    variable = table.domain[name]
    return [variable.str_val(value) for value in table.get_column(name)]
