"""The add-on as users get it: built into a wheel, and unpacked outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    shutil.copytree(ROOT / "orangecontrib", source / "orangecontrib")
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    python("-m", "build", "--wheel", "--no-isolation", source)
    with zipfile.ZipFile(next((source / "dist").glob("*-py3-none-any.whl"))) as wheel:
        wheel.extractall(site)
    return site


@pytest.fixture(scope="module")
def canvas(installed):
    libraries = [entry for entry in sys.path if "site-packages" in entry and Path(entry).is_dir()]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(installed), *libraries])}
    # -S keeps the checkout's editable install out of the way.
    output = python("-S", "-P", Path(__file__).with_name("open_examples.py"), env=environment, cwd=installed)
    return json.loads(output.splitlines()[-1])


def test_the_wheel_shares_the_namespace(installed):
    assert [path.name for path in (installed / "orangecontrib").iterdir()] == ["multiview"]
    assert not (installed / "tests").exists()


def test_orange_finds_exactly_our_widgets(canvas):
    assert canvas["widgets"] == ["View Splitter", "Multi-View Stacking", "Per-View Evaluation"]


def test_the_example_runs_and_shows_what_it_claims(canvas, installed):
    assert canvas["folders"] == [str(installed / "orangecontrib" / "multiview" / "tutorials")]
    assert canvas["faults"] == []
    accuracy = canvas["accuracies"]["first-stack.ows"]
    assert accuracy["Stack"] > max(accuracy[view] for view in ("fourier", "zernike", "morphology")) + 0.03


def test_with_no_display_the_demo_prints_the_same_comparison(canvas):
    lines = python("-m", "orangecontrib.multiview").splitlines()[3:]
    printed = {line.split()[0]: float(line.split()[2]) for line in lines}
    assert printed == pytest.approx(canvas["accuracies"]["first-stack.ows"], abs=1e-3)
