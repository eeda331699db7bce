"""The parts of View Splitter."""
