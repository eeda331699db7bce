"""Trainers for the estimators of other libraries."""
