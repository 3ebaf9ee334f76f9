"""The ``imputer/`` folder. Reading it checks every byte, and unpickles nothing."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import xxhash

from .._util.arrays import Floats, Ints
from .._version import __version__
from ..errors import ModelError, OovVectorsError, OutputError
from ..io.atomic import staged
from ..io.folders import files_in, require_only
from ..tables.table import Table
from .arrays import Content, MappedTable, RowsFile, arrays_in, read_content, write_arrays
from .formats import Fitted, flatten, require_readable, restore
from .upgrading import format_of

FOLDER = "imputer"
_CONFIG, _KEYS, _ARRAYS, _ROWS = "config.json", "keys.json", "model.safetensors", "rows.npy"
BORROWED_SAMPLE = "borrowed-rows.crc32"  # what formats 1 and 2 have in place of borrowed rows
IMPUTER_FILES = (_CONFIG, _KEYS, _ARRAYS, _ROWS, BORROWED_SAMPLE)
_NOT_OF_THE_ANSWERS = ("oov_vectors", "report", "checksum")
_BLOCK = 512  # rows that stay in the processor's cache

Borrow: TypeAlias = Callable[[list[str]], tuple[Floats, Ints]]
"""From a table's keys to an array of rows held elsewhere, and each key's row in it."""


def find_imputer(path: Path) -> Path:
    """The imputer's folder, given it or the model folder that holds it."""
    if (path / FOLDER).is_dir():
        return path / FOLDER
    if path.name != FOLDER and not is_imputer_folder(path):
        fault = "is not a model folder" if path.exists() else "does not exist"
        raise ModelError(f"{path} {fault}. Give the folder that `oov-vectors fit --out` wrote.")
    return path


def is_imputer_folder(folder: Path) -> bool:
    """Whether :func:`write_imputer` made this folder, whatever its format and its state now."""
    if (folder / _KEYS).is_file() and (folder / _ARRAYS).is_file():
        return True
    try:
        return {"format", "oov_vectors"} <= set(json.loads((folder / _CONFIG).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


@contextmanager
def replacing_imputer(folder: Path) -> Iterator[Path]:
    """Yield a draft that then replaces the folder, unless that holds more than an imputer."""
    with staged(folder) as draft:
        if (folder.is_file() or any(files_in(folder))) and not is_imputer_folder(folder):
            raise OutputError(f"{folder} exists and is not a saved imputer. Choose another path.")
        require_only(folder, IMPUTER_FILES)
        yield draft


def write_imputer(imputer: Fitted, folder: Path, *, with_rows: bool = True) -> None:
    """Fill a new folder. Without the rows, :func:`read_imputer` must borrow them."""
    table, (config, arrays) = imputer.table, flatten(imputer)
    folder.mkdir(parents=True, exist_ok=True)
    arrays["table.key_rows"] = table.key_rows
    if table.counts is not None:
        arrays["table.counts"] = table.counts
    write_arrays(arrays, folder / _ARRAYS)
    (folder / _KEYS).write_text(json.dumps(table.keys, separators=(",", ":")), encoding="ascii")
    (folder / _ARRAYS).chmod((folder / _KEYS).stat().st_mode)  # safetensors ignores the umask
    if with_rows:
        np.save(folder / _ROWS, table.vectors)
    names = (_KEYS, _ARRAYS, _ROWS) if with_rows else (_KEYS, _ARRAYS)
    config = {
        "oov_vectors": __version__,
        **config,
        "sizes": {name: (folder / name).stat().st_size for name in names},
        "xxh3": {name: _file_checksum(folder / name) for name in names},
    }
    if not with_rows:
        config["borrowed_rows"] = _rows_checksum(table)
    (folder / _CONFIG).write_bytes(_signed(config))


def read_imputer(folder: Path, *, borrow: Borrow | None = None) -> dict[str, Any]:
    """The fields of what :func:`write_imputer` wrote.

    :param borrow: Supplies the rows, if they were left out.
    """
    config = _read_config(folder)
    with _blaming(folder / _KEYS):
        keys = json.loads(_checked(folder / _KEYS, config).tobytes())
    with _blaming(folder / _ARRAYS):
        arrays = arrays_in(_checked(folder / _ARRAYS, config))
    counts, lang = arrays.get("table.counts"), config.get("lang")
    if borrow and _ROWS not in config["sizes"]:
        table = Table(keys, *borrow(keys), counts, lang)
        if "borrowed_rows" in config and config["borrowed_rows"] != _rows_checksum(table):
            raise ModelError(
                f"{folder} reads the vector table that it was saved with, and this pipeline's is "
                "another, or damaged. Load it with its own vocab, or exclude the component."
            )
    else:
        with _blaming(folder / _ROWS):
            file = RowsFile(folder / _ROWS, partial(_require_as_saved, _ROWS, config))
            table = MappedTable(keys, file.rows, arrays["table.key_rows"], counts, lang, file=file)
    with _blaming(folder):
        return restore(config, arrays, table)


def fingerprint(path: Path) -> str:
    """Equal for saved models of equal content, wherever they lie. It reads only the config.

    :param path: A model folder, or its imputer's.
    """
    folder = find_imputer(path)
    config = _read_config(folder)
    if format_of(config) == 1:  # which stores no checksums
        config["xxh3"] = {name: _file_checksum(folder / name) for name in config["sizes"]}
    content = {name: value for name, value in config.items() if name not in _NOT_OF_THE_ANSWERS}
    return xxhash.xxh3_128_hexdigest(json.dumps(content, sort_keys=True).encode())


def verify_folder(path: Path) -> dict[Path, list[Path]]:
    """Check every byte of the imputers in a model folder or a pipeline, and return their files."""
    inner = sorted(
        {file.parent for depth in ("*", "*/*") for file in path.glob(f"{depth}/{_KEYS}")}
    )
    if (path / FOLDER).is_dir() or not inner:
        inner.insert(0, find_imputer(path))
    return {folder: _verified(folder) for folder in dict.fromkeys(inner)}


def _verified(folder: Path) -> list[Path]:
    config = _read_config(folder)
    if format_of(config) == 1:
        raise ModelError(
            f"{folder} is in format 1, which has no checksums. If you trust it as it is, "
            "`oov_vectors.load(DIR).save(DIR)` adds them."
        )
    for name in config["sizes"]:
        with _blaming(folder / name):
            _checked(folder / name, config)
    return [folder / name for name in (_CONFIG, *config["sizes"])]


def _read_config(folder: Path) -> dict[str, Any]:
    """The config, once each file is known to be there at its size."""
    with _blaming(folder / _CONFIG):
        content = (folder / _CONFIG).read_bytes().replace(b"\r\n", b"\n")  # as git may write it
        config: dict[str, Any] = json.loads(content)
        require_readable(config, folder)
        if format_of(config) > 1 or "checksum" in config:  # one bit makes a 3 into a 1
            unsigned = {name: value for name, value in config.items() if name != "checksum"}
            _require_equal(content, _signed(unsigned))
        sizes = config["sizes"].items()
    for name, size in sizes:
        with _blaming(folder / name):
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"it has {found:,} bytes instead of {size:,}")
    return config


def _checked(path: Path, config: dict[str, Any]) -> Content:
    content = read_content(path)
    _require_as_saved(path.name, config, content)
    return content


def _require_as_saved(name: str, config: dict[str, Any], content: Content) -> None:
    if format_of(config) == 2:
        _require_equal(hashlib.sha256(content.data).hexdigest(), config["sha256"][name])
        return
    found = xxhash.xxh3_128_hexdigest(content.data)
    if format_of(config) == 1:  # has none, but its rows must at least stay as they were loaded
        config.setdefault("xxh3", {}).setdefault(name, found)
    _require_equal(found, config["xxh3"][name])


def _signed(config: dict[str, Any]) -> bytes:
    checksum = hashlib.sha256(json.dumps(config).encode()).hexdigest()
    return f"{json.dumps({**config, 'checksum': checksum}, indent=1)}\n".encode()


def _file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()


def _rows_checksum(table: Table) -> str:
    """Of each key's row as float32, in whatever order the array holds them."""
    checksum = xxhash.xxh3_128()
    for start in range(0, len(table), _BLOCK):
        rows = table.vectors[table.key_rows[start : start + _BLOCK]]
        checksum.update(np.ascontiguousarray(rows, "<f4").data)
    return checksum.hexdigest()


def _require_equal(found: object, saved: object) -> None:
    if found != saved:
        raise ValueError("it has changed since it was saved, or belongs to another model")


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except OovVectorsError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200].rstrip(".")
        raise ModelError(
            f"{path} is damaged or missing ({cause}). Restore it, or fit the model again."
        ) from error
