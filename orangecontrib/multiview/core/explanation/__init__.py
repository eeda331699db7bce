"""Which features drive a stack: their contributions to each prediction, their importance and stability."""
