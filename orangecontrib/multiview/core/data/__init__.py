"""Datasets, the containers that they hide, and the checks and encodings of their values."""
