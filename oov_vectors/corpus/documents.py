"""Running text, from files or from Python, read part by part."""

import hashlib
import os
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

import xxhash

from .._util.limits import collection, require_positive
from .._util.progress import Progress
from .._util.wording import listed
from ..errors import InputError, logger
from ..io.compression import open_bytes
from ..tables.lexicon import Lexicon
from ..text.forms import fold
from .batches import Batch, Batches, Spool
from .parts import Part
from .passages import Cleaner
from .paths import are_paths, files_at
from .sampling import ContextSample, Sampler
from .workers import ordered_map

CorpusSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]
Result = TypeVar("Result")


class Corpus:
    """A source of documents, which is read anew at each use.

    :param source: A file, folder or glob; a list of those; or any iterable of texts, token lists,
        records or spaCy documents, such as a pandas column or a ``datasets`` split.
    :param tokenised: Whether texts are already cut into tokens, with a sentence on each line.
    :param text_field: The fields or columns of a record that hold its text.
    :param encoding: Of files that are not UTF-8.
    :param workers: The most processes to read in. With 1, none is started.
    :param client: A Dask client, or a scheduler's address, to read on its cluster instead.
    :param progress: Whether to show progress on stderr.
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
        require_positive(workers=workers)
        self.tokenised, self.text_field, self.encoding = tokenised, text_field, encoding
        self.workers, self.client, self.progress = workers, client, progress
        self._items = _items_of(source, self._fields, encoding)
        self._spool = None
        if isinstance(self._items, Iterator) or _has_pipe(self._items):
            self._spool = Spool(Batches(self._items, self._fields, encoding))

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Format 2's pickles lack these."""
        vars(self).update({"workers": 1, "client": None, "progress": False, "_spool": None} | state)

    def map(
        self,
        read: Callable[[Part], Result],
        *,
        lang: str,
        label: str,
        ranks: Mapping[str, int] | None = None,
    ) -> Iterator[Result]:
        """What ``read`` makes of each part, in the corpus's order. There is at least one.

        :param read: It may run in another process, where there is no torch.
        :param label: What the progress bar says.
        :param ranks: The frequency rank of each folded word, by which words that were broken at a
            line's end are told from hyphenated ones.
        """
        batches = self._spool or Batches(self._items, self._fields, self.encoding)
        reader = partial(_read_batch, read, Cleaner(lang, self.tokenised, ranks or {}))
        results = ordered_map(reader, batches, workers=self.workers, client=self.client)
        stage = Progress(True).stage(label, batches.total) if self.progress else nullcontext()
        with stage as advance, closing(results):
            reached = 0
            for result, position in results:
                if advance:
                    advance(position - reached)
                reached = position
                yield result

    def without_files(self, checksums: Container[int]) -> tuple[Self | None, list[int]]:
        """Less the files that have these checksums or repeat another; and the others' checksums."""
        paths = self._items
        if self._spool or not (isinstance(paths, list) and {*map(type, paths)} == {type(Path())}):
            return self, []
        unread: dict[int, Path] = {}
        for path in paths:
            if (checksum := self._checksum(path)) not in checksums:
                unread.setdefault(checksum, path)
        if not (skipped := sorted(map(str, set(paths) - set(unread.values())))):
            return self, list(unread)
        logger.warning("Skipping %s, whose content is learnt already.", listed(skipped))
        rest = copy(self)
        rest._items = list(unread.values())
        return rest if unread else None, list(unread)

    def _checksum(self, path: Path) -> int:
        """Of its unpacked content and the fields that are read. It fits an int64."""
        with open_bytes(path) as stream:
            digest = hashlib.file_digest(stream, xxhash.xxh3_64).hexdigest()
        return xxhash.xxh3_64_intdigest(repr([digest, *sorted(self._fields)]).encode()) >> 1

    def sentences(self, lang: str) -> Iterator[list[str]]:
        for part in self.map(_without_texts, lang=lang, label="Reading the corpus"):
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

        Workers send tokens' ids, which are smaller than the windows that they could draw.

        :param copy_to: A file to get the folded tokens, with a sentence on each line.
        """
        parts = self.map(_without_texts, lang=lang, label="Reading the corpus", ranks=lexicon.ids)
        sampler = Sampler(lexicon, per_word, seed)
        for part in _copied(parts, copy_to) if copy_to else parts:
            sampler.add(part)
        return sampler.finish()

    @property
    def _fields(self) -> list[str]:
        fields = [self.text_field] if isinstance(self.text_field, str) else self.text_field
        return list(dict.fromkeys(fields))


def as_corpus(
    source: Corpus | CorpusSource | None, *, tokenised: bool = False, progress: bool = False
) -> Corpus | None:
    """:param progress: Whether to show it even if a ``Corpus`` would not."""
    if source is None:
        return None
    corpus = copy(source) if isinstance(source, Corpus) else Corpus(source, tokenised=tokenised)
    corpus.progress |= progress
    return corpus


def _read_batch(
    read: Callable[[Part], Result], cleaner: Cleaner, batch: Batch
) -> tuple[Result, int]:
    documents = (document for own in batch.passages for document in own.documents(cleaner))
    return read(Part.of(documents, cleaner.lang)), batch.position


def _items_of(source: CorpusSource, fields: list[str], encoding: str | None) -> Iterable[Any]:
    if isinstance(source, str | os.PathLike):
        source = [Path(source)]
    if isinstance(source, Mapping):
        raise InputError(
            f"A corpus cannot be a whole {type(source).__name__}, which would give its keys. "
            "Pass one split, as data['train'], or the values."
        )
    items: Any = collection(source, "A corpus must be a path or a list of texts")
    if isinstance(items, Iterator | set):  # as from Path.glob
        first = list(islice(rest := iter(items), 1))
        items = [*first, *rest] if first and isinstance(first[0], Path) else chain(first, rest)
    if isinstance(items, list | tuple) and are_paths(items):
        return list(dict.fromkeys(files_at(items, fields, encoding)))
    if hasattr(items, "select_columns") and set(fields) <= set(items.column_names or ()):
        items = items.select_columns(fields)  # a data set would decode its images too
    return items  # type: ignore[no-any-return]


def _has_pipe(items: Iterable[Any]) -> bool:
    paths = (item for item in items if isinstance(item, Path)) if isinstance(items, list) else ()
    return any(path.exists() and not (path.is_file() or path.is_dir()) for path in paths)


def _without_texts(part: Part) -> Part:
    return replace(part, texts=[""] * len(part.texts))


def _copied(parts: Iterable[Part], path: Path) -> Iterator[Part]:
    with path.open("w", encoding="utf-8", errors="replace") as file:
        for part in parts:
            folded = replace(part, words=list(map(fold, part.words)))
            file.writelines(" ".join(sentence) + "\n" for sentence in folded.sentences())
            yield part
