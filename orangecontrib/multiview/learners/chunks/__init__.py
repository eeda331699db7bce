"""Knowledge chunks as an Orange learner and model."""

from .learner import ChunkLearner, ChunkModel

__all__ = ["ChunkLearner", "ChunkModel"]
