"""The one pass from words to vectors, and what reads its record."""
