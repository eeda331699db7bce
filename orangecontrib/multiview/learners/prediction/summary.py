"""What matched between new data and a model, view by view."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from Orange.data import Table, Variable

from ...core.data.spellings import match_categories
from ...core.data.text import label
from ...core.exceptions import counted, quoted
from ...core.views.absent import Needs
from ..base import EngineModel
from ..data.cells import as_categories
from ..data.matching import matched, with_spelling
from ..views.marks import lineage


class Match(NamedTuple):
    """How new data's columns differ from the model's. Positions are among the columns that it uses."""

    lacking: set[int]
    respelled: list[str]  # as the model spells them
    unknown: dict[str, list[str]]  # by column, the categories that the model never saw

    @classmethod
    def of(cls, model: EngineModel, data: Table) -> "Match":
        """Compare data that the model accepts."""
        used = [model.domain.attributes[position] for position in model._used]
        lacking: set[int] = set()
        # These needs accept anything, and note which columns the matching found absent.
        noting = Needs(lambda absent, _names: lacking.update(absent))
        matched(data, used, model.domain.class_var, noting, known=model.domain.variables + model.domain.metas)
        present = [[*lineage(variable)][-1] for place, variable in enumerate(used) if place not in lacking]
        as_read = {variable.name: variable for variable in present if variable.compute_value is None}
        spelled = with_spelling(data, as_read)
        unknown = {name: new for name, v in as_read.items() if (new := _unknown_categories(spelled, v))}
        return cls(lacking, [name for name in as_read if name not in data.domain], unknown)

    def notes(self, names: Collection[str], views: Mapping[str, Collection[int]], absent: str) -> list[str]:
        """Return a sentence for each kind of difference. `names` are those of the columns."""
        gone = [view for view, columns in views.items() if self.lacking.issuperset(columns)]
        filled = self.lacking.difference(*(views[view] for view in gone))
        notes = []
        if gone:
            notes.append(f"The data has no column of {quoted(gone)}, so only the other views are used.")
        if filled:
            listed = quoted(name for place, name in enumerate(names) if place in filled)
            outcome = "zero" if absent == "zero" else "missing"
            notes.append(f"The data lacks {counted(len(filled), 'column')}, counted as {outcome}: {listed}.")
        if self.respelled:
            count = counted(len(self.respelled), "column")
            notes.append(f"The data spells {count} differently from the model: {quoted(self.respelled)}.")
        notes += [
            f"Column '{name}' has values that the model never saw, which count as missing: {quoted(new)}."
            for name, new in self.unknown.items()
        ]
        return notes


def _unknown_categories(data: Table, wanted: Variable) -> list[str]:
    if not wanted.is_discrete or len(wanted.values) < 2 or wanted.name not in data.domain:
        return []
    found, codes = as_categories(data, data.domain[wanted.name])
    occurring = [found.values[int(code)] for code in np.unique(codes[~np.isnan(codes)])]
    matches = match_categories(occurring, wanted.values)
    return [value for value in occurring if value not in matches and label(value)]
