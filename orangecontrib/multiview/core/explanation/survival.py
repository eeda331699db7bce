"""Terms of Auto for survival. They add up to the change in the risk."""

from collections.abc import Sequence

import numpy as np

from ..data.dataset import Features
from ..data.matrices import dense
from ..survival.ridge import RidgeCox
from .auto import origin_of
from .terms import Explainer, Terms, by_source


def explain_ridge_cox(model: RidgeCox, quantiles: Features | None) -> Explainer:
    """Return the exact terms: each coordinate's distance from the typical one, times its coefficient."""

    def terms(features: Features) -> Terms:
        origin = origin_of(model.space, quantiles, len(features.names))
        values = (dense(model.space(features)) - origin) * model.coefficients
        reference = np.array([origin @ model.coefficients + model.intercept])
        return Terms(by_source(values[:, :, None], model.space.sources, len(features.names)), reference)

    return Explainer(terms)


def explain_sum(explainers: Sequence[Explainer], weights: np.ndarray) -> Explainer:
    """Return the terms of a weighted sum of risks."""

    def terms(features: Features) -> Terms:
        values, references = zip(*(each.terms(features) for each in explainers), strict=True)
        return Terms(np.tensordot(weights, values, axes=1), weights @ np.array(references))

    return Explainer(terms)
