"""A word as the sum of its character n-grams: the baseline that other models build on."""
