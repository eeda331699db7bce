"""How the stored models are asked, both when they are made and when they are tested."""

import pandas as pd
from Orange.base import Model
from Orange.data import Domain

#: The models that hold only what we fit by default, and so no object of scikit-learn's.
DEFAULT_MODELS = """
    stack stack-for-numbers stack-of-10000-rows stack-with-a-preprocessor stack-of-ensembles boosting
    boosting-for-numbers forest chunks classifier regressor classifier-of-10000-rows chunk-classifier
    stack-for-survival survival-estimator
""".split()  # noqa: SIM905


def read_frame(table):
    """The numeric columns with their gaps filled, and the labels."""
    names = [variable.name for variable in table.domain.attributes if variable.is_continuous]
    X = pd.DataFrame({name: table.get_column(name) for name in names}).fillna(0)
    return X, pd.Series([row.get_class().value for row in table], dtype=object).to_numpy()


def predictions(model, table):
    """For the first rows, of which one lacks a view."""
    table = table[:6]
    if isinstance(model, Model):
        table = table.transform(Domain(table.domain.attributes))
        return model(table, Model.Probs if model.domain.has_discrete_class else Model.Value)
    method = next(name for name in ("predict_proba", "predict", "transform") if hasattr(model, name))
    return getattr(model, method)(read_frame(table)[0])
