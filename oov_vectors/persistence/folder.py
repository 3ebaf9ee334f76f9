"""The ``imputer/`` folder. Reading it unpickles nothing, and memory-maps what is large."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from .. import __version__
from .._util.arrays import Arrays, Floats, Ints, under_prefix, with_prefix
from ..errors import ModelError, OutputError
from ..models import model_class
from ..models.calibration import Calibration
from ..models.protocol import Model
from ..tables.lexicon import Lexicon
from ..tables.table import Table

FORMAT = 1
FOLDER = "imputer"
_CONFIG, _KEYS, _ARRAYS, _ROWS = "config.json", "keys.json", "model.safetensors", "rows.npy"

Borrow: TypeAlias = Callable[[list[str]], tuple[Floats, Ints]]
"""From a table's keys to an array of rows held elsewhere, and each key's row in it."""


@dataclass(frozen=True, eq=False)
class Parts:
    """All that an imputer is made of."""

    lexicon: Lexicon
    model: Model[Any]
    calibration: Calibration
    lang: str
    report: dict[str, Any] = field(default_factory=dict)

    def config(self) -> dict[str, Any]:
        settings = asdict(self.model.settings)
        return {"model": self.model.name, "lang": self.lang, "settings": settings}

    def to_arrays(self) -> Arrays:
        return (
            with_prefix("lexicon", self.lexicon.to_arrays())
            | with_prefix("model", self.model.to_arrays())
            | with_prefix("calibration", self.calibration.to_arrays())
        )

    @classmethod
    def assemble(cls, config: dict[str, Any], arrays: Arrays, table: Table) -> Self:
        lexicon = Lexicon.from_arrays(under_prefix("lexicon", arrays), table)
        kind = model_class(config["model"])
        settings = kind.settings_class.of("fast", config["settings"])
        model = kind.from_arrays(under_prefix("model", arrays), settings, lexicon)
        calibration = Calibration.from_arrays(under_prefix("calibration", arrays))
        return cls(lexicon, model, calibration, config["lang"], config.get("report", {}))

    def __reduce__(self) -> tuple[Any, ...]:
        # Networks and indexes refer to the table, and pickle would copy it for each.
        table = self.lexicon.table
        plain = Table(table.keys, table.vectors, table.key_rows, table.counts, table.lang)
        return self.assemble, ({**self.config(), "report": self.report}, self.to_arrays(), plain)


def is_imputer_folder(folder: Path) -> bool:
    """Whether :func:`write` made this folder, whatever its format and its state now."""
    try:
        return {"format", "oov_vectors"} <= set(json.loads((folder / _CONFIG).read_bytes()))
    except (OSError, ValueError, TypeError):
        return False


def write(parts: Parts, folder: Path, *, with_rows: bool = True) -> None:
    """Fill a new folder. Without the rows, :func:`read` must borrow them."""
    table = parts.lexicon.table
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {**parts.to_arrays(), "table.key_rows": table.key_rows}
    if table.counts is not None:
        arrays["table.counts"] = table.counts
    try:
        save_file({k: np.require(v, requirements="C") for k, v in arrays.items()}, folder / _ARRAYS)
    except SafetensorError as error:
        raise OutputError(f"Cannot write the model: {error}. Free some space.") from error
    (folder / _KEYS).write_text(json.dumps(table.keys, separators=(",", ":")), encoding="ascii")
    (folder / _ARRAYS).chmod((folder / _KEYS).stat().st_mode)  # safetensors ignores the umask
    if with_rows:
        np.save(folder / _ROWS, table.vectors)
    names = [_KEYS, _ARRAYS, _ROWS] if with_rows else [_KEYS, _ARRAYS]
    config = {
        "format": FORMAT,
        "oov_vectors": __version__,
        **parts.config(),
        "sizes": {name: (folder / name).stat().st_size for name in names},
        "report": parts.report,
    }
    (folder / _CONFIG).write_text(json.dumps(config, indent=1) + "\n", encoding="ascii")


def read(folder: Path, *, borrow: Borrow | None = None) -> Parts:
    """Open a folder that :func:`write` filled, on its own rows or on borrowed ones."""
    name = _CONFIG  # the file to blame for whatever goes wrong
    try:
        config = json.loads((folder / name).read_bytes())
        if config["format"] > FORMAT:
            raise _Newer(config["format"])
        for name, size in config["sizes"].items():
            if (found := (folder / name).stat().st_size) != size:
                raise ValueError(f"it has {found:,} bytes instead of {size:,}")
        keys = json.loads((folder / (name := _KEYS)).read_bytes())
        with safe_open(folder / (name := _ARRAYS), "pt") as file:  # only torch's reader maps
            arrays = {key: file.get_tensor(key).numpy() for key in file.keys()}  # noqa: SIM118
        key_rows = arrays["table.key_rows"]
        if not borrow:
            vectors = np.asarray(np.load(folder / (name := _ROWS), mmap_mode="r"))
    except _Newer as error:
        raise ModelError(
            f"{folder} is in format {error}, and this version reads up to format {FORMAT}. "
            "Upgrade oov-vectors."
        ) from None
    except _DAMAGE as error:
        raise _damaged(folder / name, error) from error
    if borrow:
        vectors, key_rows = borrow(keys)
    table = Table(keys, vectors, key_rows, arrays.get("table.counts"), config.get("lang"))
    try:
        return Parts.assemble(config, arrays, table)
    except _DAMAGE as error:
        raise _damaged(folder, error) from error


class _Newer(Exception):
    """The folder is in a later format."""


_DAMAGE = (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError)


def _damaged(path: Path, error: Exception) -> ModelError:
    cause = getattr(error, "strerror", None) or " ".join(str(error).split())[:200].rstrip(".")
    return ModelError(
        f"{path} is damaged or missing ({cause}). Restore it, or fit the model again."
    )
