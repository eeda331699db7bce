"""The parts of Knowledge Chunks."""
