"""Runs Python apart from the tests' own process."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
WIDGETS = [
    "Multi-View Samples",
    "View Splitter",
    "Signal Windows",
    "Multi-View Stacking",
    "Per-View Evaluation",
    "Explain Stack",
    "Multi-View Predictions",
    "Ensemble",
    "Out-of-Bag Importance",
    "Knowledge Chunks",
]
#: Those of the first release, which its stored workflow holds.
FIRST_WIDGETS = [
    name for name in WIDGETS if name not in ("Signal Windows", "Explain Stack", "Multi-View Predictions")
]


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def unpacked(folder):
    """A site folder with the contents of the wheel in `folder`."""
    with zipfile.ZipFile(next(folder.glob("*-py3-none-any.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def open_in_canvas(site, *options):
    """What `open_examples.py` finds of the add-on that is installed in `site`."""
    libraries = [entry for entry in sys.path if "site-packages" in entry and Path(entry).is_dir()]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), *libraries])}
    # -S keeps the checkout's editable install out of the way.
    script = Path(__file__).with_name("open_examples.py")
    return json.loads(python("-S", "-P", script, *options, env=environment, cwd=site).splitlines()[-1])
