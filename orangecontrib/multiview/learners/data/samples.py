"""The sample data as marked Orange tables."""

import pandas as pd
from Orange.data import Table
from Orange.data.pandas_compat import table_from_frame

from ...samples import SAMPLES, sample_named
from ..views.assignment import assign_views


def list_samples() -> list[str]:
    """The names that `load_sample` takes."""
    return list(SAMPLES)


def load_sample(name: str) -> Table:
    """A sample with its views, group and time marked. Its `attributes` hold a description and the credit."""
    sample = sample_named(name)
    frame = sample.read()
    for column in frame.select_dtypes(object):
        # Classes keep the file's order, in which the digits count from zero to nine.
        order = frame[column].unique() if column == sample.target else None
        frame[column] = pd.Categorical(frame[column], order)
    data = assign_views(
        table_from_frame(frame), sample.views, group=sample.group, time=sample.time, target=sample.target
    )
    data.name = sample.title
    data.attributes = {"Name": sample.title, "Description": sample.description, "Credit": sample.credit}
    return data
