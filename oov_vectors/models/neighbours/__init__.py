"""A word as a mix of the known words that are spelt like it. Nothing is trained."""
