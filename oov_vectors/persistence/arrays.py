"""Array files: the model's own, which are read, and the table's rows, which processes share."""

import json
import mmap
import os
import sys
import weakref
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from io import BytesIO
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._util.arrays import Arrays, Floats
from ..errors import ModelError
from ..tables.table import Table

Content: TypeAlias = NDArray[np.uint8]

_HEADER_SIZE = np.dtype("<u8")
_KINDS = {"F": "f", "I": "i", "U": "u"}
_MAX_NPY_HEADER = 4096
# Windows lets nobody replace a mapped file, so a loaded model could not be saved where it was.
_MAY_MAP = sys.platform != "win32"


def as_content(arrays: Arrays) -> bytes:
    """A safetensors file's."""
    from safetensors.numpy import save

    return save({name: np.require(array, requirements="C") for name, array in arrays.items()})


def read_content(path: Path) -> Content:
    """A read-only copy of the file, which nothing that happens to the file can change."""
    content = np.fromfile(path, np.uint8)
    content.setflags(write=False)
    return content


def arrays_in(content: Content) -> Arrays:
    """The arrays of a safetensors file, as views. That library's own reader would copy them."""
    size, rest = np.split(content, [_HEADER_SIZE.itemsize])
    header, data = np.split(rest, [min(size.view(_HEADER_SIZE).item(), len(rest))])
    return {
        name: data[slice(*entry["data_offsets"])]
        .view(_dtype(entry["dtype"]))
        .reshape(entry["shape"])
        for name, entry in json.loads(header.tobytes()).items()
    }


class RowsFile:
    """A memory-mapped ``.npy`` file, which ``cp`` may rewrite under the mapping.

    :param check: Raises ``ValueError`` for any content but the right one.
    """

    def __init__(self, path: Path, check: Callable[[Content], None]) -> None:
        self._path, self._check = path, check
        self._descriptor: int | None = None
        if _MAY_MAP:
            # Held open, since the path may be given to another file, which does no harm.
            self._descriptor = descriptor = os.open(path, os.O_RDONLY)
            weakref.finalize(self, os.close, descriptor)
            self._stamp = _stamp(descriptor)
            mapping = mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ)
            self._content = np.frombuffer(mapping, np.uint8)
        else:
            self._content = read_content(path)
        check(self._content)
        self.rows = _rows_in(self._content)

    def require_unchanged(self) -> None:
        """One system call, unless the file has been touched: then all of it is checked again."""
        try:
            if self._descriptor is not None and (stamp := _stamp(self._descriptor)) != self._stamp:
                if stamp[0] != len(self._content):  # reading past its end would kill the process
                    raise ValueError("its size has changed")
                self._check(self._content)
                self._stamp = stamp
        except (OSError, ValueError) as error:
            raise ModelError(
                f"{self._path} was overwritten while in use. Load the model again. To replace a "
                "model that is in use, copy the new folder beside it and rename that."
            ) from error


@dataclass(frozen=True, eq=False, repr=False)
class MappedTable(Table):
    """A table that gives out its rows only while their file is as it was."""

    file: RowsFile = field(kw_only=True)

    @property  # type: ignore[misc]
    def vectors(self) -> Floats:
        self.file.require_unchanged()
        return self._vectors

    @vectors.setter
    def vectors(self, vectors: Floats) -> None:
        self._vectors: Floats
        object.__setattr__(self, "_vectors", vectors)

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, tuple(getattr(self, field.name) for field in fields(Table))


def _stamp(descriptor: int) -> tuple[int, int, int]:
    status = os.fstat(descriptor)
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _rows_in(content: Content) -> Floats:
    """As ``np.load``, which takes only a path to map, and might find another file there by now."""
    header = BytesIO(content[:_MAX_NPY_HEADER].tobytes())
    np.lib.format.read_magic(header)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(header)
    return content[header.tell() :].view(dtype).reshape(shape, order="F" if is_fortran else "C")


def _dtype(name: str) -> str:
    return "?" if name == "BOOL" else f"<{_KINDS[name[0]]}{int(name[1:]) // 8}"
