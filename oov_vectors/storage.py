"""Pickles of format 1 name this module."""

from .persistence.folder import Parts

__all__ = ["Parts"]
