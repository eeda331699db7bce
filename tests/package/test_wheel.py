import pytest

from .building import ROOT, WIDGETS, python


def test_the_wheel_shares_the_namespace(installed):
    assert [path.name for path in (installed / "orangecontrib").iterdir()] == ["multiview"]
    assert not (installed / "tests").exists()


def test_orange_finds_exactly_our_widgets(canvas):
    assert list(canvas["help"]) == WIDGETS


def data_files(root):
    package = root / "orangecontrib" / "multiview"
    paths = [*package.glob("samples/*.*"), *package.glob("tutorials/**/*.csv")]
    return {path.relative_to(package).as_posix(): path.stat().st_size for path in paths}


def test_the_wheel_has_all_sample_data_and_its_notice_in_under_four_megabytes(installed):
    shipped = data_files(installed)
    assert shipped == data_files(ROOT)
    assert "samples/NOTICE.txt" in shipped
    assert sum(shipped.values()) < 4_000_000


def test_with_no_display_the_demo_prints_the_first_examples_comparison(canvas):
    *lines, _, verdict = python("-m", "orangecontrib.multiview").splitlines()[3:]
    assert verdict == canvas["examples"]["1-first-stack"]["nodes"]["Per-View Evaluation"]["verdict"]
    printed = {line.split()[0]: float(line.split()[2]) for line in lines}
    assert printed.pop("Guessing") == pytest.approx(0.46, abs=0.01)  # the share of walking
    shown = canvas["examples"]["1-first-stack"]["nodes"]["Per-View Evaluation"]["Evaluation Results"]
    assert printed == pytest.approx(shown, abs=1e-3)
