"""Thinc models for configs. The entry points in ``pyproject.toml`` give their registered names."""

from collections.abc import Callable
from typing import Any

from spacy.ml.featureextractor import FeatureExtractor
from spacy.tokens import Doc
from thinc.api import (
    Dropout,
    HashEmbed,
    Linear,
    Model,
    PyTorchWrapper,
    Softmax,
    chain,
    concatenate,
    list2ragged,
    ragged2list,
    residual,
    with_array,
)
from thinc.types import Floats2d, Ragged

from oov_vectors.errors import SettingsError

from ..feeding import token_vectors
from ..vocab import require_table
from .networks import BiLstm, PooledConvolutions

Tok2Vec = Model[list[Doc], list[Floats2d]]
Encoder = Model[list[Floats2d], list[Floats2d]]
Classifier = Model[list[Doc], Floats2d]
Backprop = Callable[[Any], Any]

_SHAPE_WIDTH, _SHAPE_ROWS = 32, 1000


def imputed_embed(
    width: int, include_shape: bool = False, scale_by_confidence: bool = False
) -> Tok2Vec:
    """Project each token's own or imputed vector, which stays frozen, to ``width``.

    :param include_shape: Also embed ``token.shape_``, for tables that are blind to case.
    :param scale_by_confidence: Shorten a doubtful vector towards zeros. At full length a guess
        outweighs the known words beside it, and hides that the word is new.
    """
    features: Model[list[Doc], Ragged] = Model("token_vectors", _read_vectors)
    features.attrs["scaled"] = scale_by_confidence
    if include_shape:
        table: Any = HashEmbed(_SHAPE_WIDTH, _SHAPE_ROWS, column=0, seed=0)
        shapes: Any = chain(FeatureExtractor(["SHAPE"]), list2ragged(), with_array(table))
        features = concatenate(features, shapes)
    layers: list[Any] = [features, Dropout(), with_array(Linear(width)), ragged2list()]
    model: Tok2Vec = chain(*layers)
    model.set_dim("nO", width)
    return model


def bilstm_encoder(width: int, depth: int) -> Encoder:
    """Stacked bidirectional LSTMs, each added to its input. A direction has half the ``width``."""
    if width < 2 or width % 2 or depth < 1:
        raise SettingsError(
            f"A BiLSTM needs an even width and a depth of at least 1, not {width} and {depth}."
        )
    layers: list[Any] = []
    for _ in range(depth):
        lstm: Encoder = Model("bilstm", _encode, layers=[PyTorchWrapper(BiLstm(width))])
        layers += [residual(lstm), Dropout()]
    model: Encoder = chain(*layers)
    model.set_dim("nO", width)
    return model


def crf(tok2vec: Tok2Vec) -> Tok2Vec:
    """Tag scores for each token, with the CRF's ``transitions`` as a parameter."""
    emissions: Tok2Vec = chain(tok2vec, with_array(Linear()))
    return Model(
        "crf",
        _emit,
        init=_initialize_crf,
        layers=[emissions],
        params={"transitions": None},
        refs={"tok2vec": tok2vec},
    )


def cnn_classifier(embed: Tok2Vec, window_sizes: list[int], n_filters: int) -> Classifier:
    """Kim's (2014) text classifier, for classes that exclude each other."""
    if not window_sizes or min(n_filters, *window_sizes) < 1:
        raise SettingsError("A CNN classifier needs positive window_sizes and n_filters.")
    module = PooledConvolutions(embed.get_dim("nO"), window_sizes=window_sizes, n_filters=n_filters)
    pool: Any = Model("pooled_convolutions", _over_sequences, layers=[PyTorchWrapper(module)])
    return Model(
        "cnn_classifier",
        _classify,
        init=_initialize_classifier,
        layers=[chain(embed, pool, Dropout(), Softmax())],
        attrs={"multi_label": False},
    )


def _read_vectors(model: Model[Any, Any], docs: list[Doc], is_train: bool) -> tuple[Any, Backprop]:
    require_table(docs[0].vocab)
    scaled = model.attrs.get("scaled", False)  # older pickles lack it
    return token_vectors(model.ops, docs, is_train=is_train, scaled=scaled), lambda d_vectors: []


def _over_sequences(
    model: Model[Any, Any], sequences: list[Floats2d], is_train: bool
) -> tuple[Any, Backprop]:
    """Call one of :mod:`.networks` on the sequences that have tokens, laid end to end."""
    ops, lengths = model.ops, [len(sequence) for sequence in sequences]
    inputs = (ops.flatten(sequences), [length for length in lengths if length])
    outputs, backprop = model.layers[0](inputs, is_train)
    return outputs, lambda d_outputs: ops.unflatten(backprop(d_outputs)[0], ops.asarray1i(lengths))


def _encode(model: Encoder, sequences: list[Floats2d], is_train: bool) -> tuple[Any, Backprop]:
    ops, lengths = model.ops, model.ops.asarray1i([len(sequence) for sequence in sequences])
    if not lengths.any():
        return sequences, lambda d_states: d_states
    states, backprop = _over_sequences(model, sequences, is_train)
    return ops.unflatten(states, lengths), lambda d_states: backprop(ops.flatten(d_states))


def _emit(model: Tok2Vec, docs: list[Doc], is_train: bool) -> tuple[Any, Backprop]:
    return model.layers[0](docs, is_train)


def _initialize_crf(model: Tok2Vec, X: list[Doc], Y: list[Floats2d]) -> None:
    model.layers[0].initialize(X=X, Y=Y)
    n_states = Y[0].shape[1] + 1
    model.set_param("transitions", model.ops.alloc2f(n_states, n_states))


def _classify(model: Classifier, docs: list[Doc], is_train: bool) -> tuple[Any, Backprop]:
    """Empty docs score zeros, as they do in spaCy when a batch holds nothing else."""
    filled = [position for position, doc in enumerate(docs) if len(doc)]
    found, backprop = model.layers[0]([docs[position] for position in filled], is_train)
    scores: Any = model.ops.alloc2f(len(docs), found.shape[1])
    scores[filled] = found
    return scores, lambda d_scores: backprop(d_scores[filled])


def _initialize_classifier(model: Classifier, X: list[Doc], Y: Floats2d) -> None:
    model.layers[0].initialize(X=[doc for doc in X if len(doc)], Y=Y)
