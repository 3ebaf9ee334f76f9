"""Strings alone: forms, spellings, splitting, tokens and wordpieces."""
