"""Keeps the values of meta columns, such as the subjects' names, out of saved models.

A categorical variable lists its values, and domains hide in many places: in Orange's models, and in the
preprocessors that computed a column. So the whole model is copied through pickle, changing each domain.
"""

import io
import pickle
from collections.abc import Collection
from types import FunctionType
from typing import Any

import numpy as np
from Orange.data import DiscreteVariable, Domain, Table, Variable

from ...core.auto.learner import AutoModel
from ...core.ensembles.trees import FittedTree
from ...persistence import reduced

#: These hold no domain, so the copy can share them.
_SHARED = (type, FunctionType, np.ndarray, AutoModel, FittedTree)


class _Anonymiser(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, unused: Collection[Variable]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self.emptied = {id(variable): DiscreteVariable(variable.name) for variable in unused}
        self.shared: dict[int, Any] = {}
        self.changed = bool(unused)

    def persistent_id(self, value: Any) -> int | None:
        if isinstance(value, _SHARED) or (isinstance(value, Variable) and value.compute_value is None):
            self.shared[id(value)] = value
            return id(value)
        return None

    def reducer_override(self, value: Any) -> Any:
        if hasattr(type(value), "anonymised"):  # one of our models inside this one
            return reduced(value, value.__getstate__() | {"anonymised": True})
        if isinstance(value, Table) and value.domain.metas:
            self.changed = True
            return value.transform(Domain(value.domain.attributes, value.domain.class_vars)).__reduce_ex__(4)
        if isinstance(value, Domain):
            attributes = [self.emptied.get(id(variable), variable) for variable in value.attributes]
            # A computed meta refers to the columns that it came from, which may be categorical.
            metas = [v for v in value.metas if not v.is_discrete and v.compute_value is None]
            if len(metas) < len(value.metas) or any(id(each) in self.emptied for each in value.attributes):
                self.changed = True
                return Domain, (attributes, value.class_vars, metas)
        return NotImplemented


def without_meta_values(state: dict[str, Any], unused: Collection[Variable]) -> dict[str, Any]:
    """Return a model's attributes without the values of any meta, or of the `unused` features."""
    stream = io.BytesIO()
    anonymiser = _Anonymiser(stream, unused)
    anonymiser.dump(state)
    if not anonymiser.changed:
        return state

    class Reader(pickle.Unpickler):
        persistent_load = anonymiser.shared.__getitem__

    return Reader(io.BytesIO(stream.getvalue())).load()
