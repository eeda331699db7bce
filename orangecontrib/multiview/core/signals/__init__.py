"""From raw sensor recordings to a row of features for each window."""
