"""Folds are only row numbers: which rows train, and which rows that fit predicts."""

from .choice import check_blending, describe_folds, make_folds
from .kfold import Fold, Holdout, Repeated, assign_folds
from .time import TimeSeries

__all__ = [
    "Fold",
    "Holdout",
    "Repeated",
    "TimeSeries",
    "assign_folds",
    "check_blending",
    "describe_folds",
    "make_folds",
]
