"""The one decision on whether a word is a typo, and for which word."""
