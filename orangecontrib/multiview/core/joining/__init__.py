"""Finding which rows of several tables belong together."""
