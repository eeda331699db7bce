"""The Orange API. It needs no Qt."""
