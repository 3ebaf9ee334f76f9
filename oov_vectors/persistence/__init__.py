"""What is written to disk: the imputer in its formats, and the exports beside it."""
