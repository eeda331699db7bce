"""The parts of Per-View Evaluation."""
