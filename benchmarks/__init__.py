"""Regenerates every figure in the docs. docs/reproducing.md says how to run it."""
