"""The parts of Signal Windows."""
