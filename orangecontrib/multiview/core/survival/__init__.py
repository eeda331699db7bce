"""The time to an event, where some rows are censored: they had no event while they were followed."""
