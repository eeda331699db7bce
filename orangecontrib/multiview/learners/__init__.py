"""The Orange face. It needs no Qt."""
