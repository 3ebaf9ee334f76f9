"""Measures every published figure. reproducing.md says how to run it."""
