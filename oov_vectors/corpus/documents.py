"""Running text, from files or from Python, read part by part."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, TypeAlias, TypeVar

from .._util.limits import collection
from ..errors import InputError
from ..tables.lexicon import Lexicon
from ..text.forms import fold
from .files import are_paths, files_at, texts_in
from .parts import Part
from .passages import Lines, Passage, Reading, Text, Tokens
from .sampling import ContextSample, sample_contexts

CorpusSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]
Result = TypeVar("Result")

_PART_SIZE = 4_000_000  # characters


class Corpus:
    """A source of documents.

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
        text_field: str | Sequence[str] = "text",
        encoding: str | None = None,
        workers: int = 1,
        client: Any = None,
        progress: bool = False,
    ) -> None:
        self.tokenised, self.encoding = tokenised, encoding
        self.workers, self.client, self.progress = workers, client, progress
        self.text_field = [text_field] if isinstance(text_field, str) else list(text_field)
        if isinstance(source, str | os.PathLike):
            source = [Path(source)]
        source = collection(source, "A corpus must be a path or a list of texts")
        if isinstance(source, list | tuple) and are_paths(source):
            files = (file for path in source for file in files_at(Path(path), encoding))
            source = list(dict.fromkeys(files))
        self._items: Iterable[Any] = source
        self._spool: IO[bytes] | None = None

    def map_reduce(
        self,
        read: Callable[[Part], Result],
        merge: Callable[[Result, Result], Result],
        *,
        lang: str,
        label: str,
        ranks: Mapping[str, int] | None = None,
    ) -> Result:
        """Read each part, and merge the results in the corpus's order."""
        return reduce(merge, map(read, self._parts(Reading(lang, self.tokenised, ranks or {}))))

    def sentences(self, lang: str) -> Iterator[list[str]]:
        for part in self._parts(Reading(lang, self.tokenised, {})):
            yield from part.sentences()

    def sample(
        self,
        lexicon: Lexicon,
        *,
        lang: str,
        per_word: int,
        seed: int = 0,
        copy_to: Path | None = None,
    ) -> ContextSample:
        """Contexts for every word.

        :param copy_to: A file to get the folded tokens, with a sentence on each line.
        """
        sentences = _copied(self.sentences(lang), copy_to) if copy_to else self.sentences(lang)
        return sample_contexts(sentences, lexicon, per_word=per_word, seed=seed)

    def _parts(self, reading: Reading) -> Iterator[Part]:
        for batch in self._spooled() if isinstance(self._items, Iterator) else self._batches():
            yield Part.of((d for p in batch for d in p.documents(reading)), reading.lang)

    def _spooled(self) -> Iterator[list[Passage]]:
        if self._spool is None:
            self._spool = TemporaryFile()  # noqa: SIM115
            for batch in self._batches():
                pickle.dump(batch, self._spool)
            pickle.dump(None, self._spool)
        self._spool.seek(0)
        while (batch := pickle.load(self._spool)) is not None:
            yield batch

    def _batches(self) -> Iterator[list[Passage]]:
        batch: list[Passage] = []
        size = 0
        for passage in map(_as_passage, self._texts()):
            if size >= _PART_SIZE:
                yield batch
                batch, size = [], 0
            batch.append(passage)
            size += len(passage.text)
        yield batch

    def _texts(self) -> Iterator[Any]:
        for item in self._items:
            if isinstance(item, os.PathLike):
                for path in files_at(Path(item), self.encoding):
                    yield from texts_in(path, self.text_field, self.encoding)
            else:
                yield item


def _as_passage(item: Any) -> Passage:
    if isinstance(item, Lines):
        return item
    if isinstance(item, str):
        return Text(item)
    if hasattr(item, "has_annotation"):
        return Tokens.of_doc(item)
    if isinstance(item, list | tuple) and all(isinstance(token, str) for token in item):
        return Tokens.of_list(item)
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
