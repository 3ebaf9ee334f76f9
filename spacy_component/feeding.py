"""Passing imputed vectors to models, which otherwise read the vocab's table and ignore hooks."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
from spacy.attrs import IDS
from spacy.language import Language
from spacy.ml import featureextractor, staticvectors
from spacy.tokens import Doc
from thinc.api import Model, Ops
from thinc.types import Ragged

from oov_vectors._util.arrays import boundaries
from oov_vectors.errors import SettingsError

from .tokens import corrections_in, estimate_for, estimates_in, table_rows, unknown_tokens

logger = logging.getLogger(__name__)

_OF_THE_TEXT = {
    IDS[name] for name in ("ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "LENGTH")
}
_OWN_FORWARD = "oov_own_forward"  # the attribute in which a fed layer keeps its forward pass


def token_vectors(ops: Ops, docs: Sequence[Doc], *, is_train: bool) -> Ragged:
    """Every token's own or imputed vector, or else zeros. Shape ``(n_tokens, width)``."""
    table = docs[0].vocab.vectors.data
    rows_by_doc = [table_rows(doc) for doc in docs]
    rows = ops.asarray1i([row for rows in rows_by_doc for row in rows])
    vectors = ops.asarray2f(table[rows])
    vectors[rows < 0] = 0
    start = 0
    for doc, doc_rows in zip(docs, rows_by_doc, strict=True):
        if is_train and not all(map(estimate_for, unknown_tokens(doc, doc_rows))):
            raise SettingsError(
                "A model that reads imputed vectors is being trained without them. Put "
                "oov_imputer before it, and list it in [training] annotating_components "
                "(for nlp.update, in annotates)."
            )
        for position, estimate in estimates_in(doc):
            if estimate.vector is not None:
                vectors[start + position] = ops.xp.asarray(estimate.vector)
        start += len(doc)
    return Ragged(vectors, ops.asarray1i([len(doc) for doc in docs]))


def feed_models(nlp: Language, imputer_name: str, *, corrections: bool) -> None:
    """Make the pipeline's ``StaticVectors`` layers read imputed vectors, keeping their weights.

    :param corrections: Whether those layers, and the ones that read a token's text, take a misspelt
        token for its correction.
    """
    fed = []
    for name, layer in _layers(nlp.components):
        if layer.name == "static_vectors":
            _replace_forward(layer, _project_corrected if corrections else _project)
            fed.append(name)
        elif layer.name == "extract_features" and corrections:
            _replace_forward(layer, _extract_corrected)

    earlier = takewhile(lambda name: name != imputer_name, nlp.pipe_names)
    if too_early := [name for name in earlier if name in fed]:
        logger.warning(
            "%s cannot feed %s, because it runs later. Add it with first=True.",
            imputer_name,
            ", ".join(too_early),
        )
    elif not fed:
        logger.warning("feed_models does nothing here: no component has a StaticVectors layer.")


def stop_feeding(components: Iterable[tuple[str, Any]]) -> None:
    """Undo :func:`feed_models` in these named components."""
    for _, layer in _layers(components):
        if _is_fed(layer):
            # The layers of the first release's pickles do not have the attribute.
            forward = layer.attrs.pop(_OWN_FORWARD, staticvectors.forward)
            layer.replace_callbacks(forward, init=layer.init)


def _replace_forward(layer: Model[Any, Any], forward: Callable[..., Any]) -> None:
    if not _is_fed(layer):
        layer.attrs[_OWN_FORWARD] = layer._func
    layer.replace_callbacks(forward, init=layer.init)


def _is_fed(layer: Model[Any, Any]) -> bool:
    return layer._func in (_project, _project_corrected, _extract_corrected)


def _layers(components: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Model[Any, Any]]]:
    for name, component in components:
        if isinstance(model := getattr(component, "model", None), Model):
            yield from ((name, layer) for layer in model.walk())


def _extract_corrected(layer: Model[list[Doc], Any], docs: list[Doc], is_train: bool) -> Any:
    """``FeatureExtractor``'s forward pass, with a correction's prefix, suffix, shape and so on."""
    features, backprop = featureextractor.forward(layer, docs, is_train)
    for number, position, text in corrections_in(docs):
        doc = docs[number]
        stand_in = Doc(doc.vocab, [text], [bool(doc[position].whitespace_)])
        for column, name in enumerate(layer.attrs["columns"]):
            if IDS.get(str(name).upper(), name) in _OF_THE_TEXT:
                features[number][position, column] = stand_in.to_array(name)[0]
    return features, backprop


def _project_corrected(layer: Model[list[Doc], Ragged], docs: list[Doc], is_train: bool) -> Any:
    return _project(layer, docs, is_train, corrections=True)


def _project(
    layer: Model[list[Doc], Ragged], docs: list[Doc], is_train: bool, corrections: bool = False
) -> tuple[Ragged, Callable[[Ragged], list[Doc]]]:
    """``StaticVectors``' forward pass, over :func:`token_vectors`."""
    ops: Any = layer.ops
    width = layer.get_dim("nO")
    if not any(len(doc) for doc in docs):
        return Ragged(ops.alloc2f(0, width), ops.alloc1i(0)), lambda d_output: []
    vectors = token_vectors(ops, docs, is_train=is_train)
    starts = boundaries(np.array([len(doc) for doc in docs]))
    for number, position, text in corrections_in(docs) if corrections else ():
        vocab = docs[number].vocab
        if key := next(filter(vocab.has_vector, (text, text.lower(), text.title())), None):
            vectors.data[starts[number] + position] = ops.asarray(vocab.get_vector(key))
    weights = ops.as_contig(layer.get_param("W"))
    kept = ops.get_dropout_mask((width,), layer.attrs["dropout_rate"] if is_train else None)

    def backprop(d_output: Ragged) -> list[Doc]:
        layer.inc_grad("W", ops.gemm(d_output.data * kept, vectors.data, trans1=True))
        return []

    return Ragged(ops.gemm(vectors.data, weights, trans2=True) * kept, vectors.lengths), backprop
