"""The Auto learner: a few unlike models that take raw data, and hold rows out from a single fit."""
