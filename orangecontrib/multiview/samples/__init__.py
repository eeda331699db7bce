"""Data that ships with the add-on. `doc/samples.md` gives its credit and terms."""

from pathlib import Path

DIGITS = Path(__file__).with_name("digits.csv.gz")
