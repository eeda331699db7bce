"""Plots, drawn on a scene so that Orange can save them and put them in reports."""
