"""Spellings, tokens, corpora and contexts."""
