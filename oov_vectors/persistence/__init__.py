"""A saved imputer: its folder, its formats and their migrations."""
