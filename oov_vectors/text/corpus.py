"""The public path of :class:`Corpus`."""

from ..corpus.documents import Corpus

__all__ = ["Corpus"]
