"""The parameters of both APIs, with their defaults."""

from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(eq=False, repr=False)  # Orange and scikit-learn each supply these methods
class ChunkParameters:
    """As `ChunkClassifier` documents them."""

    preproc: Any = ("qscale", "onehot")
    _: KW_ONLY
    views: Any = None
    across_views: bool = False
    max_len: int | None = 4
    min_npos: float = 0
    max_neg: float | None = None
    min_supp: float = 0
    min_conf: float = 0
    min_chi2: float = 0
    min_nmi: float = 0
    chunk_limit: int | None = 300
    budget: int = 1_000_000
    solver: str | None = "newton"
    l1_ratio: float = 1.0
    fit_intercept: bool = True
    class_weight: Any = None
    cv: Any = None
    cv_score: Any = None
    random_state: Any = 0
    opinions: Any = None
