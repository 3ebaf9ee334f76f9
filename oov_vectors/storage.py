"""Pickles of format 1 name this module."""

from .persistence.parts import Parts

__all__ = ["Parts"]
