"""The ``oov_imputer`` pipeline component."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import InitVar, dataclass, field
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple, Self

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

import oov_vectors
from oov_vectors.errors import SettingsError
from oov_vectors.fitting import fit_without_training
from oov_vectors.imputer import Imputer
from oov_vectors.inputs import require_confidence
from oov_vectors.results import Prediction, Source
from oov_vectors.tables.spacy import install_table, table_from_vocab

from . import feeding, persistence, tokens, vocab
from .contexts import TokenBatch, distinct
from .tokens import Estimate

logger = logging.getLogger(__name__)


_SETTING_UP = RLock()  # not the component's own, which has to be picklable


class Annotations(NamedTuple):
    """What one doc gets, by token position."""

    estimates: dict[int, Estimate]
    corrections: dict[int, str]


@dataclass(eq=False, repr=False)
class OovImputer(Pipe):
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

    def __post_init__(self, nlp: Language, model: str | None) -> None:
        require_confidence(self.min_confidence)
        if self.feed_corrections and not (self.feed_models and self.correct_typos):
            raise SettingsError(
                "feed_corrections needs feed_models and correct_typos. Set both to true."
            )
        self._nlp = nlp
        self._path = None if model is None else Path(model).expanduser().absolute()
        self._imputer: Imputer | None = None
        self._fed: list[tuple[str, Any]] = []
        tokens.register_extensions()
        for method, replacement in _PATCHES.items():
            setattr(nlp, method, partial(replacement, nlp))

    @property
    def imputer(self) -> Imputer:
        """The imputer in use. Setting it gives a pipeline without a table the imputer's."""
        with _SETTING_UP:
            if self._imputer is None:
                if self._path is None:
                    self._imputer = self._neighbours()
                else:
                    self.imputer = oov_vectors.load(self._path)
            assert self._imputer is not None
            return self._imputer

    @imputer.setter
    def imputer(self, imputer: Imputer) -> None:
        if vocab.has_table(self._nlp.vocab):
            vocab.require_same_space(self._nlp.vocab, imputer.table)
        else:
            install_table(self._nlp.vocab, imputer.table, copy=True)
        self._imputer = imputer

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
        imputer = self._set_up()
        groups = groupby(docs, attrgetter("vocab"))
        return [found for _, alike in groups for found in self._annotate(list(alike), imputer)]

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
        persistence.write(imputer, Path(path), with_rows=not self._can_borrow(exclude))

    def from_disk(self, path: str | os.PathLike[str], *, exclude: Iterable[str] = ()) -> Self:
        self.imputer = persistence.read(Path(path), self._nlp.vocab)
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        # Unlike to_disk, Language.to_bytes is done with the vocab before it comes here.
        had_table = vocab.has_table(self._nlp.vocab)
        imputer = self.imputer
        return persistence.to_bytes(
            imputer, with_rows=not (had_table and self._can_borrow(exclude))
        )

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.imputer = persistence.from_bytes(bytes_data, self._nlp.vocab)
        return self

    def _can_borrow(self, exclude: Iterable[str]) -> bool:
        return "vocab" in exclude and vocab.holds_table(self._nlp.vocab, self.imputer.table)

    def _set_up(self) -> Imputer:
        if self._imputer is not None and not self._must_feed():
            return self._imputer  # without the lock, which a forked worker may inherit held
        with _SETTING_UP:
            imputer = self.imputer
            if self._must_feed():
                feeding.feed_models(self._nlp, self.name, corrections=self.feed_corrections)
                self._fed = list(self._nlp.components)
            return imputer

    def _must_feed(self) -> bool:
        if not self.feed_models or self._fed == (components := self._nlp.components):
            return False
        return any(component is self for _, component in components)

    def _neighbours(self) -> Imputer:
        vocab.require_table(self._nlp.vocab)
        table = vocab.without_merged(self._nlp, table_from_vocab(self._nlp.vocab))
        imputer = fit_without_training(table, self._nlp.lang or "xx")
        logger.warning(
            "%s is using the training-free model. For better vectors, run `oov-vectors fit "
            'PIPELINE --out model` once, and pass config={"model": "model"}.',
            self.name,
        )
        return imputer

    def _annotate(self, docs: list[Doc], imputer: Imputer) -> list[Annotations]:
        batch, found = TokenBatch.of(docs), [Annotations({}, {}) for _ in docs]
        is_unknown = vocab.lacks_vectors(self._nlp, docs[0].vocab, batch.keys)
        places = np.flatnonzero(is_unknown[batch.types])
        # Tokens that would get the same answer are asked about once.
        if self.use_context and imputer.reads_context:
            firsts, queries, contexts = batch.read(places, imputer.lexicon, self.pool_occurrences)
        else:
            (firsts, queries), contexts = distinct(batch.types[places]), None
        types = batch.types[places[firsts]].tolist()
        keys, texts = ([words[n] for n in types] for words in (batch.keys, batch.texts))
        if self.correct_typos and keys == texts:
            prediction = imputer.predict(keys, contexts)
            spelt = [word or key for word, key in zip(prediction.corrections, keys, strict=True)]
        else:
            prediction = imputer.predict(keys, contexts, correct_typos=self.correct_typos)
            spelt = imputer.correct(texts, contexts) if self.correct_typos else texts

        meant = np.array(batch.texts, object)
        if self.correct_typos:
            meant[~is_unknown] = imputer.correct(meant[~is_unknown])
        meant = meant[batch.types]
        meant[places] = np.array(spelt, object)[queries]
        for place in np.flatnonzero(meant != np.array(batch.texts, object)[batch.types]):
            found[batch.docs[place]].corrections[int(batch.positions[place])] = meant[place]
        where = batch.docs[places].tolist(), batch.positions[places].tolist(), queries.tolist()
        for doc, position, query in zip(*where, strict=True):
            orth = docs[doc][position].orth
            found[doc].estimates[position] = self._estimate(orth, prediction, query)
        return found

    def _estimate(self, orth: int, found: Prediction, number: int) -> Estimate:
        confidence, source = float(found.confidences[number]), found.sources[number]
        if source is Source.NONE or confidence < self.min_confidence:
            return Estimate(orth, None, confidence, is_imputed=False)
        # A copy, so that a doc does not keep the whole batch's vectors alive.
        return Estimate(orth, found.vectors[number].copy(), confidence, source is not Source.KNOWN)


def _pipe_in_processes(
    nlp: Language, texts: Iterable[Any], pipes: Iterable[Any], n_process: int, batch_size: int
) -> Iterator[Doc]:
    """Run ``nlp.pipe(n_process=...)`` so that hooks, which cannot travel, are put back after."""
    for _, component in nlp.pipeline:
        if isinstance(component, OovImputer):
            component.initialize()  # once, rather than in every worker
    pipes = [*pipes, partial(map, tokens.detach)]
    return map(
        tokens.attach, Language._multiprocessing_pipe(nlp, texts, pipes, n_process, batch_size)
    )


def _remove_pipe(nlp: Language, name: str) -> tuple[str, Any]:
    """Run ``nlp.remove_pipe``, and undo what no remaining imputer needs."""
    removed = type(nlp).remove_pipe(nlp, name)
    feeding.stop_feeding([removed])
    if isinstance(removed[1], OovImputer):
        others = [other for _, other in nlp.components if isinstance(other, OovImputer)]
        if removed[1].feed_models:
            feeding.stop_feeding(nlp.components)  # another that feeds does so again when it runs
        if not others:
            for method in _PATCHES:
                delattr(nlp, method)
    return removed


# spaCy has no public way to touch the docs that come back from worker processes, and does not tell
# a component of its removal. So these replace the methods of the one pipeline, not of its class.
_PATCHES: dict[str, Callable[..., Any]] = {
    "_multiprocessing_pipe": _pipe_in_processes,
    "remove_pipe": _remove_pipe,
}
