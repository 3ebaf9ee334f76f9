"""Array types, and the few operations on ragged data that the package is built from."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Arrays: TypeAlias = dict[str, NDArray[Any]]
_Columns = TypeVar("_Columns", bound=NamedTuple)


@contextmanager
def default_errstate() -> Iterator[None]:
    """numpy's usual handling of float errors, whatever the caller's. Softmaxes underflow."""
    with np.errstate(all="warn", under="ignore"):
        yield


def expand(sizes: Ints) -> tuple[Ints, Ints]:
    """List the members of groups with the given sizes.

    :returns: Each member's group and its place there: ``[2, 1]`` gives ``[0, 0, 1], [0, 1, 0]``.
    """
    groups = np.arange(len(sizes)).repeat(sizes)
    return groups, np.arange(len(groups)) - (sizes.cumsum() - sizes).take(groups)


def places(groups: Ints) -> Ints:
    """Each member's place in its group, given the members' groups in ascending order."""
    return expand(np.bincount(groups))[1]


def boundaries(sizes: Ints) -> Ints:
    """Where consecutive groups of these sizes start, followed by where the last one ends."""
    edges = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=edges[1:])
    return edges


def run_starts(values: Ints) -> Ints:
    """The positions at which a run of equal values begins."""
    begins = np.empty(len(values), bool)
    begins[:1] = True
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins.nonzero()[0]


def find(haystack: Ints, needles: Ints) -> Ints:
    """The position of each needle in the sorted haystack, or -1."""
    if not len(haystack):
        return np.full(len(needles), -1)
    order = needles.argsort()  # searching in order stays in cache, and is three times as fast
    positions = np.empty(len(needles), np.intp)
    positions[order] = haystack.searchsorted(needles[order])
    return np.where(haystack.take(positions, mode="clip") == needles, positions, -1)


def norms(vectors: Floats) -> Floats:
    """From shape ``(..., width)`` to ``(..., 1)``, with no array of squares in between."""
    return np.sqrt(vectors[..., None, :] @ vectors[..., None])[..., 0]


def unit(vectors: Floats) -> Floats:
    """Scale the last axis to length 1, leaving zeros as they are."""
    return np.asarray(vectors / np.maximum(norms(vectors), 1e-12))


def cosines(left: Floats, right: Floats) -> Floats:
    """Cosines along the last axis; 0 where either vector is zero."""
    return np.asarray((unit(left) * unit(right)).sum(-1))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


def joined(parts: Iterable[_Columns]) -> _Columns:
    """Named tuples of arrays, end to end. A field may be None."""
    first, *rest = parts
    if not rest:
        return first
    columns = zip(first, *rest, strict=True)
    return first._make(None if c[0] is None else np.concatenate(c) for c in columns)


def taken(columns: _Columns, index: Ints | slice) -> _Columns:
    """The same rows of each array in a named tuple. A field may be None."""
    if isinstance(index, slice) and index == slice(None):
        return columns
    return columns._make(None if c is None else np.asarray(c)[index] for c in columns)


def packed(values: dict[str, Any]) -> Arrays:
    """The values that are arrays, and one more that holds the others as JSON."""
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    others = json.dumps({name: value for name, value in values.items() if name not in arrays})
    return arrays | {"json": np.frombuffer(others.encode(), np.uint8)}


def unpacked(arrays: Arrays) -> dict[str, Any]:
    """Undo :func:`packed`."""
    others: dict[str, Any] = json.loads(arrays["json"].tobytes())
    return {name: array for name, array in arrays.items() if name != "json"} | others


def nested(**parts: Any) -> Arrays:
    """Arrays under dotted names. A part is an array, a dict of them, None or has ``to_arrays``."""
    arrays = {name: part for name, part in parts.items() if isinstance(part, np.ndarray)}
    for name, part in parts.items():
        if name not in arrays and part is not None:
            own = part if isinstance(part, dict) else part.to_arrays()
            arrays |= {f"{name}.{key}": array for key, array in own.items()}
    return arrays


def under_prefix(prefix: str, arrays: Arrays) -> Arrays:
    """One part of what :func:`nested` gives."""
    start = f"{prefix}."
    return {k.removeprefix(start): array for k, array in arrays.items() if k.startswith(start)}
