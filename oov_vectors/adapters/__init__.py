"""Imputers and tables as other libraries' objects."""
