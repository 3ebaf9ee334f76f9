"""NumPy's ``.npy`` and ``.npz`` files. Nothing in them is unpickled."""

from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import numpy as np

from .._util.wording import listed
from ..errors import TableError
from ..io.compression import open_bytes, open_each


def read_npy(path: Path) -> Any:
    with open_bytes(path) as stream:
        return _read_array(path, stream)


def is_npz(files: list[Path]) -> bool:
    return all(file.suffix == ".npy" for file in files)


def read_arrays(path: Path) -> dict[str, Any]:
    """The arrays of a ``.npz``, by name."""
    return {
        file.relative_to(path).as_posix().removesuffix(".npy"): _read_array(file, stream)
        for file, stream in open_each(path)
    }


def read_npz(path: Path) -> tuple[list[str] | None, Any]:
    """The words, unless they are in another file, and the matrix. Vectors may be named by word."""
    arrays = read_arrays(path)
    matrices = [array for array in arrays.values() if array.ndim == 2 and array.dtype.kind == "f"]
    words = [array for array in arrays.values() if array.ndim == 1 and array.dtype.kind in "US"]
    if not matrices and not words:
        return list(arrays), list(arrays.values())
    if len(matrices) != 1 or len(words) > 1:
        raise TableError(
            f"{path} holds the arrays {listed(list(arrays))}. "
            "Save one matrix of floats and one list of words, with np.savez."
        )
    return words[0].tolist() if words else None, matrices[0]


def _read_array(path: Path, stream: IO[bytes]) -> Any:
    try:
        # NumPy would bypass the decompression of anything that looks like a real file.
        array = np.lib.format.read_array(SimpleNamespace(read=stream.read))
        return np.char.decode(array, "utf-8") if array.dtype.kind == "S" else array
    except ValueError as error:
        if "allow_pickle" in str(error):
            raise TableError(
                f"{path} holds Python objects, which are not unpickled. "
                "Save the words as np.array(words, dtype=str), and the vectors as floats."
            ) from None
        raise TableError(f"{path} is damaged or cut off ({error}). Save it again.") from error
