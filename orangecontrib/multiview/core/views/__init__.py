"""Which columns form which view, and which rows have it."""
