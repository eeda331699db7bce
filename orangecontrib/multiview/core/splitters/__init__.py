"""Folds are only row numbers: which rows train, and which rows that fit predicts."""

from .choice import describe_folds, make_folds
from .kfold import Fold, Holdout, Repeated, assign_folds
from .time import TimeSeries, in_time_order

__all__ = [
    "Fold",
    "Holdout",
    "Repeated",
    "TimeSeries",
    "assign_folds",
    "describe_folds",
    "in_time_order",
    "make_folds",
]
