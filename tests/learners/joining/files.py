"""Frames as Orange's File widget would read them."""

import tempfile
from pathlib import Path

from Orange.data import Table


def read(frame, name="table", index=False):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / f"{name}.csv", index=index)
        return Table(str(path))
