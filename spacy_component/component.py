"""The ``oov_imputer`` pipeline component."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import InitVar, dataclass, field
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

import oov_vectors
from oov_vectors.errors import ModelError, SettingsError
from oov_vectors.fitting import fit_without_training
from oov_vectors.imputer import Imputer
from oov_vectors.inputs import require_confidence
from oov_vectors.persistence.folder import BORROWED_SAMPLE, read_imputer, save_imputer
from oov_vectors.tables.spacy import install_table, table_from_vocab

from . import feeding, tokens, vocab
from .annotating import Annotations, Annotator, TypoScreen
from .host import Hosted, _pipe_in_processes, _remove_pipe  # noqa: F401  older pickles look here
from .space import SpaceGuard

_SETTING_UP = RLock()  # not the component's own, which has to be picklable


@dataclass(eq=False, repr=False)
class OovImputer(Hosted):
    """Gives a vector to each token that the vocab has none for.

    The imputer is opened on first use. Factories run before a saved pipeline's table is read,
    and on machines where the configured path does not exist.

    :param model: A model folder. Without one, ``neighbours`` is built on the vocab's table.
    :param use_context: Read the token's sentence as well as its spelling.
    :param pool_occurrences: Give a word one vector per doc, from all of its sentences there.
    :param min_confidence: Below this, a token stays without a vector.
    :param feed_models: Pass the vectors to the pipeline's trained components.
    :param correct_typos: False reads every token literally, and sets no correction.
    :param feed_corrections: Have those components read a misspelt token as its correction.
    """

    nlp: InitVar[Language]
    name: str = field()  # or Pipe's descriptor would be its default
    model: InitVar[str | None]
    use_context: bool
    pool_occurrences: bool
    min_confidence: float
    feed_models: bool
    correct_typos: bool = True  # these defaults also serve the pickles that lack the two
    feed_corrections: bool = False
    _guard: SpaceGuard | None = field(default=None, init=False)
    _screen: TypoScreen | None = field(default=None, init=False)
    _is_built: bool = field(default=False, init=False)  # on the vocab, which it then follows
    _fed_layers: Sequence[Any] = field(default=(), init=False)

    def __post_init__(self, nlp: Language, model: str | None) -> None:
        require_confidence(self.min_confidence)
        if self.feed_corrections and not (self.feed_models and self.correct_typos):
            raise SettingsError(
                "feed_corrections needs feed_models and correct_typos. Set both to true."
            )
        self._path = None if model is None else Path(model).expanduser().absolute()
        self._imputer = None
        self.join(nlp)

    def join(self, nlp: Language) -> None:
        super().join(nlp)
        self._fed: list[tuple[str, Any]] | None = None
        self._fed_layers, self._screen = (), None  # a pickle's may be of another release
        tokens.register_extensions()

    @property
    def imputer(self) -> Imputer:
        """The imputer in use, checked against the vocab. A vocab without a table gets its table."""
        imputer, guard = self._imputer, self._guard
        # Without the lock, which a forked worker may inherit held.
        if imputer is not None and guard and guard.has_accepted(self._nlp.vocab, imputer.table):
            return imputer
        with _SETTING_UP:
            return self._open()

    @imputer.setter
    def imputer(self, imputer: Imputer) -> None:
        self._use(imputer, SpaceGuard(imputer.table), is_built=False)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Annotate docs, asking the imputer once per batch."""
        for docs in minibatch(stream, size=batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Sequence[Doc]) -> list[Annotations]:
        """The docs are not changed."""
        annotator, found = self._set_up(), []
        for own_vocab, alike in groupby(docs, attrgetter("vocab")):
            if self._guard and own_vocab is not self._nlp.vocab:
                self._guard.require(own_vocab, annotator.imputer.table)
            found += annotator.annotate(list(alike))
        return found

    def set_annotations(self, docs: Sequence[Doc], annotations: Sequence[Annotations]) -> None:
        """Store what :meth:`predict` found."""
        for doc, found in zip(docs, annotations, strict=True):
            tokens.store(doc, *found)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]] | None = None,
        *,
        nlp: Language | None = None,
    ) -> None:
        """Open the imputer now, rather than on first use. It does not learn from examples."""
        self._set_up()

    def to_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> None:
        """Save the imputer. If ``exclude`` has ``"vocab"``, rows that it holds are left to it."""
        imputer = self.imputer
        can_borrow = "vocab" in exclude and vocab.holds_table(self._nlp.vocab, imputer.table)
        save_imputer(imputer, Path(path), with_rows=not can_borrow)

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        borrow = partial(vocab.borrow_rows, self._nlp.vocab, Path(path, BORROWED_SAMPLE))
        self.imputer = Imputer(**read_imputer(Path(path), borrow=borrow))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """The files of :meth:`to_disk`, in one message."""
        if not vocab.has_table(self._nlp.vocab):
            exclude = ()  # unlike to_disk, Language.to_bytes is done with the vocab by now
        with TemporaryDirectory() as scratch:
            self.to_disk(folder := Path(scratch, "imputer"), exclude=exclude)
            files = {file.name: file.read_bytes() for file in sorted(folder.iterdir())}
        return bytes(srsly.msgpack_dumps(files))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        # Mapped files stay readable once deleted. A network drive may keep their folder till then.
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            for name, content in srsly.msgpack_loads(bytes_data).items():
                Path(scratch, Path(name).name).write_bytes(content)
            return self.from_disk(scratch)

    def _open(self) -> Imputer:
        if (imputer := self._imputer) is not None:
            try:
                return self._use(imputer, self._guard or SpaceGuard(imputer.table), self._is_built)
            except ModelError:
                if not self._is_built:
                    raise
        imputer = self._neighbours() if self._path is None else oov_vectors.load(self._path)
        return self._use(imputer, SpaceGuard(imputer.table), is_built=self._path is None)

    def _use(self, imputer: Imputer, guard: SpaceGuard, is_built: bool) -> Imputer:
        if not vocab.has_table(self._nlp.vocab):
            install_table(self._nlp.vocab, imputer.table, copy=True)
        guard.require(self._nlp.vocab, imputer.table)
        self._guard, self._imputer, self._is_built, self._screen = guard, imputer, is_built, None
        return imputer

    def _set_up(self) -> Annotator:
        imputer = self.imputer
        if self._must_feed():
            with _SETTING_UP:
                if self._must_feed():
                    self._fed_layers = feeding.feed_models(
                        self._nlp, self.name, corrections=self.feed_corrections
                    )
                    self._fed = list(self._nlp.components)
        if (screen := self._screen) is None or screen.imputer is not imputer:
            self._screen = screen = TypoScreen(imputer)
        reading = self.use_context, self.pool_occurrences, self.min_confidence, self.feed_models
        spelling = self.correct_typos, self.feed_corrections
        return Annotator(self._nlp, imputer, screen, *reading, *spelling)

    def _must_feed(self) -> bool:
        if not self.feed_models:
            return False
        components = self._nlp.components
        # A pipeline that shares the layers may have restored them.
        if self._fed == components and all(map(feeding.is_fed, self._fed_layers)):
            return False
        return any(component is self for _, component in components)

    def _neighbours(self) -> Imputer:
        vocab.require_table(self._nlp.vocab)
        table = vocab.without_merged(self._nlp, table_from_vocab(self._nlp.vocab))
        return fit_without_training(table, self._nlp.lang or "xx")
