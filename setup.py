"""Packaging. Orange finds an add-on through its entry points and its keyword."""

from pathlib import Path
from runpy import run_path

from setuptools import find_namespace_packages, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).parent
HELP = Path("orangecontrib", "multiview", "help")


class BuildWithHelp(build_py):
    """Also renders the manual for F1: into the wheel, or for an editable install into the checkout."""

    def run(self) -> None:
        super().run()
        render_manual = run_path(str(ROOT / HELP / "render.py"))["render_manual"]
        render_manual(ROOT, Path(ROOT if self.editable_mode else self.build_lib) / HELP / "html")


setup(
    name="Orange3-MultiView",
    version="0.1.0.dev0",
    description="Multi-view stacking for Orange and scikit-learn.",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="GPL-3.0-or-later",
    keywords=["orange3 add-on", "multi-view learning", "stacking", "sensor fusion"],
    python_requires=">=3.11",
    packages=find_namespace_packages(include=["orangecontrib*"], exclude=["*.__pycache__", "*.help.html*"]),
    # Plain PEP 420 packages are not found beside another add-on's editable install.
    namespace_packages=["orangecontrib"],
    package_data={"": ["*.svg", "*.ows", "*.csv", "*.csv.gz", "*.txt", "*.css", "py.typed"]},
    cmdclass={"build_py": BuildWithHelp},
    install_requires=[
        "Orange3>=3.40",
        "joblib>=1.4",
        "threadpoolctl>=3.1",
        # Orange's Logistic Regression passes arguments that scikit-learn 1.10 drops.
        "scikit-learn>=1.5.1,<1.10",
    ],
    extras_require={
        "qt": ["PyQt6", "PyQt6-WebEngine"],
        "dask": ["dask[distributed]"],
        "test": [
            "dask[distributed]",
            "pytest",
            "pytest-qt",
            "multiviewstacking",
            "scikit-survival",
            "build",
            "setuptools>=77",
        ],
        "lint": ["ruff", "mypy"],
    },
    entry_points={
        "orange3.addon": ["multiview = orangecontrib.multiview"],
        "orange.widgets": ["Multi-View = orangecontrib.multiview.widgets"],
        "orange.widgets.tutorials": ["multiview = orangecontrib.multiview.tutorials"],
        "orange.canvas.help": ["html-index = orangecontrib.multiview.help:WIDGET_HELP_PATH"],
    },
    zip_safe=False,
)
