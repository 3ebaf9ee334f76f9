"""Text on its way from a source to a worker, which does the slow work of making documents of it."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from .._util.wording import counted, listed
from ..errors import InputError, logger
from ..io.records import Record
from ..text.tokens import is_segmented
from .markup import page_text, without_markup
from .parts import Chunked, Run
from .wrapping import paragraphs

_DOCUMENT_TAG = re.compile(r"\s*</?doc\b[^>]*>\s*$")  # WikiExtractor's


@dataclass(frozen=True)
class Cleaner:
    """Takes markup and wrapping out of a passage, and cuts it into runs for the tokeniser."""

    lang: str
    tokenised: bool
    ranks: Mapping[str, int]

    def paragraphs(self, lines: Iterable[str]) -> Iterable[str]:
        return lines if self.tokenised else paragraphs(lines, self.ranks)

    def unmarked(self, text: str) -> str:
        return text if self.tokenised else without_markup(text)

    def of_text(self, text: str) -> str:
        return "\n".join(self.paragraphs(self.unmarked(text).split("\n")))

    def of_page(self, markup: str) -> str:
        return "\n".join(self.paragraphs(page_text(markup).split("\n")))

    def of_treebank(self, text: str) -> str:
        """It has NUL between the tokens that were written with no space between them."""
        return text.replace("\0", " " if self.tokenised else "")

    def document(self, text: str) -> Chunked:
        """No sentence goes beyond a line."""
        return Chunked(text, map(self._run, text.split("\n")))

    def _run(self, line: str) -> Run:
        is_cut = self.tokenised or is_segmented(line, self.lang)
        return zip(line.split()) if is_cut else line


class Text(NamedTuple):
    """One document, as the fields of its record."""

    fields: list[str]
    clean: Callable[[Cleaner, str], str] = Cleaner.of_text

    @property
    def size(self) -> int:
        return sum(map(len, self.fields))

    def documents(self, cleaner: Cleaner) -> Iterator[Chunked]:
        yield cleaner.document("\n".join(self.clean(cleaner, text) for text in self.fields))


class Lines(NamedTuple):
    """A text file's lines, or a batch's share of them. Each paragraph is a document."""

    lines: Iterable[str]

    def documents(self, cleaner: Cleaner) -> Iterator[Chunked]:
        lines = ("" if _DOCUMENT_TAG.match(line) else cleaner.unmarked(line) for line in self.lines)
        return map(cleaner.document, cleaner.paragraphs(lines))


class Tokens(NamedTuple):
    """One document whose sentences are already cut into tokens, or into chunks of them."""

    text: str
    sentences: list[tuple[Any, ...]]
    is_chunked: bool = False

    @classmethod
    def of_lists(cls, *sentences: Iterable[str]) -> "Tokens":
        return cls("\n".join(map(" ".join, sentences)), list(map(tuple, sentences)))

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
            sentences.append(tuple(tuple(chunk) for chunk in chunks if chunk))
        return cls(doc.text, sentences, is_chunked=True)

    @property
    def size(self) -> int:
        return len(self.text)

    def documents(self, cleaner: Cleaner) -> Iterator[Chunked]:
        yield Chunked(self.text, self.sentences if self.is_chunked else map(zip, self.sentences))


Passage: TypeAlias = Text | Lines | Tokens


def passages_of(
    source: str | Path, records: Iterable[Record], fields: Sequence[str]
) -> Iterator[Passage]:
    """A passage for each record, but for those with no text, which are counted in a notice."""
    n_empty, seen = 0, set[str]()
    for place, record in records:
        values = [record]
        if isinstance(record, Mapping):
            seen.update(present := [name for name in fields if name in record])
            values = [record[name] for name in present]
        filled = [value for value in values if not _is_missing(value)]
        if values and not filled:
            n_empty += 1
        elif (passage := _passage(filled)) is not None:
            yield passage
        else:
            raise InputError(
                f"{source}, {place}: this is not a text, a list of tokens, or a record with one "
                f"under {listed(fields)}. Mend it, or name the field with --text-field."
            )
    if n_empty:
        logger.warning("%s: skipping %s with no text.", source, counted(n_empty, "record"))
    if seen and (unseen := [name for name in fields if name not in seen]):
        logger.warning("%s: no record has %s. Check --text-field.", source, listed(unseen))


def _passage(values: list[Any]) -> Passage | None:
    if len(values) == 1 and isinstance(values[0], str):  # as nearly every record is
        return Text(values)
    if len(values) == 1 and hasattr(values[0], "has_annotation"):
        return Tokens.of_doc(values[0])
    if not values or not all(isinstance(value, str) or _are_strings(value) for value in values):
        return None
    if all(map(_are_tokens, values)):
        return Tokens.of_lists(*values)
    separators = [" " if _are_tokens(value) else "\n\n" for value in values]
    return Text(
        [v if isinstance(v, str) else s.join(v) for v, s in zip(values, separators, strict=True)]
    )


def _are_strings(value: Any) -> bool:
    is_list = isinstance(value, list | tuple | np.ndarray)
    return is_list and all(isinstance(item, str) for item in value)


def _are_tokens(value: str | Sequence[str]) -> bool:
    """Rather than a document's sentences or paragraphs. A few tokens may be phrases."""
    return not isinstance(value, str) and "".join(value).count(" ") <= 3 * len(value)


def _is_missing(value: Any) -> bool:
    """pandas has three ways to say so."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"
