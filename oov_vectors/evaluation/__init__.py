"""Held-out quality, and the report that shows it."""
