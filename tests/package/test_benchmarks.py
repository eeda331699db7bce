import subprocess
import sys
from pathlib import Path


def test_the_benchmarks_start():
    done = subprocess.run(
        [sys.executable, "-m", "tests.benchmarks", "--help"],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert "sweep" in done.stdout, done.stderr
