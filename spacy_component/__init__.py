"""The spaCy component, and the architectures and configs that build on it."""

from .tokens import attach

__all__ = ["attach"]
