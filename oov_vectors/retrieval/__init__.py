"""From a spelling, or a vector, to known words."""
