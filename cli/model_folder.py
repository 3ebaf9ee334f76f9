"""The folder that ``fit`` writes: the imputer, its exports and its report."""

import json
from pathlib import Path

from oov_vectors import Imputer
from oov_vectors.adapters.additions import Additions
from oov_vectors.errors import OutputError
from oov_vectors.evaluation.page import render_report
from oov_vectors.persistence import folder as storage
from oov_vectors.persistence.atomic import STAGE_PREFIX, require_writable, staged
from oov_vectors.tables.write import write_table
from oov_vectors_spacy.export import write_pipeline

_EXPORTS = ("pipeline", "vectors.kv", "vectors.kv.vectors.npy")
_OURS = (storage.FOLDER, *_EXPORTS, "report.json", "report.html", ".DS_Store")


def require_replaceable(folder: Path, *, overwrite: bool) -> None:
    """Refuse a place that cannot be written, or whose replacement would lose something."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. Give --out the name of a new folder.")
    if names := sorted(path.name for path in folder.glob("*")):
        if not storage.is_imputer_folder(folder / storage.FOLDER):
            raise OutputError(f"{folder} exists and is not a model. Give --out a new folder.")
        if not overwrite:
            raise OutputError(f"{folder} exists. Add --overwrite, or give --out a new folder.")
        if others := [n for n in names if n not in _OURS and not n.startswith(STAGE_PREFIX)]:
            raise OutputError(
                f"{folder} holds {others[0]!r}, which --overwrite would delete. "
                "Move it, or give --out a new folder."
            )
    require_writable(folder)


def write_model_folder(
    imputer: Imputer, folder: Path, *, new_rows: Additions | None, with_pipeline: bool
) -> None:
    """Write it all, or change nothing. Without ``new_rows`` there is no ``vectors.kv``."""
    with staged(folder) as draft:
        storage.write(imputer.parts, draft / storage.FOLDER)
        (draft / "report.json").write_text(json.dumps(imputer.report, indent=1), encoding="ascii")
        page = render_report(imputer.report).encode(errors="backslashreplace")
        (draft / "report.html").write_bytes(page)
        if new_rows is not None:
            keys, vectors = new_rows
            write_table(imputer.table, draft / "vectors.kv", new_keys=keys, new_vectors=vectors)
        if with_pipeline:
            write_pipeline(imputer, draft / "pipeline")
