"""Learners as a Methods paragraph names them: with the parameters that differ from their defaults."""

import re
from typing import Any

from ...core.base import Trainer, TrainerWrapper

DEFAULTS = "Parameters that are not named had their default values."


def described(trainer: Trainer) -> str:
    """Return a text such as 'Ridge(alpha=2)', after the name that the user gave it, if any."""
    while isinstance(trainer, TrainerWrapper):
        trainer = trainer.trainer
    source = getattr(trainer, "learner", getattr(trainer, "estimator", None))
    if source is None:
        return trainer.name
    call = as_call(source)
    return call if call.startswith(trainer.name) else f"{trainer.name} [{call}]"


def as_call(source: Any) -> str:
    """Return the call that makes an object, as Orange and scikit-learn write it, or else its class."""
    text = " ".join(repr(source).split())
    text = re.sub(r", \w+=<\?>|\w+=<\?>(, )?", "", text)  # Orange's mark for a parameter that it ignores
    return type(source).__name__ if text.startswith("<") else text.removesuffix("()")
