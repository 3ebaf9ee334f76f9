"""The ``imputer/`` folder. Reading it checks every byte, and unpickles nothing."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias, TypeVar

import numpy as np
import xxhash

from .._util.arrays import Arrays, Floats, Ints
from .._version import __version__
from ..errors import ModelError, OovVectorsError, OutputError
from ..io.atomic import staged
from ..io.folders import carry_over, files_in, require_only
from ..tables.table import Table
from .arrays import Content, MappedTable, RowsFile, arrays_in, as_content, read_content
from .formats import Fitted, flatten, require_readable, restore
from .upgrading import format_of

FOLDER = "imputer"
_CONFIG, _KEYS, _ARRAYS, ROWS = "config.json", "keys.json", "model.safetensors", "rows.npy"
_MEMORY = "memory.safetensors"
BORROWED_SAMPLE = "borrowed-rows.crc32"  # what formats 1 and 2 have in place of borrowed rows
IMPUTER_FILES = (_CONFIG, _KEYS, _ARRAYS, _MEMORY, ROWS, BORROWED_SAMPLE)
_BLOCK = 512  # rows that stay in the processor's cache

Result = TypeVar("Result")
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


def save_imputer(imputer: Fitted, folder: Path, *, with_rows: bool = True) -> None:
    """Replace the folder in one step, unless it holds more than an imputer."""
    with staged(folder) as draft:
        if (folder.is_file() or any(files_in(folder))) and not is_imputer_folder(folder):
            raise OutputError(f"{folder} exists and is not a saved imputer. Choose another path.")
        require_only(folder, IMPUTER_FILES)
        write_imputer(imputer, draft, folder, with_rows=with_rows)


def write_imputer(imputer: Fitted, folder: Path, old: Path, *, with_rows: bool = True) -> None:
    """Fill a new folder. Without the rows, :func:`read_imputer` must borrow them.

    :param old: The folder that it will replace, whose files are kept if they are the same.
    """
    table, (config, arrays) = imputer.table, flatten(imputer)
    memory = {name: arrays.pop(name) for name in list(arrays) if name.startswith("memory.")}
    arrays["table.key_rows"] = table.key_rows.astype(np.int32)
    if table.counts is not None:
        arrays["table.counts"] = table.counts
    keys = json.dumps(table.keys, separators=(",", ":")).encode()
    contents: dict[str, bytes | Floats] = {_KEYS: keys, _ARRAYS: as_content(arrays)}
    if memory:
        contents[_MEMORY] = as_content(memory)
    if with_rows:
        contents[ROWS] = table.vectors
    else:
        config["borrowed_rows"] = _rows_checksum(table)
    folder.mkdir(parents=True, exist_ok=True)
    checksums = {
        name: _write(content, folder / name, old / name) for name, content in contents.items()
    }
    sizes = {name: (folder / name).stat().st_size for name in contents}
    config = {"oov_vectors": __version__, **config, "sizes": sizes, "xxh3": checksums}
    (folder / _CONFIG).write_bytes(_signed(config))


def _write(content: bytes | Floats, path: Path, old: Path) -> str:
    """Returns its checksum."""

    def pour(file: Any) -> None:
        file.write(content) if isinstance(content, bytes) else np.save(file, content)

    digest = xxhash.xxh3_128()
    pour(SimpleNamespace(write=digest.update))
    if file_checksum(old) == digest.hexdigest():
        carry_over(old, path)
    else:
        with path.open("wb") as file:
            pour(file)
    return digest.hexdigest()


def read_imputer(folder: Path, *, borrow: Borrow | None = None) -> dict[str, Any]:
    """The fields of what :func:`write_imputer` wrote.

    :param borrow: Supplies the rows, if they were left out.
    """
    config, arrays, table = undisturbed(folder, partial(_read_files, folder, borrow))
    with _blaming(folder):
        return restore(config, arrays, table)


def undisturbed(folder: Path, read: Callable[[], Result]) -> Result:
    """Read again if a writer replaced this imputer's folder meanwhile, which looks like damage."""

    def stamp() -> object:
        with suppress(OSError):
            return (status := (folder / _CONFIG).stat()).st_ino, status.st_ctime_ns
        return None

    while True:
        before = stamp()
        try:
            return read()
        except ModelError:
            if stamp() == before:
                raise


def _read_files(folder: Path, borrow: Borrow | None) -> tuple[dict[str, Any], Arrays, Table]:
    config, arrays = _read_config(folder), Arrays()
    with _blaming(folder / _KEYS):
        keys = json.loads(_checked(folder / _KEYS, config).tobytes())
    for name in filter(config["sizes"].__contains__, (_ARRAYS, _MEMORY)):
        with _blaming(folder / name):
            arrays |= arrays_in(_checked(folder / name, config))
    counts, lang = arrays.get("table.counts"), config.get("lang")
    if borrow and ROWS not in config["sizes"]:
        table = Table(keys, *borrow(keys), counts, lang)
        if "borrowed_rows" in config and config["borrowed_rows"] != _rows_checksum(table):
            raise ModelError(
                f"{folder} reads the vector table that it was saved with, and this pipeline's is "
                "another, or damaged. Load it with its own vocab, or exclude the component."
            )
    else:
        with _blaming(folder / ROWS):
            file = RowsFile(folder / ROWS, partial(_require_as_saved, ROWS, config))
            table = MappedTable(keys, file.rows, arrays["table.key_rows"], counts, lang, file=file)
    return config, arrays, table


def fingerprints(imputer: Fitted) -> tuple[str, str]:
    """Of the table with its fit, and of the memory. They are the same in any saved format."""
    table, (config, arrays) = imputer.table, flatten(imputer)
    fit = xxhash.xxh3_128(repr([config["settings"], table_checksum(table)]).encode())
    memory = xxhash.xxh3_128()
    for name, array in sorted(arrays.items()):
        if name.startswith(("model.", "memory.terms.", "memory.counted.", "memory.other.moments")):
            (fit if name.startswith("model.") else memory).update(array.tobytes())
    return fit.hexdigest(), memory.hexdigest()


def saved_checksums(folder: Path) -> dict[str, str]:
    """Of an imputer's files, but for the rows, which a pipeline's copy may lack."""
    config = _read_config(folder)
    checksums = config.get("xxh3") or config.get("sha256", {})
    return {name: checksum for name, checksum in checksums.items() if name != ROWS}


def verify_folder(path: Path) -> dict[Path, list[Path]]:
    """Check every byte of the imputers in a model folder or a pipeline, and return their files."""
    key_files = (file for depth in ("*", "*/*") for file in path.glob(f"{depth}/{_KEYS}"))
    inner = sorted(file.parent for file in key_files)
    if (path / FOLDER).is_dir() or not inner:
        inner = list(dict.fromkeys([find_imputer(path), *inner]))
    return {folder: undisturbed(folder, partial(_verified, folder)) for folder in inner}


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


def file_checksum(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
    return None


def table_checksum(table: Table) -> str:
    extras = [None if a is None else a.tolist() for a in (table.counts, table.confidences)]
    described = [table.keys, extras, str(table.vectors.dtype), _rows_checksum(table)]
    return xxhash.xxh3_128_hexdigest(json.dumps(described).encode())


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
