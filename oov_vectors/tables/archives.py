"""Which file of a zip or a tar is the table."""

import logging
from pathlib import Path

from ..io.folders import is_clutter, is_note, main_file
from .vocabulary import is_vocabulary

logger = logging.getLogger(__name__)

# Of one table in several formats: fastText's .bin is the larger, and word2vec's the quicker.
_PREFERRED = (".vec", ".bin", ".npy", ".txt")


def table_in(archive: Path, files: list[Path]) -> Path:
    """The archive's one table, whatever side files, vocabulary and notes come with it."""
    data = [file for file in files if not (is_clutter(file) or is_note(file))]
    tables = [file for file in data if not _is_side_file(file, data)]
    tables = [file for file in tables if not is_vocabulary(file)] or tables
    if len({file.with_suffix("") for file in tables}) == 1:
        tables = [f for suffix in _PREFERRED for f in tables if f.suffix == suffix][:1] or tables
    table = main_file(archive, tables or files)
    if len(files) > 1:
        logger.warning("%s: reading the table from %s.", archive, table.relative_to(archive))
    return table


def _is_side_file(file: Path, others: list[Path]) -> bool:
    """Whether it holds an array of a gensim object, as ``table.kv.vectors.npy`` does."""
    return file.suffix == ".npy" and any(file.stem.startswith(f"{o.name}.") for o in others)
