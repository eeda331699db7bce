"""run.py's check of Qt. The probe is real; only installing is replaced."""

import os
import sys

import pytest

import run

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Qt needs system libraries only on Linux")


@pytest.fixture
def installed(monkeypatch):
    """The packages that were asked for, on a desktop whose platform plugin does not load."""
    packages = []
    monkeypatch.setattr(run, "apt_install", packages.extend)
    monkeypatch.setenv("DISPLAY", "unused")
    monkeypatch.setenv("QT_QPA_PLATFORM", "absent")
    return packages


def test_the_demo_stops_with_qts_message_if_installing_does_not_help(installed):
    with pytest.raises(SystemExit, match='platform plugin "absent"'):
        run.ensure_qt(sys.executable, "demo")
    assert {"libxcb-icccm4", "libxcb-keysyms1"} <= set(installed)


def test_the_demo_goes_on_if_installing_helps(installed, monkeypatch):
    variables = dict(os.environ)
    monkeypatch.setattr(run, "qt_environment", lambda _command: variables)
    monkeypatch.setattr(run, "apt_install", lambda _packages: variables.update(QT_QPA_PLATFORM="offscreen"))
    run.ensure_qt(sys.executable, "demo")
    assert variables["QT_QPA_PLATFORM"] == "offscreen"


def test_the_tests_need_only_the_offscreen_plugin(installed):
    run.ensure_qt(sys.executable, "test")
    assert not installed


def test_a_demo_that_only_prints_needs_no_plugin(installed, monkeypatch):
    monkeypatch.delenv("DISPLAY")
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    run.ensure_qt(sys.executable, "demo")
    assert not installed
