"""The ``imputer/`` folder. Reading it unpickles nothing, and memory-maps what is large."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .._util.arrays import Arrays, Floats, Ints
from .._version import __version__
from ..errors import ModelError, OovVectorsError, OutputError
from ..io.atomic import staged
from ..io.folders import files_in, require_only
from ..tables.table import Table
from .arrays import map_arrays, sample_checksum, write_arrays
from .formats import flatten, format_of, require_readable, restore

if TYPE_CHECKING:
    from ..imputer import Imputer

FOLDER = "imputer"
_CONFIG, _KEYS, _ARRAYS, _ROWS = "config.json", "keys.json", "model.safetensors", "rows.npy"
FINGERPRINT = "borrowed-rows.crc32"  # stands in for the rows, where a vocab is to supply them
IMPUTER_FILES = (_CONFIG, _KEYS, _ARRAYS, _ROWS, FINGERPRINT)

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


def write_imputer(imputer: "Imputer", folder: Path, *, with_rows: bool = True) -> None:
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
    mapped = [_ARRAYS, _ROWS] if with_rows else [_ARRAYS]
    config = {
        "oov_vectors": __version__,
        **config,
        "sizes": {name: (folder / name).stat().st_size for name in (_KEYS, *mapped)},
        "samples": {name: sample_checksum(map_arrays(folder / name)) for name in mapped},
        "sha256": {name: _sha256(folder / name) for name in (_KEYS, *mapped)},
    }
    (folder / _CONFIG).write_bytes(_signed(config))


def read_imputer(folder: Path, *, borrow: Borrow | None = None) -> dict[str, Any]:
    """The fields of what :func:`write_imputer` wrote, on its own rows or on borrowed ones."""
    config = _read_config(folder)
    with _blaming(folder / _KEYS):
        content = (folder / _KEYS).read_bytes()
        if format_of(config) > 1:
            _require_equal(hashlib.sha256(content).hexdigest(), config["sha256"][_KEYS])
        keys = json.loads(content)
    arrays = _mapped(folder / _ARRAYS, config)
    with _blaming(folder):
        if borrow:
            vectors, key_rows = borrow(keys)
        else:
            vectors, key_rows = _mapped(folder / _ROWS, config)[""], arrays["table.key_rows"]
        table = Table(keys, vectors, key_rows, arrays.get("table.counts"), config["lang"])
        return restore(config, arrays, table)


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
    with _blaming(folder / _CONFIG):
        unsigned = {name: value for name, value in config.items() if name != "checksum"}
        _require_equal((folder / _CONFIG).read_bytes(), _signed(unsigned))
    for name, checksum in config["sha256"].items():
        with _blaming(folder / name):
            _require_equal(_sha256(folder / name), checksum)
    return [folder / name for name in (_CONFIG, *config["sha256"])]


def _read_config(folder: Path) -> dict[str, Any]:
    """The config, once each file is known to be there at its size."""
    with _blaming(folder / _CONFIG):
        config: dict[str, Any] = json.loads((folder / _CONFIG).read_bytes())
        require_readable(config, folder)
        sizes = config["sizes"].items()
    for name, size in sizes:
        with _blaming(folder / name):
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"it has {found:,} bytes instead of {size:,}")
    return config


def _mapped(path: Path, config: dict[str, Any]) -> Arrays:
    with _blaming(path):
        arrays = map_arrays(path)
        if format_of(config) > 1:
            _require_equal(sample_checksum(arrays), config["samples"][path.name])
    return arrays


def _signed(config: dict[str, Any]) -> bytes:
    checksum = hashlib.sha256(json.dumps(config).encode()).hexdigest()
    return f"{json.dumps({**config, 'checksum': checksum}, indent=1)}\n".encode()


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
