"""The sample data as marked Orange tables."""

import pandas as pd
from Orange.data import Table
from Orange.data.pandas_compat import table_from_frame

from ...samples import SAMPLES, sample_named
from ..views.assignment import assign_views


def list_samples() -> list[str]:
    """List the sample data sets.

    Returns
    -------
    list of str
        The names that `load_sample` takes.

    Examples
    --------
    >>> "liver" in list_samples()
    True
    """
    return list(SAMPLES)


def load_sample(name: str) -> Table:
    """Load a sample data set, with its views, subject and time marked.

    Parameters
    ----------
    name : str
        One of the names in `list_samples()`.

    Returns
    -------
    Table
        The data. Its `attributes` hold a description and the credit.

    Examples
    --------
    >>> from orangecontrib.multiview import views_of
    >>> sorted(views_of(load_sample("liver")))
    ['basic', 'blood', 'exam', 'lab']
    """
    sample = sample_named(name)
    frame = sample.read()
    for column in frame.select_dtypes(object):
        # Classes keep the file's order, in which the digits count from zero to nine.
        order = frame[column].unique() if column == sample.target else None
        frame[column] = pd.Categorical(frame[column], order)
    data = assign_views(
        table_from_frame(frame),
        sample.views,
        group=sample.group,
        time=sample.time,
        target=None if sample.duration else sample.target,
        duration=sample.duration,
        event=sample.target if sample.duration else None,
    )
    data.name = sample.title
    data.attributes = {"Name": sample.title, "Description": sample.description, "Credit": sample.credit}
    return data
