"""The parts of Multi-View Stacking."""
