"""The ``oov-vectors`` command. Its modules import the library only once a command runs."""

from .app import main

__all__ = ["main"]
