"""How a doc carries imputed vectors: as plain data in ``user_data``, which hooks then read.

``Vocab.set_vector`` would not do. It allows one vector per word, grows the table, is not
thread-safe, and in a pruned table overwrites every word that shares the row.
"""

import warnings
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from spacy.attrs import IDS, IDX, LENGTH
from spacy.errors import Warnings
from spacy.lexeme import Lexeme
from spacy.tokens import Doc, Span, Token
from thinc.api import get_array_module, to_numpy

from oov_vectors._util.arrays import Floats

from .means import are_marked, marked

# spaCy shifts keys of the form ("._.", name, start, end) when it joins or slices docs.
_ESTIMATE, _CORRECTION = ("._.", "oov_estimate"), ("._.", "oov_correction")
_TERM = ("._.", "oov_term")  # of several tokens
_TOKENS = ("._.", "oov_tokens")  # as they were before any merge
_ATTRIBUTES = {number: name.lower() for name, number in IDS.items()}
_Found = TypeVar("_Found")


class Estimate(NamedTuple):
    """What the imputer made of a token that the vocab has no vector for.

    :param orth: The token's ID at the time, which retokenising changes.
    :param vector: None if the imputer had nothing to go on, or too little confidence.
    :param is_imputed: False also for a row of the model's table that the vocab lacks.
    :param is_fed: Whether trained components read it. Pipelines can share those, so the doc says.
    :param idx: The token's offset at the time, which joining and slicing docs change.
    """

    orth: int
    vector: Floats | None
    confidence: float
    is_imputed: bool
    is_fed: bool = True
    idx: int = 0


class Correction(NamedTuple):
    """The word that a token misspells.

    :param vector: That word's, if trained components are to read it in the token's place.
    """

    orth: int
    text: str
    vector: Floats | None = None


def attach(doc: Doc) -> Doc:
    """Make a doc's imputed vectors visible again after ``DocBin``, ``to_bytes`` or ``from_docs``.

    Those keep the data but drop the hooks that read it.
    """
    register_extensions()
    if any(_is_ours(key, _ESTIMATE, _TERM) for key in doc.user_data):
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
        "correction": _correction,
    }
    for name, getter in getters.items():
        if not Token.has_extension(name):
            Token.set_extension(name, getter=getter, force=True)  # another thread may have won


def store(
    doc: Doc,
    estimates: dict[int, Estimate],
    corrections: dict[int, Correction],
    terms: dict[tuple[int, int], Estimate],
) -> None:
    """Replace what a doc carries with these, which are keyed by token position."""
    stale = [key for key in doc.user_data if _is_ours(key, _ESTIMATE, _CORRECTION, _TERM, _TOKENS)]
    for key in stale:
        del doc.user_data[key]
    for kind, found in ((_ESTIMATE, estimates), (_CORRECTION, corrections)):
        for position, fields in found.items():
            doc.user_data[_key(kind, doc[position].idx)] = tuple(fields)  # as msgpack needs
    for (start, stop), estimate in terms.items():
        span = doc[start:stop]
        doc.user_data[_key(_TERM, span.start_char, span.end_char)] = tuple(estimate)
    if estimates:
        doc.user_data[_key(_TOKENS, 0)] = doc.to_array([IDX, LENGTH, doc.vocab.vectors.attr])
    if estimates or terms or stale:
        attach(doc)


def estimate_for(token: Token) -> Estimate | None:
    """The token's own estimate, or that of the tokens that it has been merged from since."""
    data: Any = token.doc.user_data
    start = token.idx
    if (term := data.get((*_TERM, start, start + len(token)))) and term[0] == token.orth:
        return Estimate(*term)
    for idx in range(start, start + len(token)):
        if stored := data.get((*_ESTIMATE, idx, None)):
            estimate = Estimate(*stored)
            is_own = idx == start and estimate.orth == token.orth
            return estimate if is_own else _merged(token, origin=idx - estimate.idx)
    return None


def estimates_in(doc: Doc) -> Iterator[tuple[int, Estimate]]:
    """Each token's position and estimate, if it has one."""
    return _found_in(doc, _ESTIMATE, estimate_for)


def corrections_in(doc: Doc) -> Iterator[tuple[int, Correction]]:
    """Each token's position and :func:`fed_correction`, if it has one."""
    return _found_in(doc, _CORRECTION, fed_correction)


def fed_correction(token: Token) -> Correction | None:
    """The token's correction, if trained components are to read that."""
    correction = _correction_for(token)
    return correction if correction and correction.vector is not None else None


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


def _key(kind: tuple[str, str], start: int, end: int | None = None) -> Any:
    return (*kind, start, end)


def _is_ours(key: Any, *kinds: tuple[str, str]) -> bool:
    return isinstance(key, tuple) and key[:2] in kinds


def _found_in(
    doc: Doc, kind: tuple[str, str], read: Callable[[Token], _Found | None]
) -> Iterator[tuple[int, _Found]]:
    if starts := [key[2] for key in doc.user_data if _is_ours(key, kind)]:
        holders = np.searchsorted(doc.to_array(IDX).astype(int), starts, "right") - 1
        for position in np.unique(holders[holders >= 0]).tolist():
            if found := read(doc[position]):
                yield position, found


def _correction_for(token: Token) -> Correction | None:
    """None also if the token has been split or merged since."""
    stored = token.doc.user_data.get(_key(_CORRECTION, token.idx))
    return Correction(*stored) if stored and stored[0] == token.orth else None


def _merged(token: Token, origin: int) -> Estimate | None:
    """The mean of its parts in this doc, unless the table has a row of its own for the whole.

    :param origin: Where the doc that was annotated starts in this one.
    """
    data, table = token.doc.user_data, token.vocab.vectors
    if (before := data.get(_key(_TOKENS, origin))) is None:
        return None
    starts, lengths = before[:, 0].astype(int) + origin, before[:, 1].astype(int)
    inside = np.flatnonzero((starts >= token.idx) & (starts + lengths <= token.idx + len(token)))
    parts, vectors = [], np.zeros((len(inside), table.shape[1]), np.float32)
    known = vectors.copy()
    for number, place in enumerate(inside.tolist()):
        if stored := data.get(_key(_ESTIMATE, int(starts[place]))):
            parts.append(part := Estimate(*stored))
            vectors[number] = 0 if part.vector is None else part.vector
        elif (key := int(before[place, 2])) in table.key2row:
            vectors[number] = known[number] = to_numpy(table[key])
    if not parts or _has_own_row(token, without_imputing=known.mean(0)):
        return None
    return parts[0]._replace(
        orth=token.orth,
        vector=marked(vectors.mean(0)) if vectors.any() else None,
        confidence=min(part.confidence for part in parts),
        is_imputed=any(part.is_imputed for part in parts),
    )


def _has_own_row(token: Token, *, without_imputing: Floats) -> bool:
    """Rather than none, or the mean that spaCy stored when it first merged this text."""
    table = token.vocab.vectors
    if (row := table.key2row.get(table_key(token))) is None or are_marked(table.data, [row])[0]:
        return False
    vector = to_numpy(table.data[row])
    return bool(vector.any()) and not np.allclose(vector, without_imputing, atol=1e-6)


def _hooks(doc: Doc) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Each of the doc's hook tables, and our entries. Norms follow."""
    shared = {"similarity": _similarity}
    return [
        (doc.user_token_hooks, {"vector": _vector, "has_vector": _has_vector, **shared}),
        (doc.user_span_hooks, {"vector": _span_vector, **shared}),
        (doc.user_hooks, {"vector": _mean_vector, **shared}),
    ]


def _vector(token: Token) -> Any:
    if (estimate := estimate_for(token)) is None:
        return token.vocab.get_vector(table_key(token))
    table = token.vocab.vectors
    xp = get_array_module(table.data)
    return xp.zeros(table.shape[1], "f") if estimate.vector is None else xp.asarray(estimate.vector)


def _span_vector(span: Any) -> Any:
    """spaCy's own, kept where spaCy keeps it, but marked in case the span is being merged."""
    if span._vector is None:
        mean = _mean_vector(span)
        is_imputed = any(map(estimate_for, span)) or any(_terms_in(span))
        span._vector = marked(mean) if len(span) > 1 and mean.any() and is_imputed else mean
    return span._vector


def _mean_vector(tokens: Doc | Span) -> Any:
    """Of the tokens, with each whole term among them as one."""
    table, span = tokens.vocab.vectors, tokens[:]
    vectors: dict[int, Any] = {token.i: token.vector for token in span}
    for term, estimate in _terms_in(span):
        vectors |= dict.fromkeys(range(term.start, term.end)) | {term.start: estimate.vector}
    xp = get_array_module(table.data)
    counted = [xp.asarray(vector) for vector in vectors.values() if vector is not None]
    return sum(counted, xp.zeros(table.shape[1], "f")) / max(len(counted), 1)


def _terms_in(span: Span) -> Iterator[tuple[Span, Estimate]]:
    data: Any = span.doc.user_data
    for key, stored in data.items():
        is_inside = _is_ours(key, _TERM) and span.start_char <= key[2] < key[3] <= span.end_char
        if is_inside and (term := span.doc.char_span(*key[2:])):
            yield term, Estimate(*stored)


def _has_vector(token: Token) -> bool:
    if estimate := estimate_for(token):
        return estimate.vector is not None
    return token.vocab.has_vector(table_key(token))


def _is_imputed(token: Token) -> bool:
    return (estimate := estimate_for(token)) is not None and estimate.is_imputed


def _confidence(token: Token) -> float:
    return estimate.confidence if (estimate := estimate_for(token)) else float(_has_vector(token))


def _correction(token: Token) -> str | None:
    return correction.text if (correction := _correction_for(token)) else None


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
