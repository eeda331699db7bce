"""Multi-view stacking. Start with `stack.py`."""
