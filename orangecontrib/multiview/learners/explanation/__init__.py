"""Explains an Orange model: which features drive it."""
