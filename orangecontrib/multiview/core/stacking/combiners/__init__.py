"""Combiners turn the members' predictions into one. They learn from held-out predictions alone."""
