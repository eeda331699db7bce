"""Sets up what the project needs, then runs it: `python run.py demo` or `python run.py test`.

It installs into the active virtual environment, or else into `.venv` here.
"""

import argparse
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
COMMANDS = {"demo": ("qt", "orangecontrib.multiview"), "test": ("qt,test", "pytest")}

QT_LIBRARIES = """
    libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon0 fonts-dejavu-core libgssapi-krb5-2
    libnss3 libgbm1 libxcomposite1 libxdamage1 libxkbfile1 libxrandr2 libxtst6 libxfixes3 libxi6
    libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xkb1 libxkbcommon-x11-0
""".split()  # noqa: SIM905
# QtWebEngine draws Orange's reports. Only an application loads the platform plugin and its libraries.
QT_PROBE = "from AnyQt import QtWebEngineWidgets, QtWidgets; QtWidgets.QApplication(['probe'])"


def environment() -> str:
    """The Python to install into."""
    if sys.prefix != sys.base_prefix:
        return sys.executable
    python = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists() or not succeeds(str(python), "-m", "pip", "--version"):
        if not succeeds(sys.executable, "-c", "import ensurepip"):
            apt_install(["python3-venv"])
        venv.create(ROOT / ".venv", with_pip=True, symlinks=os.name != "nt")
    return str(python)


def succeeds(*command: str) -> bool:
    """Whether a command ends well."""
    return subprocess.run(command, capture_output=True).returncode == 0


def apt_install(packages: list[str]) -> None:
    """Install Debian or Ubuntu packages, through sudo unless we are root."""
    if not shutil.which("apt-get"):
        sys.exit(f"Install what your system has for these Debian packages, and retry: {' '.join(packages)}")
    print("Installing system packages:", *packages, flush=True)
    apt = ([] if os.geteuid() == 0 else ["sudo"]) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
    subprocess.run([*apt, "update", "-qq"], check=True)
    if "libasound2" in packages and succeeds("apt-cache", "show", "libasound2t64"):
        packages = [name.replace("libasound2", "libasound2t64") for name in packages]  # its newer name
    subprocess.run([*apt, "install", "-y", "-qq", "--no-install-recommends", *packages], check=True)


def qt_environment(command: str) -> dict[str, str] | None:
    """The environment variables with which a command starts Qt, or None if it does not."""
    if command == "test":
        return {**os.environ, "QT_QPA_PLATFORM": "offscreen"}  # as in tests/conftest.py
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    return dict(os.environ) if has_display and os.environ.get("QT_QPA_PLATFORM") != "offscreen" else None


def qt_failure(python: str, variables: dict[str, str]) -> str | None:
    """Qt's own account of why it cannot start, or None if it can."""
    probe = subprocess.run(
        [python, "-c", QT_PROBE], env=variables, capture_output=True, text=True, errors="replace"
    )
    if probe.returncode == 0:
        return None
    return probe.stderr.strip() or f"It ended with status {probe.returncode} and no message."


def ensure_qt(python: str, command: str) -> None:
    """Install Qt's system libraries if it cannot start, and stop if that does not help."""
    variables = qt_environment(command)
    if variables is None or not (failure := qt_failure(python, variables)):
        return
    print(f"Qt cannot start:\n{failure}\n", flush=True)
    apt_install([*QT_LIBRARIES, "libasound2"])
    if failure := qt_failure(python, variables):
        sys.exit(f"Qt still cannot start:\n{failure}")


def main() -> int:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="passed on to pytest")
    options = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Orange3-MultiView needs Python 3.11 or later.")
    extras, module = COMMANDS[options.command]

    python = environment()
    print(f"Installing Orange and the add-on for {python}. The first time takes a minute or two.", flush=True)
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", "--editable", f".[{extras}]"], check=True, cwd=ROOT
    )
    if sys.platform == "linux":
        ensure_qt(python, options.command)
    return subprocess.call([python, "-m", module, *options.arguments], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
