"""The parts of Multi-View Predictions."""
