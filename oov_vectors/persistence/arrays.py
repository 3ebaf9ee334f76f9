"""Array files, memory-mapped so that processes share them, and a cheap check on their content."""

import json
import sys
import zlib
from pathlib import Path

import numpy as np

from .._util.arrays import Arrays
from ..errors import OutputError

_HEADER_SIZE = np.dtype("<u8")
_KINDS = {"F": "f", "I": "i", "U": "u"}
_N_SAMPLES, _SAMPLE_BYTES = 32, 1024
# Windows lets nobody replace a mapped file, so a loaded model could not be saved where it was.
_MAY_MAP = sys.platform != "win32"


def write_arrays(arrays: Arrays, path: Path) -> None:
    """Write a safetensors file."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    try:
        save_file({name: np.require(a, requirements="C") for name, a in arrays.items()}, path)
    except SafetensorError as error:
        raise OutputError(f"Cannot write the model: {error}. Free some space.") from error


def map_arrays(path: Path) -> Arrays:
    """The arrays of a safetensors file, or the one of a ``.npy`` file under the name ``""``."""
    if path.suffix == ".npy":
        rows = np.asarray(np.load(path, mmap_mode="r" if _MAY_MAP else None))
        rows.setflags(write=False)
        return {"": rows}
    # safetensors' own numpy reader copies, so the arrays are mapped at the header's offsets.
    content = np.frombuffer(
        np.memmap(path, mode="r").data if _MAY_MAP else path.read_bytes(), np.uint8
    )
    size, rest = np.split(content, [_HEADER_SIZE.itemsize])
    header, data = np.split(rest, [min(size.view(_HEADER_SIZE).item(), len(rest))])
    return {
        name: data[slice(*entry["data_offsets"])]
        .view(_dtype(entry["dtype"]))
        .reshape(entry["shape"])
        for name, entry in json.loads(header.tobytes()).items()
    }


def sample_checksum(arrays: Arrays) -> str:
    """Of each array's shape and of stretches from its first byte to its last: all, if it is small.

    Two models of one table share their indexes, which are most of the file, so each array counts.
    """
    checksum = 0
    for name, array in sorted(arrays.items()):
        checksum = zlib.crc32(f"{name}{array.dtype.str}{array.shape}".encode(), checksum)
        content = array.reshape(-1, order="A").view(np.uint8)
        last = max(len(content) - _SAMPLE_BYTES, 0)
        for start in sorted({last * n // (_N_SAMPLES - 1) for n in range(_N_SAMPLES)}):
            checksum = zlib.crc32(content[start : start + _SAMPLE_BYTES].data, checksum)
    return f"{checksum:08x}"


def _dtype(name: str) -> str:
    return "?" if name == "BOOL" else f"<{_KINDS[name[0]]}{int(name[1:]) // 8}"
