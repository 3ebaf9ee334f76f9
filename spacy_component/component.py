"""The ``oov_imputer`` pipeline component."""

import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from threading import RLock
from typing import Any, Self

from spacy.attrs import ORTH
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.strings import get_string_id
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

import oov_vectors
from oov_vectors.adapters.spacy import install_table
from oov_vectors.errors import SettingsError
from oov_vectors.fitting import fit_without_training
from oov_vectors.imputer import Imputer
from oov_vectors.inputs import require_confidence
from oov_vectors.results import Source
from oov_vectors.tables.spacy import table_from_vocab

from . import feeding, merging, persistence, tokens, vocab
from .contexts import Context, contexts_of
from .tokens import Estimate

logger = logging.getLogger(__name__)

Query = tuple[str, tuple[Context, ...]]

_SETTING_UP = RLock()  # not the component's own, which has to be picklable


class Annotations(dict[int, Estimate]):
    """A doc's estimates by token position, and beside them its corrections."""

    corrections: dict[int, str]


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

    correct_typos, feed_corrections = True, False  # for pickles from before these settings

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        model: str | None,
        use_context: bool,
        pool_occurrences: bool,
        min_confidence: float,
        feed_models: bool,
        correct_typos: bool = True,
        feed_corrections: bool = False,
    ) -> None:
        require_confidence(min_confidence)
        if feed_corrections and not (feed_models and correct_typos):
            raise SettingsError(
                "feed_corrections needs feed_models and correct_typos. Set both to true."
            )
        self.name = name
        self.use_context = use_context
        self.pool_occurrences = pool_occurrences
        self.min_confidence = min_confidence
        self.feed_models = feed_models
        self.correct_typos = correct_typos
        self.feed_corrections = feed_corrections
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
        """For each doc, its unknown tokens' estimates by position. The docs are not changed."""
        imputer = self._set_up()
        asked: list[dict[int, Query]] = []
        suspects: list[list[Token]] = []
        for shared, group in groupby(docs, attrgetter("vocab")):
            alike = list(group)
            unknown = merging.to_impute(self._nlp, alike, shared)
            asked += map(partial(self._queries, imputer), alike, unknown)
            suspects += _suspects(alike, shared, imputer) if self.correct_typos else []
        distinct = list(dict.fromkeys(query for queries in asked for query in queries.values()))
        answers = dict(zip(distinct, self._answer(distinct, imputer), strict=True))
        found = [
            Annotations({n: Estimate(doc[n].orth, *answers[q][1:]) for n, q in queries.items()})
            for doc, queries in zip(docs, asked, strict=True)
        ]
        if self.correct_typos:
            corrected = _corrections(suspects, asked, imputer)
            for annotations, corrections in zip(found, corrected, strict=True):
                annotations.corrections = corrections
        return found

    def set_annotations(
        self, docs: Sequence[Doc], estimates: Sequence[dict[int, Estimate]]
    ) -> None:
        """Store what :meth:`predict` found."""
        for doc, found in zip(docs, estimates, strict=True):
            tokens.store(doc, found)
            tokens.store_corrections(doc, getattr(found, "corrections", {}))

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
        table = merging.without_merged(self._nlp, table_from_vocab(self._nlp.vocab))
        imputer = fit_without_training(table, self._nlp.lang or "xx")
        logger.warning(
            "%s is using the training-free model. For better vectors, run `oov-vectors fit "
            'PIPELINE --out model` once, and pass config={"model": "model"}.',
            self.name,
        )
        return imputer

    def _queries(self, imputer: Imputer, doc: Doc, unknown: list[Token]) -> dict[int, Query]:
        contexts: list[tuple[Context, ...]] = [()] * len(unknown)
        if unknown and self.use_context and imputer.reads_context:
            contexts = contexts_of(doc, unknown, pool=self.pool_occurrences)
        return {
            token.i: (doc.vocab.strings[tokens.table_key(token)], context)
            for token, context in zip(unknown, contexts, strict=True)
        }

    def _answer(self, queries: list[Query], imputer: Imputer) -> Iterator[Estimate]:
        if not queries:
            return
        words, contexts = zip(*queries, strict=True)
        found = imputer.predict(words, contexts, correct_typos=self.correct_typos)
        for word, vector, confidence, source in zip(
            words, found.vectors, found.confidences.tolist(), found.sources, strict=True
        ):
            orth = get_string_id(word)
            if source is Source.NONE or confidence < self.min_confidence:
                yield Estimate(orth, None, confidence, is_imputed=False)
            else:  # a copy, so that a doc does not keep the whole batch's vectors alive
                yield Estimate(orth, vector.copy(), confidence, source is not Source.KNOWN)


def _suspects(docs: Sequence[Doc], shared: Vocab, imputer: Imputer) -> list[list[Token]]:
    """Each doc's words that are unknown, or rare enough to doubt."""
    may_correct = imputer.parts.speller.may_correct
    return tokens.tokens_where(
        docs, ORTH, lambda orths: (orth for orth in orths if may_correct(shared.strings[orth]))
    )


def _corrections(
    doubted: list[list[Token]], asked: list[dict[int, Query]], imputer: Imputer
) -> Iterator[dict[int, str]]:
    """Unknown tokens are corrected in their contexts."""
    suspects = [
        {t.i: (t.text, unknown[t.i][1] if t.i in unknown else ()) for t in own}
        for own, unknown in zip(doubted, asked, strict=True)
    ]
    distinct = list(dict.fromkeys(query for queries in suspects for query in queries.values()))
    found = imputer.correct(*zip(*distinct, strict=True)) if distinct else []
    meant = {query: text for query, text in zip(distinct, found, strict=True) if text != query[0]}
    return ({n: meant[q] for n, q in queries.items() if q in meant} for queries in suspects)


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
