"""Packaging. Orange finds an add-on through its entry points and its keyword."""

from pathlib import Path

from setuptools import find_namespace_packages, setup

setup(
    name="Orange3-MultiView",
    version="0.1.0.dev0",
    description="Multi-view stacking for Orange and scikit-learn.",
    long_description=(Path(__file__).parent / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    license="GPL-3.0-or-later",
    keywords=["orange3 add-on", "multi-view learning", "stacking", "sensor fusion"],
    python_requires=">=3.11",
    packages=find_namespace_packages(include=["orangecontrib*"], exclude=["*.__pycache__"]),
    # Plain PEP 420 packages are not found beside another add-on's editable install.
    namespace_packages=["orangecontrib"],
    package_data={"": ["*.svg", "*.ows", "*.csv.gz", "*.html", "*.png", "py.typed"]},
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
        "test": ["dask[distributed]", "pytest", "pytest-qt", "multiviewstacking", "build", "setuptools>=77"],
        "lint": ["ruff", "mypy"],
    },
    entry_points={
        "orange3.addon": ["multiview = orangecontrib.multiview"],
        "orange.widgets": ["Multi-View = orangecontrib.multiview.widgets"],
        "orange.widgets.tutorials": ["multiview = orangecontrib.multiview.tutorials"],
    },
    zip_safe=False,
)
