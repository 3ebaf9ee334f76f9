"""Spellings that stand for several words, and terms that stand in several tokens."""
