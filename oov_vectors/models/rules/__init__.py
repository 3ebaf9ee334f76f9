"""Fixed rules for how a spelling and its sentences are read."""
