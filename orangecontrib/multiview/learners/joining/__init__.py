"""Joining several tables into the views of one."""
