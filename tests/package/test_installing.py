"""The README's lines for the Python Script widget, run with the real pip on a tiny wheel."""

import os
import re
import subprocess
import textwrap
import venv
import zipfile
from pathlib import Path

import pip
import pytest

from .building import ROOT

#: File modes would not stop a test that runs as root.
READ_ONLY = """
import os, sys
def is_ours(path):
    return isinstance(path, (str, os.PathLike)) and os.fspath(path).startswith(sys.prefix)
def refuse(event, arguments):
    if (event == "os.mkdir" or (event == "open" and arguments[2] & os.O_CREAT)) and is_ours(arguments[0]):
        raise PermissionError(13, "Permission denied", arguments[0])
sys.addaudithook(refuse)
access = os.access
os.access = lambda path, mode, **more: not (mode & os.W_OK and is_ours(path)) and access(path, mode, **more)
"""
WHEEL = {
    "tiny_addon.py": "",
    "tiny_addon-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny-addon\nVersion: 1\n",
    "tiny_addon-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "tiny_addon-1.dist-info/RECORD": "",
}


def recipe(path):
    lines = re.search(r"   ```\n(.*?)   ```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    return re.sub(r"folder = .*", lambda _: f"folder = {str(path)!r}", textwrap.dedent(lines))


@pytest.mark.parametrize(
    ("flags", "read_only", "can_install"), [(["-s"], False, True), (["-s"], True, False), ([], True, True)]
)
def test_it_says_installed_only_if_orange_will_find_the_add_on(tmp_path, flags, read_only, can_install):
    with zipfile.ZipFile(wheel := tmp_path / "tiny_addon-1-py3-none-any.whl", "w") as archive:
        for name, text in WHEEL.items():
            archive.writestr(name, text)
    venv.create(orange := tmp_path / "orange", system_site_packages=True, symlinks=os.name != "nt")
    (tmp_path / "sitecustomize.py").write_text(READ_ONLY if read_only else "")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON"))
    }
    environment |= {
        "PYTHONPATH": os.pathsep.join([str(tmp_path), str(Path(pip.__file__).parents[1])]),
        "PYTHONUSERBASE": str(tmp_path / "user"),
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",  # or pip would check every package that the tests have
    }

    def in_orange(code):
        python = orange / ("Scripts" if os.name == "nt" else "bin") / "python"
        return subprocess.run([python, *flags, "-c", code], env=environment, capture_output=True, text=True)

    said = in_orange(recipe(wheel)).stdout
    assert ("Installed" in said) == (in_orange("import tiny_addon").returncode == 0) == can_install, said
    if not can_install:
        assert "Permission denied" in said
        assert "orange is read-only for you" in said
