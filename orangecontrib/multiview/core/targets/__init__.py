"""The kinds of target. Each knows its own prior, loss and scores."""

from .base import Target
from .classes import Classes, log_losses
from .numbers import Numbers
from .survival import Survival

__all__ = ["Classes", "Numbers", "Survival", "Target", "log_losses"]
