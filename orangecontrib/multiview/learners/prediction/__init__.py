"""Predictions of an Orange model, with how far they can be trusted."""
