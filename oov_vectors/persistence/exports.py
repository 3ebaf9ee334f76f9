"""The whole model folder: the imputer, its gensim and spaCy exports, and its report."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from .._util.limits import DEFAULT_MIN_COUNT
from .._util.packages import require_package
from ..adapters.additions import corpus_additions
from ..errors import OutputError
from ..evaluation.page import render_report
from ..imputer import Imputer
from ..tables.write import write_table
from ..text.corpus import Corpus, CorpusSource
from .atomic import STAGE_PREFIX, require_writable, staged
from .folder import FOLDER, is_imputer_folder, write_imputer

_EXPORTS = ("pipeline", "vectors.kv", "vectors.kv.vectors.npy")
_OURS = (FOLDER, *_EXPORTS, "report.json", "report.html", ".DS_Store")


def export(
    imputer: Imputer,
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

    :param words: To add to ``vectors.kv``, as are a corpus's that occur ``min_count`` times.
    :param min_confidence: Below this, a word gets no row.
    :param gensim: Whether to write ``vectors.kv``.
    :param spacy: Whether to write ``pipeline/``.
    :returns: The words that got a row.
    """
    folder = Path(path)
    require_exportable(folder, gensim=gensim, spacy=spacy, overwrite=overwrite)
    if corpus is not None and not isinstance(corpus, Corpus):
        corpus = Corpus(corpus)
    new = (
        corpus_additions(
            imputer,
            words,
            corpus,
            min_count,
            correct_typos=correct_typos,
            min_confidence=min_confidence,
        )
        if gensim
        else None
    )
    with staged(folder) as draft:
        write_imputer(imputer.parts, draft / FOLDER)
        (draft / "report.json").write_text(json.dumps(imputer.report, indent=1), encoding="ascii")
        page = render_report(imputer.report).encode(errors="backslashreplace")
        (draft / "report.html").write_bytes(page)
        if new is not None:
            write_table(
                imputer.table,
                draft / "vectors.kv",
                new_keys=new.keys,
                new_vectors=new.vectors,
                new_confidences=new.confidences,
            )
        if spacy:
            from ..adapters.spacy import write_pipeline

            write_pipeline(imputer, draft / "pipeline")
        _require_replaceable(folder, overwrite=overwrite)  # minutes may have passed
    return [] if new is None else new.keys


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
    if names := sorted(path.name for path in folder.glob("*")):
        if not is_imputer_folder(folder / FOLDER):
            raise OutputError(f"{folder} exists and is not a model. Give --out a new folder.")
        if not overwrite:
            raise OutputError(f"{folder} exists. Add --overwrite, or give --out a new folder.")
        if others := [n for n in names if n not in _OURS and not n.startswith(STAGE_PREFIX)]:
            raise OutputError(
                f"{folder} holds {others[0]!r}, which --overwrite would delete. "
                "Move it, or give --out a new folder."
            )
