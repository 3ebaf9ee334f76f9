"""How a doc carries imputed vectors: as plain data in ``user_data``, which hooks then read.

``Vocab.set_vector`` would not do. It allows one vector per word, grows the table, is not
thread-safe, and in a pruned table overwrites every word that shares the row.
"""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import IDS
from spacy.errors import Warnings
from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token
from thinc.api import get_array_module, to_numpy

from oov_vectors._util.arrays import Floats

# spaCy shifts keys of the form ("._.", name, start, end) when it joins or slices docs.
_ESTIMATE, _CORRECTION = ("._.", "oov_estimate"), ("._.", "oov_correction")
_ATTRIBUTES = {number: name.lower() for name, number in IDS.items()}


class Estimate(NamedTuple):
    """What the imputer made of a token that the vocab has no vector for.

    :param orth: The token's ID at the time, which retokenising changes.
    :param vector: None if the imputer had nothing to go on, or too little confidence.
    :param is_imputed: False also for a row of the model's table that the vocab lacks.
    """

    orth: int
    vector: Floats | None
    confidence: float
    is_imputed: bool


def attach(doc: Doc) -> Doc:
    """Make a doc's imputed vectors visible again after ``DocBin``, ``to_bytes`` or ``from_docs``.

    Those keep the data but drop the hooks that read it.
    """
    register_extensions()
    if any(_is_ours(key) for key in doc.user_data):
        for hooks, ours in _hooks(doc):
            hooks.update(ours)
        doc.vector = doc.vector_norm = None  # type: ignore[assignment]  # spaCy caches these
    return doc


def detach(doc: Doc) -> Doc:
    """Undo :func:`attach`, keeping the data."""
    for hooks, ours in _hooks(doc):
        for name, hook in ours.items():
            if hooks.get(name) is hook:
                del hooks[name]
    return doc


def register_extensions() -> None:
    """Define ``token._.is_imputed``, ``token._.vector_confidence`` and ``token._.correction``."""
    getters: dict[str, Any] = {
        "is_imputed": _is_imputed,
        "vector_confidence": _confidence,
        "correction": correction_for,
    }
    for name, getter in getters.items():
        if not Token.has_extension(name):
            Token.set_extension(name, getter=getter, force=True)  # another thread may have won


def store(doc: Doc, estimates: dict[int, Estimate], corrections: dict[int, str]) -> None:
    """Replace a doc's estimates and corrections with these, which are keyed by token position."""
    stale = [key for key in doc.user_data if _is_ours(key) or _is_ours(key, _CORRECTION)]
    for key in stale:
        del doc.user_data[key]
    for position, estimate in estimates.items():
        doc.user_data[_key(doc[position])] = tuple(estimate)  # msgpack takes only plain tuples
    for position, text in corrections.items():
        doc.user_data[_key(doc[position], _CORRECTION)] = (doc[position].orth, text)
    if estimates or stale:
        attach(doc)


def estimate_for(token: Token) -> Estimate | None:
    """The token's estimate, unless it has none or has been split or merged since."""
    stored = token.doc.user_data.get(_key(token))
    estimate = None if stored is None else Estimate(*stored)
    return estimate if estimate and estimate.orth == token.orth else None


def estimates_in(doc: Doc) -> Iterator[tuple[int, Estimate]]:
    """Each token's position and estimate, if it has one."""
    starts = [key[2] for key in doc.user_data if _is_ours(key)]
    for position in np.flatnonzero(np.isin(doc.to_array("IDX"), starts)).tolist():
        if estimate := estimate_for(doc[position]):
            yield position, estimate


def correction_for(token: Token) -> str | None:
    """The word that the token misspells, unless it has been split or merged since."""
    orth, text = token.doc.user_data.get(_key(token, _CORRECTION), (None, None))
    return text if orth == token.orth else None


def corrections_in(docs: Sequence[Doc]) -> Iterator[tuple[int, int, str]]:
    """Each corrected token's doc, its position there, and its correction."""
    for number, doc in enumerate(docs):
        if any(_is_ours(key, _CORRECTION) for key in doc.user_data):
            yield from ((number, t.i, text) for t in doc if (text := correction_for(t)))


def table_key(token: Token) -> int:
    """What spaCy looks the token up by: its text, or the table's ``attr``, such as ``LOWER``."""
    return int(getattr(token, _ATTRIBUTES[token.vocab.vectors.attr]))


def table_rows(doc: Doc) -> list[int]:
    """Each token's row in the vocab's table, or -1."""
    vectors = doc.vocab.vectors
    row_of = vectors.key2row.get
    return [row_of(key, -1) for key in doc.to_array(vectors.attr).tolist()]


def unknown_tokens(doc: Doc, rows: list[int]) -> Iterator[Token]:
    """The tokens that need imputing, given their :func:`table_rows`."""
    missing = (doc[position] for position, row in enumerate(rows) if row < 0)
    return (token for token in missing if not token.is_space)


def _key(token: Token, kind: tuple[str, str] = _ESTIMATE, *, offset: int = 0) -> Any:
    return (*kind, token.idx + offset, None)


def _is_ours(key: Any, kind: tuple[str, str] = _ESTIMATE) -> bool:
    return isinstance(key, tuple) and key[:2] == kind


def _hooks(doc: Doc) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each of the doc's hook tables, and our entries. Norms and means follow from the tokens."""
    shared = {"similarity": _similarity}
    return [
        (doc.user_token_hooks, {"vector": _vector, "has_vector": _has_vector, **shared}),
        (doc.user_span_hooks, shared),
        (doc.user_hooks, shared),
    ]


def _vector(token: Token) -> Any:
    estimate = estimate_for(token)
    if estimate is None or estimate.vector is None:
        return token.vocab.get_vector(table_key(token))
    return get_array_module(token.vocab.vectors.data).asarray(estimate.vector)


def _has_vector(token: Token) -> bool:
    estimate = estimate_for(token)
    if estimate is not None and estimate.vector is not None:
        return True
    if not token.vocab.has_vector(table_key(token)):
        return False
    return bool(_vector(token).any()) or not _estimates_behind(token)


def _is_imputed(token: Token) -> bool:
    return any(estimate.is_imputed for estimate in _estimates_behind(token))


def _confidence(token: Token) -> float:
    confidences = [estimate.confidence for estimate in _estimates_behind(token)]
    return min(confidences) if confidences else float(_has_vector(token))


def _estimates_behind(token: Token) -> list[Estimate]:
    """Its own, or those of the tokens that it was merged from, whose mean spaCy gave it."""
    if estimate := estimate_for(token):
        return [estimate]
    found = []
    strings: Any = token.vocab.strings  # its stubs forget that a hash can be looked for
    for offset in range(len(token)):
        if stored := token.doc.user_data.get(_key(token, offset=offset)):
            part = Estimate(*stored)
            if part.orth in strings and token.text.startswith(strings[part.orth], offset):
                found.append(part)
    return found


def _similarity(one: Doc | Span | Token, other: Doc | Span | Token | Lexeme) -> float:
    """The cosine. spaCy's own gives 1 for equal words, whose vectors here vary with context."""
    left, right = to_numpy(one.vector), to_numpy(other.vector)
    if left.any() and right.any():
        cosine = left @ right / (np.linalg.norm(left) * np.linalg.norm(right))
        return 1.0 if np.array_equal(left, right) else float(cosine)
    if one.text == other.text:
        return 1.0
    if not (one.has_vector and other.has_vector):
        warnings.warn(Warnings.W008.format(obj=type(one).__name__), stacklevel=2)
    return 0.0
