"""Changing what a model folder remembers, together with the exports that it has."""

from collections.abc import Callable
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

import numpy as np

from .adapters.additions import additions, remembered_words
from .errors import ModelError, OutputError, TableError
from .exporting import PIPELINE, REPORT, VECTORS, Rows, require_exportable, saved_rows, write_folder
from .io.atomic import reserved
from .memory.forgetting import Names
from .persistence.folder import FOLDER, find_imputer, is_imputer_folder, save_imputer
from .persistence.formats import AnyFitted, Fitted
from .tables.gensim_files import read_saved
from .tables.table import Table, in_same_space

_EXPORTS = (VECTORS, PIPELINE, REPORT)


def save(imputer: Fitted, path: Path, load: Callable[[Path], Fitted]) -> None:
    """:meth:`Imputer.save`."""
    inner = path if is_imputer_folder(path) else path / FOLDER
    if not (is_imputer_folder(inner) and _has_exports(inner)):
        save_imputer(imputer, inner)
        return
    try:
        with reserved(inner.absolute().parent):  # to wait for another writer would undo its work
            update(inner, load, lambda _: imputer)
    except (ModelError, TableError) as error:
        raise OutputError(
            f"The exports beside {inner} cannot be brought along: {error} Or replace the whole "
            "folder with `oov_vectors.export(imputer, DIR, overwrite=True)`."
        ) from error


def update(
    folder: Path,
    load: Callable[[Path], AnyFitted],
    change: Callable[[AnyFitted], AnyFitted],
    *,
    out: Path | None = None,
    overwrite: bool = False,
    trust_pickle: bool = False,
    **options: Any,
) -> tuple[AnyFitted, AnyFitted]:
    """Replace the folder in one step, after any other process that is doing the same.

    :param out: Write there instead.
    :param options: Changes to the folder's :class:`Rows`. A higher count takes no row away.
    :returns: The imputer before and after.
    """
    inner = find_imputer(folder).absolute()
    folder = inner.parent if inner.name == FOLDER else inner
    in_place = out is None or out.resolve() == folder.resolve()
    overwrite |= in_place
    with reserved(out or folder, wait=in_place) as target:
        if in_place and not _has_exports(inner):
            after = change(before := load(folder))
            save_imputer(after, inner)
            return before, after
        gensim, spacy = (folder / VECTORS).exists(), (folder / PIPELINE).exists()
        require_exportable(target, gensim=gensim, spacy=spacy, overwrite=overwrite)
        after = change(before := load(folder))
        new, rows = None, saved_rows(folder)
        if gensim:
            old = read_export(folder / VECTORS, after.table, trust_pickle=trust_pickle)
            saved = rows or _as_exported(old, before)
            rows = saved._replace(**options)
            rows = rows._replace(min_count=min(rows.min_count, saved.min_count))
            kept, new = _extra_keys(old, before, after), additions(after, **rows._asdict())
            # The kept keys stay in their places, with their new rows if they have any.
            new = new.extended(old.only(kept)).only(list(dict.fromkeys([*kept, *new.keys])))
        write_folder(after, target, new, rows, spacy=spacy, overwrite=overwrite, before=before)
    return before, after


def _has_exports(inner: Path) -> bool:
    inner = inner.absolute()
    return inner.name == FOLDER and any(inner.with_name(name).exists() for name in _EXPORTS)


def _as_exported(export: Table, imputer: Fitted) -> Rows:
    """The options that an earlier release did not save, as far as its rows show them."""
    terms = imputer.terms
    typos = [word for word in terms if terms[word].correction and word in export]
    literal = imputer.predictor.run(typos, correct_typos=False).vectors
    is_literal = bool(typos) and np.allclose(export.lookup(typos), literal, atol=1e-3)
    absent = [t for w, t in terms.items() if w not in export and t.count > 1 and not t.correction]
    least = 1.0 if export.confidences is None else float(export.confidences.min())
    was_strict = 0 < max((term.confidence for term in absent), default=0) < least < 1
    return Rows(1, least if was_strict else 0.0, not is_literal)


def _extra_keys(export: Table, before: Fitted, after: Fitted) -> list[str]:
    """Those that ``augment`` added, and that nobody has asked to forget."""
    if None in (forgotten := after.memory.forgotten):
        return []
    names = Names(chain(*filter(None, forgotten)), after.lexicon)
    remembered = set(remembered_words(before, 0))
    keys = (key for key in export.keys if key not in after.table and key not in remembered)
    return list(filterfalse(names.are_in, keys))


def read_export(path: Path, table: Table, *, trust_pickle: bool) -> Table:
    """A folder's ``vectors.kv``: the table, and the rows that it has gained so far."""
    export = read_saved(path, trust_pickle=trust_pickle)
    if not in_same_space(table, export):
        raise TableError(f"{path} is not this model's table. Move it out of the folder.")
    return export
