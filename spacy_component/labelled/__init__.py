"""Labelled data: tagged sentences and classified texts, in the files that they come in."""
