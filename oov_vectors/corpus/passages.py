"""Text on its way from a source to a worker, which does the slow work of making documents of it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from ..text.tokens import is_segmented
from .parts import Chunk, Chunked

_PIECE = re.compile(r"\S.{0,100000}\S*")
_DOCUMENT_TAG = re.compile(r"\s*</?doc\b[^>]*>\s*$")


@dataclass(frozen=True)
class Reading:
    """How passages are read.

    :param ranks: The frequency rank of each folded word of the language.
    """

    lang: str
    tokenised: bool
    ranks: Mapping[str, int]

    def chunks(self, line: str) -> Iterator[Chunk] | list[str]:
        is_cut = self.tokenised or is_segmented(line, self.lang)
        return zip(line.split()) if is_cut else line.split()


class Text(NamedTuple):
    """One document."""

    text: str

    def documents(self, reading: Reading) -> Iterator[Chunked]:
        yield Chunked(self.text, map(reading.chunks, self.text.split("\n")))


class Lines(NamedTuple):
    """Lines of a text file, in which each paragraph is a document."""

    text: str

    def documents(self, reading: Reading) -> Iterator[Chunked]:
        for line in self.text.split("\n"):
            if not _DOCUMENT_TAG.match(line):
                for piece in _PIECE.findall(line):  # some corpora are one enormous line
                    yield Chunked(piece, [reading.chunks(piece)])


class Tokens(NamedTuple):
    """One document whose sentences are already cut into tokens."""

    text: str
    sentences: list[list[tuple[str, ...]]]

    @classmethod
    def of_list(cls, tokens: list[str] | tuple[str, ...]) -> "Tokens":
        return cls(" ".join(tokens), [list(zip(tokens))])

    @classmethod
    def of_doc(cls, doc: Any) -> "Tokens":
        sentences = []
        for span in doc.sents if doc.has_annotation("SENT_START") else [doc]:
            chunks: list[list[str]] = [[]]
            for token in span:
                if not token.is_space:
                    chunks[-1].append(token.text)
                if token.is_space or token.whitespace_:
                    chunks.append([])
            sentences.append([tuple(chunk) for chunk in chunks if chunk])
        return cls(doc.text, sentences)

    def documents(self, reading: Reading) -> Iterator[Chunked]:
        yield Chunked(self.text, self.sentences)


Passage: TypeAlias = Text | Lines | Tokens
