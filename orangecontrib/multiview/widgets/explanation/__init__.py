"""The parts of Explain Stack."""
