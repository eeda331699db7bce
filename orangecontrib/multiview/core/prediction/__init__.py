"""How far a stack's predictions can be trusted: conformal sets, and views unlike those in training."""
