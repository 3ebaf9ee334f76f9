"""Regenerates every published figure. studies/reproducing.md says how to run it."""
