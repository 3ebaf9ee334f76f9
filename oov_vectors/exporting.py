"""The whole model folder: the imputer, its gensim and spaCy exports, and its report."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ._util.limits import DEFAULT_MIN_COUNT
from ._util.packages import require_package
from .adapters.additions import additions
from .corpus.documents import Corpus, CorpusSource, as_corpus
from .errors import ModelError, OutputError
from .evaluation.rendering import render_report
from .inputs import as_words
from .io.atomic import require_writable, staged
from .io.folders import carry_over, files_in, require_only
from .memory.glossary import as_glossary
from .memory.learning import learn
from .persistence.folder import (
    FOLDER,
    IMPUTER_FILES,
    ROWS,
    file_checksum,
    is_imputer_folder,
    saved_checksums,
    table_checksum,
    write_imputer,
)
from .persistence.formats import Fitted, remembering
from .tables.spacy import PIPELINE_FILES, install_table, pipeline_meta
from .tables.table import Table
from .tables.write import write_table
from .text.tokens import blank_pipeline

VECTORS, PIPELINE, REPORT = "vectors.kv", "pipeline", "report.html"
_RECORD, _COMPONENT = "exports.json", "oov_imputer"
_COPY = f"{PIPELINE}/{_COMPONENT}"  # of the imputer
_TABLE_FILES = {
    VECTORS: (VECTORS, f"{VECTORS}.vectors.npy"),
    PIPELINE: tuple(f"{PIPELINE}/{name}" for name in PIPELINE_FILES),
}
_OURS = (
    *(f"{FOLDER}/{name}" for name in IMPUTER_FILES),
    *(f"{_COPY}/{name}" for name in IMPUTER_FILES),
    *chain(*_TABLE_FILES.values()),
    _RECORD,
    "report.json",
    REPORT,
)


class Rows(NamedTuple):
    """Which remembered words get a row in ``vectors.kv``, and how they are read."""

    min_count: int = 1
    min_confidence: float = 0.0
    correct_typos: bool = True


def export(
    imputer: Fitted,
    path: str | os.PathLike[str],
    *,
    words: Iterable[str] = (),
    corpus: Corpus | CorpusSource | None = None,
    min_count: int = DEFAULT_MIN_COUNT,
    min_confidence: float = 0.0,
    correct_typos: bool = True,
    gensim: bool = True,
    spacy: bool = True,
    overwrite: bool = False,
) -> list[str]:
    """Write the folder that ``oov-vectors fit`` writes: all of it, or nothing.

    :param words: For the model to remember as well, like the words of a ``corpus``.
    :param min_count: How often a word of the documents must occur to get a row in ``vectors.kv``.
    :param min_confidence: Below this, a word gets no row.
    :param gensim: Whether to write ``vectors.kv``.
    :param spacy: Whether to write ``pipeline/``.
    :returns: The words that got a row.
    """
    folder = Path(path)
    require_exportable(folder, gensim=gensim, spacy=spacy, overwrite=overwrite)
    if (listed := as_words(words)) or corpus is not None:
        memory = learn(
            imputer.memory, imputer.predictor, as_corpus(corpus), as_glossary(listed), min_count
        )
        imputer = remembering(imputer, memory)
    rows = Rows(int(min_count), float(min_confidence), bool(correct_typos))
    new = additions(imputer, **rows._asdict()) if gensim else None
    write_folder(imputer, folder, new, rows, spacy=spacy, overwrite=overwrite)
    return new.keys if new else []


def write_folder(
    imputer: Fitted,
    folder: Path,
    new: Table | None,
    rows: Rows | None,
    *,
    spacy: bool,
    overwrite: bool,
    before: Fitted | None = None,
) -> None:
    """Files that are there, and would come out the same, are not written again.

    :param new: What ``vectors.kv`` adds to the table.
    :param rows: How those were chosen, if that is known.
    :param before: The report marks the words that this did not remember.
    """
    with staged(folder) as draft:
        write_imputer(imputer, draft / FOLDER, folder / FOLDER)
        (draft / "report.json").write_text(json.dumps(imputer.report, indent=1), encoding="ascii")
        page = render_report(imputer, before)
        (draft / REPORT).write_bytes(page.encode(errors="backslashreplace"))
        record: dict[str, Any] = {"rows": rows and rows._asdict()}
        record[FOLDER], table = saved_checksums(draft / FOLDER), table_checksum(imputer.table)
        if new is not None:
            source = [table, table_checksum(new)]
            if not _kept(VECTORS, source, folder, draft):
                write_table(imputer.table.extended(new), draft / VECTORS)
            record[VECTORS] = [source, _checksums(VECTORS, draft)]
        if spacy:
            source = [table, imputer.lang]
            if _kept(PIPELINE, source, folder, draft):
                with_rows = (folder / _COPY / ROWS).exists()
                write_imputer(imputer, draft / _COPY, folder / _COPY, with_rows=with_rows)
            else:
                write_pipeline(imputer, draft / PIPELINE)
            record[PIPELINE] = [source, _checksums(PIPELINE, draft)]
        (draft / _RECORD).write_text(json.dumps(record, indent=1), encoding="ascii")
        _require_replaceable(folder, overwrite=overwrite)  # minutes may have passed


def _kept(name: str, source: list[str], folder: Path, draft: Path) -> bool:
    """Keep an export's table, if it is still as it was written from this source."""
    old_source, files = _read_record(folder).get(name, ([], {}))
    if is_same := old_source == source and files == _checksums(name, folder):
        for file in files:
            carry_over(folder / file, draft / file)
    return bool(is_same)


def _checksums(name: str, folder: Path) -> dict[str, str]:
    return {file: found for file in _TABLE_FILES[name] if (found := file_checksum(folder / file))}


def _read_record(folder: Path) -> dict[str, Any]:
    """What the exports were written from. Earlier releases did not say."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _RECORD).read_bytes()))
    return {}


def saved_rows(folder: Path) -> Rows | None:
    options = _read_record(folder).get("rows")
    return Rows(**options) if options else None


def require_agreement(folder: Path) -> None:
    """Refuse a model folder whose exports are another imputer's."""
    own, copy = saved_checksums(folder / FOLDER), folder / _COPY
    recorded = _read_record(folder).get(FOLDER, own)
    if recorded != own or (copy.is_dir() and saved_checksums(copy) != own):
        raise ModelError(
            f"The exports in {folder} are not those of its imputer, and may have words that it has "
            "forgotten. Write them again with `oov_vectors.export(load(DIR), DIR, overwrite=True)`."
        )


def require_exportable(folder: Path, *, gensim: bool, spacy: bool, overwrite: bool) -> None:
    """Raise now what :func:`export` would, so that no fit is wasted."""
    _require_replaceable(folder, overwrite=overwrite)
    require_writable(folder)
    require_package("jinja2", "Writing report.html")
    if gensim:
        require_package("gensim", "Writing vectors.kv", otherwise="add --no-gensim")
    if spacy:
        require_package("spacy", "Writing pipeline/", otherwise="add --no-spacy")


def _require_replaceable(folder: Path, *, overwrite: bool) -> None:
    """Refuse a place whose replacement would lose something."""
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. Give --out the name of a new folder.")
    if any(files_in(folder)):
        if not is_imputer_folder(folder / FOLDER):
            raise OutputError(f"{folder} exists and is not a model. Give --out a new folder.")
        if not overwrite:
            raise OutputError(f"{folder} exists. Add --overwrite, or give --out a new folder.")
        require_only(folder, _OURS)
        # Some components, such as merge_entities, have no files to show for themselves.
        components = pipeline_meta(folder / "pipeline").get("components", [])
        if added := [name for name in components if name != _COMPONENT]:
            raise OutputError(
                f"{folder / 'pipeline'} has the component {added[0]!r}, which --overwrite would "
                "delete. Move the pipeline, or give --out a new folder."
            )


def write_pipeline(imputer: Fitted, folder: Path) -> None:
    """Write a blank pipeline that holds the original table, and a component that reads it."""
    nlp = blank_pipeline(imputer.lang)
    install_table(nlp.vocab, imputer.table, copy=False)
    component: Any = nlp.add_pipe(_COMPONENT)  # spaCy finds it by its entry point
    component.imputer = imputer
    nlp.to_disk(folder)
