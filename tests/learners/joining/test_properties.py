"""A study is split into tables, and these are spoilt at random. No row may ever be paired wrongly.

Every measurement holds its sample's number, so the joined table itself shows whether it is right.
"""

import re
import warnings

import numpy as np
import pandas as pd
import pytest

from orangecontrib.multiview import ViewWarning, join_views, views_of

from .files import read

IDS = {
    "text": lambda i: f"P-{i:02d}-t",
    "from 1": lambda i: i + 1,
    "from 0": lambda i: i,
    "large": lambda i: 40_000 + 37 * i,
    "twins": lambda i: f"s{i // 2}-a" if i % 2 else f"S{i // 2}.A",  # the same in pairs once respelled
    "breaks": lambda i: f"P{i % 3 * 5 + 1}_{i // 3 + 1}",  # such as P1_11 and P11_1
    "visits": None,
}
RESPELLINGS = [str.upper, str.lower, lambda text: re.sub("[-_]", ".", text), " {} ".format]
HEADERS = ["sample_id", "SampleID", "id", "barcode", "Probe", ""]
UNMATCHED = "has no column with|occurs in another table|in doubt|only row numbers|could be matched by 'well'"
#: What each spoiling may be refused with.
CAUSES = {
    "duplicate": "are repeated|is repeated",
    "rival": "the two disagree|could be matched by 'well'",
    "twins": "cannot be told apart",
    "no key": f"{UNMATCHED}|differ in length",
    "bare numbers": f"{UNMATCHED}|the two disagree",
}


class Study:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.size = int(self.random.choice([12, 24, 36]))
        self.kind = self.pick([*IDS])
        self.spoilt, self.samples = set(), {}
        # Beside wells, small numbers under no header cannot be told from row numbers by anybody.
        self.has_wells = self.happens(0.12)
        self.header = self.pick(HEADERS) if self.happens(0.4) else None
        names = ["rna", "lipid", "protein"][: self.random.integers(2, 4)]
        self.tables = {name: self.table(name) for name in names}
        self.details = self.table("details") if self.happens(0.5) else None

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def happens(self, probability):
        return self.random.random() < probability

    def rows(self, name):
        rows = np.arange(self.size)
        if self.happens(0.5):  # often by the same number, so that different samples leave equal lengths
            rows = np.delete(rows, self.random.choice(self.size, self.pick([1, 2, 2, 2]), replace=False))
        self.samples[name] = set(rows)
        if self.happens(0.04):
            rows = np.append(rows, rows[3])
            self.spoilt.add("duplicate")
        return self.random.permutation(rows) if self.happens(0.7) else rows

    def key(self, rows):
        if self.kind == "visits":
            subjects = [f"M-{row // 3}" for row in rows]
            key = {self.pick(["subject", "Donor", "patient_id"]): subjects, "visit": rows % 3 + 1}
        else:
            header = self.pick(HEADERS) if self.header is None else self.header
            header = header or ("id" if self.has_wells and self.kind.startswith("from") else "")
            key = {header: [IDS[self.kind](row) for row in rows]}
            if self.kind in ("from 0", "from 1"):
                self.spoilt |= {"bare numbers"} if self.header in (None, "") else set()
        first = next(iter(key))
        if isinstance(key[first][0], str) and self.happens(0.4):
            key[first] = [*map(self.pick(RESPELLINGS), key[first])]
            self.spoilt |= {"twins"} if self.kind == "twins" else set()
        return key

    def table(self, name):
        rows = self.rows(name)
        width = len(rows) if self.happens(0.2) else 3  # square tables
        cells = {f"{name}_{j}": rows + (j + 1) / 64 for j in range(width)}
        key = self.key(rows)
        if name == "details":
            return read(pd.DataFrame(key | {"outcome": rows + 0.5}), name)
        if name != "rna" and self.kind in ("text", "twins", "breaks") and self.happens(0.3):
            frame = pd.DataFrame(cells, index=next(iter(key.values()))).T
            table = read(frame.rename_axis("gene"), name, index=True)
        else:
            if name == "lipid" and self.happens(0.05):
                key = {}
                self.spoilt.add("no key")
            if self.has_wells and key:
                key["well"] = [f"{'ABCD'[i % 4]}{i // 4}" for i in self.random.permutation(len(rows))]
                self.spoilt.add("rival")
            frame = pd.DataFrame(key | cells if self.happens(0.7) else cells | key)
            frame.index += self.pick([0, 1])
            if self.happens(0.3):  # the row numbers of an earlier order
                frame.index = self.random.permutation(frame.index)
            table = read(frame, name, index="" not in key and self.happens(0.4))
        return table.to_sparse() if self.happens(0.15) else table


def outcome(seed):
    """Whether the study was joined. It must then be right; otherwise the cause must be named."""
    study = Study(seed)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ViewWarning)
            data = join_views(study.tables, details=study.details)
    except ValueError as error:
        if any(re.search(CAUSES[cause], str(error)) for cause in study.spoilt):
            return False
        raise
    views = views_of(data)
    assert list(views) == list(study.tables)
    assert all(name.startswith(view) for view, names in views.items() for name in names)
    columns = {view: names[0] for view, names in views.items()} | (
        {"details": "outcome"} if study.details else {}
    )
    samples = pd.DataFrame({name: np.floor(data.get_column(column)) for name, column in columns.items()})
    assert (samples.nunique(axis=1) == 1).all(), "rows were paired wrongly"
    measured = set().union(*(study.samples[view] for view in views))
    assert sorted(samples.max(axis=1)) == sorted(measured)
    for name in columns:
        assert set(samples[name].dropna()) == study.samples[name] & measured
    return True


@pytest.mark.parametrize("start", range(0, 150, 50))
def test_a_spoilt_study_is_joined_right_or_refused_with_the_cause(start):
    joined = [outcome(seed) for seed in range(start, start + 50)]
    assert 20 < sum(joined) < 50
