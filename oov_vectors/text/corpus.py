"""Running text, from files or from Python, streamed as tokenised sentences."""

import glob
import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..errors import InputError
from .doc_bins import read_doc_bin
from .files import read_lines
from .sampling import ContextSample, KnownWords, sample_contexts
from .tokens import tokeniser

CorpusSource: TypeAlias = str | os.PathLike[str] | Iterable[Any]

_DOCUMENT_TAG = re.compile(r"\s*</?doc\b[^>]*>\s*$")
_PIECE = re.compile(r"\S.{0,100000}\S*", re.DOTALL)
_MAX_PATH = 1000


class Corpus:
    """A source of sentences.

    :param source: A file, folder or glob; a list of those; or any iterable of texts, token lists
        or spaCy documents.
    :param tokenised: Whether texts are already cut into tokens, with a sentence on each line.
    :param text_field: Where the text is in JSON Lines records.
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
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            raise InputError(
                f"A corpus cannot be a {type(source).__name__}. Give a path, or a list of texts."
            )
        if isinstance(source, list | tuple) and _are_paths(source):
            source = list(dict.fromkeys(file for path in source for file in _files_at(Path(path))))
        self._items: Iterable[Any] = source
        self._sampled: tuple[KnownWords, ContextSample] | None = None

    def sentences(self, lang: str) -> Iterator[list[str]]:
        for item in self._items:
            if isinstance(item, os.PathLike):
                for path in _files_at(Path(item)):
                    for text in self._texts_in(path):
                        yield from self._sentences_of(text, lang)
            else:
                yield from self._sentences_of(item, lang)

    def sample(
        self, lexicon: KnownWords, *, lang: str, per_word: int, seed: int = 0
    ) -> ContextSample:
        """Contexts for every word. The sample is kept, since an iterator can be read only once."""
        if self._sampled is None or self._sampled[0] is not lexicon:
            sample = sample_contexts(self.sentences(lang), lexicon, per_word=per_word, seed=seed)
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

    def _texts_in(self, path: Path) -> Iterator[Any]:
        if path.suffix == ".spacy":
            yield from read_doc_bin(path)
            return
        is_json = True if {".jsonl", ".ndjson"} & set(path.suffixes) else None
        lines = read_lines(path, encoding=self.encoding, errors="replace", option="--text-encoding")
        for number, line in enumerate(lines, 1):
            if not line or line.isspace() or _DOCUMENT_TAG.match(line):
                continue
            if is_json is None:
                is_json = _record(line) is not None
            if not is_json:
                yield line
            elif isinstance(text := (_record(line) or {}).get(self.text_field), str | list):
                yield from text.split("\n") if isinstance(text, str) else [text]
            else:
                raise InputError(
                    f"{path}, line {number}: this is not a JSON object with text under "
                    f"{self.text_field!r}. Mend the line, or name the field with --text-field."
                )


def _are_paths(items: Sequence[Any]) -> bool:
    """Beside a file's name, a string without spaces is a misspelt path, and not a text."""
    if all(map(_is_path, items)):
        return True
    if not all(_is_bare(item) or _is_path(item) for item in items):
        return False
    return any(map(os.path.isfile, map(os.path.expanduser, filter(_is_path, items))))


def _is_path(item: object) -> bool:
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    if not 0 < len(item) < _MAX_PATH or "\0" in item:
        return False
    # Unlike Path's, this expanduser does not raise for a text that begins with a tilde.
    return (_is_bare(item) and "*" in item) or os.path.lexists(os.path.expanduser(item))  # noqa: PTH111


def _is_bare(item: object) -> bool:
    return isinstance(item, str) and len(item.split(maxsplit=1)) == 1


def _files_at(path: Path) -> list[Path]:
    path = path.expanduser()
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = []
    for match in sorted(matches):
        if match.is_dir():
            inside = (file for file in sorted(match.rglob("*")) if file.is_file())
            files += [f for f in inside if not any(p[0] == "." for p in f.relative_to(match).parts)]
        else:
            files.append(match)
    if not files:
        raise InputError(f"There are no corpus files at {path}. Give a file, a folder or a glob.")
    return files


def _record(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None
