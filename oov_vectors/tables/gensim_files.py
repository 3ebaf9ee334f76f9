"""The word vectors in a saved gensim object, of any version, read without building the object."""

import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._util.wording import quoted
from ..errors import OovVectorsError, TableError
from ..io.compression import files_beside, open_bytes
from .arrays import read_arrays, read_npy
from .fasttext import word_vectors
from .gensim import table_from_gensim
from .table import Table
from .unpickling import DataUnpickler, NeedsTrustError, as_array


def read_saved(path: Path, *, trust_pickle: bool) -> Table:
    """Read a ``KeyedVectors``, or a model that has one, with the side files that it needs."""
    try:
        return table_from_gensim(_keyed_vectors(_unpickle(path, trust_pickle), path), path)
    except (OovVectorsError, MemoryError):
        raise
    except Exception as error:  # a damaged pickle can raise anything, and hold anything
        reason = " ".join(str(error).split())[:120]
        raise TableError(
            f"{path} is damaged, or cannot be opened here ({type(error).__name__}: {reason}). "
            "Copy it again, or export it with save_word2vec_format in the program that saved it."
        ) from error


def _unpickle(path: Path, is_trusted: bool) -> Any:
    try:
        with open_bytes(path) as stream:
            return DataUnpickler(stream, encoding="latin1").load()
    except NeedsTrustError as error:
        if not is_trusted:
            raise TableError(
                f"{path} is not a saved gensim object of plain data: it is a pickle that names "
                f"{quoted(str(error))}, and opening it could run any code. If you trust its "
                "source, add --trust-pickle, or trust_pickle=True in Python."
            ) from None
    with open_bytes(path) as stream:
        return pickle.load(stream, encoding="latin1")


def _keyed_vectors(saved: Any, path: Path) -> SimpleNamespace:
    """What :func:`table_from_gensim` reads, under the names that gensim 4 gives it."""
    held = getattr(saved, "__dict__", {})
    prefix = path.name
    if "wv" in held:
        held, prefix = vars(held["wv"]), f"{prefix}.wv"

    def array(*names: str) -> Any:
        for name in names:
            if name in held.get("__numpys", ()):
                return _read_side_file(path, f"{prefix}.{name}")
            if held.get(name) is not None:
                return as_array(held[name])
        return None

    keys = held.get("index_to_key", held.get("index2word"))
    vectors = array("vectors", "syn0")
    if (
        keys and vectors is None and (own := array("vectors_vocab")) is not None
    ):  # FastText saves none
        buckets, words = array("vectors_ngrams"), [key.encode() for key in keys]
        buckets = own[:0] if buckets is None else buckets
        vectors = word_vectors(words, own, buckets, held["min_n"], held["max_n"])
    if keys is None or vectors is None:
        raise TableError(
            f"{path} holds a {type(saved).__name__} without word vectors. "
            "Give a saved KeyedVectors, Word2Vec or FastText, or export it as word2vec text."
        )
    if "key_to_index" in held:
        index = held["key_to_index"]
        columns = {
            name: as_array(column)
            for name, column in held.get("expandos", {}).items()
            if name in ("count", "confidence")
        }
    else:  # before gensim 4
        index = {key: entry.index for key, entry in held["vocab"].items()}
        columns = {"count": np.array([int(held["vocab"][key].count or 0) for key in keys])}
    return SimpleNamespace(key_to_index=index, index_to_key=keys, vectors=vectors, expandos=columns)


def _read_side_file(path: Path, stem: str) -> Any:
    beside = {file.name: file for file in files_beside(path)}
    if file := beside.get(f"{stem}.npy"):
        return read_npy(file)
    if file := beside.get(f"{stem}.npz"):
        return read_arrays(file)["val"]
    suffix = ".npz" if path.suffix in (".gz", ".bz2") else ".npy"
    raise TableError(
        f"{path} keeps an array in the side file {stem}{suffix}, which is missing. "
        "Put the two together, under the names that they were saved with."
    )
