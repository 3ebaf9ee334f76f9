"""Passing imputed vectors to models, which otherwise read the vocab's table and ignore hooks."""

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

from oov_vectors.errors import SettingsError, logger

from .lemmas import feed_lemmatisers, stop_feeding_lemmatisers
from .tokens import corrections_in, estimate_for, estimates_in, table_rows, unknown_tokens

_OF_THE_TEXT = {
    IDS[name] for name in ("ORTH", "LOWER", "NORM", "PREFIX", "SUFFIX", "SHAPE", "LENGTH")
}
_OWN_FORWARD = "oov_own_forward"  # the attribute in which a fed layer keeps its forward pass


def token_vectors(
    ops: Ops, docs: Sequence[Doc], *, is_train: bool, as_fed: bool = False, scaled: bool = False
) -> Ragged:
    """Every token's own or imputed vector, or else zeros. Shape ``(n_tokens, width)``.

    :param as_fed: Read what ``feed_models`` and ``feed_corrections`` pass on, and no more.
    :param scaled: Multiply each imputed vector by its confidence.
    """
    table = docs[0].vocab.vectors.data
    rows_by_doc = [table_rows(doc) for doc in docs]
    rows = np.array([row for rows in rows_by_doc for row in rows], int)
    vectors: Any = ops.asarray2f(table[rows])  # either may be on a GPU; both take NumPy indices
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
            if estimate.is_fed or not as_fed:
                vector = 0 if estimate.vector is None else estimate.vector
                weight = estimate.confidence if scaled else 1
                vectors[start + position] = ops.xp.asarray(vector) * weight
        for position, correction in corrections_in(doc) if as_fed else ():
            vectors[start + position] = ops.xp.asarray(correction.vector)
        start += len(doc)
    return Ragged(vectors, ops.asarray1i([len(doc) for doc in docs]))


def feed_models(nlp: Language, imputer_name: str, *, corrections: bool) -> list[Model[Any, Any]]:
    """Make the pipeline's ``StaticVectors`` layers read what docs are fed, keeping their weights.

    :param corrections: Whether lemmatisers, and the layers that read text, must do so too.
    :returns: The layers.
    """
    forwards: dict[str, Callable[..., Any]] = {"static_vectors": _project}
    if corrections:
        forwards["extract_features"] = _extract_corrected
        feed_lemmatisers(nlp.components)
    layers = [(name, layer) for name, layer in _layers(nlp.components) if layer.name in forwards]
    for _, layer in layers:
        if not is_fed(layer):
            layer.attrs[_OWN_FORWARD] = layer._func
            layer.replace_callbacks(forwards[layer.name], init=layer.init)

    fed = {name for name, layer in layers if layer.name == "static_vectors"}
    earlier = takewhile(lambda name: name != imputer_name, nlp.pipe_names)
    if too_early := [name for name in earlier if name in fed]:
        logger.warning(
            "%s cannot feed %s, because it runs later. Add it with first=True.",
            imputer_name,
            ", ".join(too_early),
        )
    elif not fed:
        logger.warning("feed_models does nothing here: no component has a StaticVectors layer.")
    return [layer for _, layer in layers]


def stop_feeding(components: Iterable[tuple[str, Any]]) -> None:
    """Undo :func:`feed_models` in these named components."""
    stop_feeding_lemmatisers(components := list(components))
    for _, layer in _layers(components):
        if is_fed(layer):
            # The layers of the first release's pickles do not have the attribute.
            forward = layer.attrs.pop(_OWN_FORWARD, staticvectors.forward)
            layer.replace_callbacks(forward, init=layer.init)


def is_fed(layer: Model[Any, Any]) -> bool:
    """Whether :func:`feed_models` has replaced its forward pass."""
    return layer._func in (_project, _extract_corrected)


def _layers(components: Iterable[tuple[str, Any]]) -> Iterator[tuple[str, Model[Any, Any]]]:
    for name, component in components:
        if isinstance(model := getattr(component, "model", None), Model):
            yield from ((name, layer) for layer in model.walk())


def _extract_corrected(layer: Model[list[Doc], Any], docs: list[Doc], is_train: bool) -> Any:
    """``FeatureExtractor``'s forward pass, with a correction's prefix, suffix, shape and so on."""
    features, backprop = featureextractor.forward(layer, docs, is_train)
    for doc, own_features in zip(docs, features, strict=True):
        for position, correction in corrections_in(doc):
            stand_in = Doc(doc.vocab, [correction.text], [bool(doc[position].whitespace_)])
            for column, name in enumerate(layer.attrs["columns"]):
                if IDS.get(str(name).upper(), name) in _OF_THE_TEXT:
                    own_features[position, column] = stand_in.to_array(name)[0]
    return features, backprop


def _project(
    layer: Model[list[Doc], Ragged], docs: list[Doc], is_train: bool
) -> tuple[Ragged, Callable[[Ragged], list[Doc]]]:
    """``StaticVectors``' forward pass, over :func:`token_vectors`."""
    ops: Any = layer.ops
    width = layer.get_dim("nO")
    if not any(len(doc) for doc in docs):
        return Ragged(ops.alloc2f(0, width), ops.alloc1i(0)), lambda d_output: []
    vectors = token_vectors(ops, docs, is_train=is_train, as_fed=True)
    weights = ops.as_contig(layer.get_param("W"))
    kept = ops.get_dropout_mask((width,), layer.attrs["dropout_rate"] if is_train else None)

    def backprop(d_output: Ragged) -> list[Doc]:
        layer.inc_grad("W", ops.gemm(d_output.data * kept, vectors.data, trans1=True))
        return []

    return Ragged(ops.gemm(vectors.data, weights, trans2=True) * kept, vectors.lengths), backprop


_project_corrected = _project  # the name that older pickles have
