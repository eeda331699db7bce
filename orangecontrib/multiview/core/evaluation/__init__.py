"""Which views matter, and is stacking worth it? Nested cross-validation, and what is read from it."""
