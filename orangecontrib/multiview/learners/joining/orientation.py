"""Decides which tables have their samples in columns."""

from collections.abc import Collection, Mapping

import numpy as np
from Orange.data import Table

from ...core.data.column_names import is_sample_code, names_features, thing_named
from ...core.exceptions import quoted
from ...core.joining.columns import Column, Pair
from ...core.joining.orientation import tables_to_turn
from ...core.joining.rows import Matching
from ..data.roles import likely_target
from .keys import key_columns
from .turning import feature_header, header_of

FEWEST_SAMPLES = 3


def find_turned(
    tables: Mapping[str, Table], undecided: Collection[str], details: str | None
) -> tuple[set[str], list[str]]:
    """Those of the `undecided` tables that have their samples in columns, and notes on what is unsure."""
    headers = {name: header_of(name, tables[name]) for name in undecided}
    columns = {name: key_columns(name, table) for name, table in tables.items()}
    upright = {
        name: 2 * (name not in headers or name == details or bool(likely_target(table)))
        + any(thing_named(column.name) in ("sample", "subject") for column in columns[name])
        for name, table in tables.items()
    }
    found = tables_to_turn(columns, headers, upright)
    if found or any(upright.values()) or not _are_alike([*headers.values()]):
        return found, []
    if all(names_features(header := feature_header(table)) for table in tables.values()):
        return set(tables), [
            f"The tables have a row for each '{header}' and the same columns, so they were turned: each "
            "column is now a sample. If the rows are the samples, untick Samples in columns. "
            f"In a script, match by '{header}'."
        ]
    names = next(iter(headers.values())).values
    if len(codes := [*filter(is_sample_code, names[:50])]) > len(names[:50]) / 2:
        return set(), [
            f"The tables have the same columns, which are named like samples: {quoted(codes[:3])}. "
            "They were taken for features. If they are samples, tick Samples in columns. "
            "In a script, transpose the tables."
        ]
    return set(), []


def _are_alike(headers: list[Column]) -> bool:
    pairs = (Pair.of(headers[0], other) for other in headers[1:])
    return all(pair.shared >= FEWEST_SAMPLES and pair.overlap >= 0.5 for pair in pairs)


def check_shift(name: str, original: Table, matching: Matching) -> None:
    """R's `write.table` gives the row names no header, so a reader puts each ID over the wrong column."""
    header = feature_header(original)
    corner = Column.of(name, "", np.array([header]))
    if header and any(Pair.of(key, corner).shared for key in matching.key_of(name)):
        raise ValueError(
            f"In '{name}', the sample '{header}' heads the features' names, so every sample's ID is likely "
            "over the wrong column. Add a name, such as 'gene', at the start of the header."
        )
