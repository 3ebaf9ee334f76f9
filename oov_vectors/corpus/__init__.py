"""Documents to tokens, counts and contexts."""
