"""The tables of spaCy pipelines."""

import json
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .._util.packages import require_package
from .._util.wording import counted
from ..errors import TableError
from ..io.folders import files_in
from ..text.forms import is_encodable
from ..text.tokens import blank_pipeline
from .table import Table

if TYPE_CHECKING:
    from spacy.vocab import Vocab
from ..errors import logger

PIPELINE_FILES = (
    "config.cfg",
    "meta.json",
    "tokenizer",
    "tokenizer/cfg",
    *(
        f"vocab/{name}"
        for name in ("key2row", "lookups.bin", "strings.json", "vectors", "vectors.cfg")
    ),
)
"""What spaCy saves of a pipeline without components."""
_DESCRIPTION = "A table of word vectors, written by oov-vectors."


def table_from_vocab(vocab: "Vocab", *, lang: str | None = None) -> Table:
    """The vocab's table, sharing its array.

    Keys come in the order in which they were added, which in most of spaCy's own pipelines is that
    of frequency. The order of the rows is not.
    """
    from thinc.api import to_numpy

    vectors = vocab.vectors
    if getattr(vectors, "mode", None) == "floret":
        raise TableError(
            "This pipeline has floret vectors, which already give every word a vector and have "
            "no rows for whole words. Use it as it is, or choose a pipeline with a plain table."
        )
    key_rows: dict[int, int] = getattr(vectors, "key2row", {})
    if not key_rows or not vectors.size:
        raise TableError(
            "This pipeline has no vector table. Choose one that has, such as en_core_web_lg, "
            "or add a table with `spacy init vectors`."
        )
    strings: Any = vocab.strings  # its stubs forget that a hash can be looked for
    try:
        keys = [strings[key] for key in key_rows]
    except KeyError:  # Vectors.add takes a hash without storing its string
        n_hashes = len(key_rows)
        key_rows = {key: row for key, row in key_rows.items() if key in strings}
        keys = [strings[key] for key in key_rows]
        logger.warning(
            "Left out %s whose text is not in the pipeline's string store.",
            counted(n_hashes - len(keys), "vector key"),
        )
    rows = np.fromiter(key_rows.values(), np.int64, len(keys))
    return Table(keys, to_numpy(vectors.data), rows, lang=lang or vocab.lang or None)


def find_pipeline(name: str | Path) -> Path | None:
    """The data folder of a saved or installed pipeline. None of its code is imported."""
    folder = Path(name)
    if not folder.exists():
        package = find_spec(str(name)) if str(name).isidentifier() else None
        if not package or not package.submodule_search_locations:
            return None
        folder = Path(next(iter(package.submodule_search_locations)))
    if (folder / "vocab").is_dir():
        return folder
    # A package keeps its data one level down, and a copy of the meta file at the top.
    inner = list(folder.glob("*-*/vocab")) if (folder / "meta.json").is_file() else []
    return inner[0].parent if len(inner) == 1 else None


def read_pipeline(name: str | Path) -> Table:
    """Read a pipeline's table without loading its components."""
    require_package("spacy", f"Reading {name}")
    from spacy.vocab import Vocab

    folder = find_pipeline(name)
    if folder is None:
        raise TableError(f"{name} is not a spaCy pipeline. Give an installed one or its folder.")
    try:
        lang = json.loads((folder / "meta.json").read_bytes()).get("lang")
        vocab = Vocab().from_disk(folder / "vocab", exclude=["lookups"])
    except (OSError, EOFError, ValueError) as error:
        raise TableError(f"{name} is damaged ({error}). Install or save it again.") from error
    try:
        return table_from_vocab(vocab, lang=lang)
    except TableError as error:
        raise TableError(f"{name}: {error}") from None


def write_pipeline(table: Table, folder: Path) -> None:
    """Save a blank pipeline that holds the table, as ``spacy init vectors`` would."""
    nlp = blank_pipeline(table.lang or "xx")
    nlp.meta["description"] = _DESCRIPTION
    install_table(nlp.vocab, table, copy=False, only_finite=False)
    nlp.to_disk(folder)


def is_written_pipeline(folder: Path) -> bool:
    """Whether the folder holds what :func:`write_pipeline` saved, and nothing else."""
    meta = pipeline_meta(folder)
    is_bare = meta.get("description") == _DESCRIPTION and not meta.get("components")
    return is_bare and set(files_in(folder)) <= set(PIPELINE_FILES)


def pipeline_meta(folder: Path) -> dict[str, Any]:
    """What a saved pipeline says of itself; nothing if the folder is no pipeline."""
    try:
        return dict(json.loads((folder / "meta.json").read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def install_table(vocab: "Vocab", table: Table, *, copy: bool, only_finite: bool = True) -> None:
    """Make the table the vocab's own.

    :param copy: Needed unless the vocab is only to be saved, since spaCy may write to its array.
    :param only_finite: Whether keys whose rows are not finite stay unknown.
    """
    from spacy.util import OOV_RANK
    from spacy.vectors import Vectors
    from thinc.api import get_current_ops

    data: Any = table.vectors.astype(np.float32, copy=copy)
    is_finite = np.isfinite(data.sum(1, dtype=np.float64)).tolist()
    vectors = Vectors(strings=vocab.strings, data=get_current_ops().asarray2f(data))
    strings: Any = vocab.strings  # whose stub lacks allow_transient, needed in a memory zone
    for key, row in zip(table.keys, table.key_rows.tolist(), strict=True):
        if (is_finite[row] or not only_finite) and is_encodable(key):
            vectors.add(strings.add(key, allow_transient=False), row=row)
    vocab.vectors = vectors
    for lexeme in list(vocab):
        lexeme.rank = vectors.key2row.get(lexeme.orth, OOV_RANK)
