"""Running text, from files or from Python, streamed as tokenised sentences."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from .._util.limits import collection
from ..errors import InputError
from ..tables.lexicon import Lexicon
from ..text.forms import fold
from ..text.tokens import tokeniser
from .files import are_paths, files_at, texts_in
from .sampling import ContextSample, sample_contexts

CorpusSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]

_PIECE = re.compile(r"\S.{0,100000}\S*", re.DOTALL)


class Corpus:
    """A source of sentences.

    :param source: A file, folder or glob; a list of those; or any iterable of texts, token lists
        or spaCy documents.
    :param tokenised: Whether texts are already cut into tokens, with a sentence on each line.
    :param text_field: Where the text is in JSON records, or the heading of its column in CSV.
    """

    def __init__(
        self,
        source: CorpusSource,
        *,
        tokenised: bool = False,
        text_field: str = "text",
        encoding: str | None = None,
    ) -> None:
        self.tokenised, self.text_field, self.encoding = tokenised, text_field, encoding
        if isinstance(source, str | os.PathLike):
            source = [Path(source)]
        source = collection(source, "A corpus must be a path or a list of texts")
        if isinstance(source, list | tuple) and are_paths(source):
            files = (file for path in source for file in files_at(Path(path), encoding))
            source = list(dict.fromkeys(files))
        self._items: Iterable[Any] = source
        self._sampled: tuple[Lexicon, ContextSample] | None = None

    def sentences(self, lang: str) -> Iterator[list[str]]:
        for item in self._items:
            if isinstance(item, os.PathLike):
                for path in files_at(Path(item), self.encoding):
                    for text in texts_in(path, self.text_field, self.encoding):
                        yield from self._sentences_of(text, lang)
            else:
                yield from self._sentences_of(item, lang)

    def sample(
        self,
        lexicon: Lexicon,
        *,
        lang: str,
        per_word: int,
        seed: int = 0,
        copy_to: Path | None = None,
    ) -> ContextSample:
        """Contexts for every word. The sample is kept, since an iterator can be read only once.

        :param copy_to: A file to get the folded tokens, with a sentence on each line.
        """
        if self._sampled is None or self._sampled[0] is not lexicon:
            sentences = _copied(self.sentences(lang), copy_to) if copy_to else self.sentences(lang)
            sample = sample_contexts(sentences, lexicon, per_word=per_word, seed=seed)
            self._sampled = lexicon, sample
        return self._sampled[1]

    def _sentences_of(self, item: Any, lang: str) -> Iterator[list[str]]:
        if isinstance(item, str):
            for piece in _PIECE.findall(item):  # some corpora are one enormous line
                yield from [piece.split()] if self.tokenised else tokeniser(lang).sentences(piece)
        elif hasattr(item, "has_annotation"):
            for span in item.sents if item.has_annotation("SENT_START") else [item]:
                yield [token.text for token in span if not token.is_space]
        elif isinstance(item, list | tuple) and all(isinstance(token, str) for token in item):
            yield list(item)
        else:
            raise InputError(
                f"The corpus holds {item!r:.40}. Give texts, lists of tokens, or spaCy documents."
            )


def as_corpus(source: Corpus | CorpusSource | None, *, tokenised: bool = False) -> Corpus | None:
    if source is None or isinstance(source, Corpus):
        return source
    return Corpus(source, tokenised=tokenised)


def _copied(sentences: Iterable[list[str]], path: Path) -> Iterator[list[str]]:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        for sentence in sentences:
            file.write(" ".join(map(fold, sentence)) + "\n")
            yield sentence
