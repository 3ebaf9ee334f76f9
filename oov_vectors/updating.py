"""Changing what a model folder remembers, together with the exports that it has."""

from collections.abc import Callable
from pathlib import Path

from .adapters.additions import additions
from .errors import OutputError
from .exporting import PIPELINE, REPORT, VECTORS, require_exportable, write_folder
from .imputer import Imputer, load
from .io.atomic import reserved
from .persistence.folder import FOLDER, find_imputer
from .tables.read import read_table
from .tables.table import Table, in_same_space


def update(
    folder: Path,
    change: Callable[[Imputer], Imputer],
    *,
    out: Path | None = None,
    overwrite: bool = False,
    min_confidence: float = 0.0,
    correct_typos: bool = True,
    is_forgotten: Callable[[str], bool] = lambda _: False,
    trust_pickle: bool = False,
) -> tuple[Imputer, Imputer]:
    """Replace the folder in one step, after any other process that is doing the same.

    :param out: Write there instead.
    :param is_forgotten: For the rows that were added to ``vectors.kv`` earlier. The others stay.
    :returns: The imputer before and after.
    """
    inner = find_imputer(folder)
    folder = inner.parent if inner.name == FOLDER else inner
    in_place = out is None or out.resolve() == folder.resolve()
    with reserved(out or folder, wait=in_place) as target:
        gensim, spacy, report = ((folder / name).exists() for name in (VECTORS, PIPELINE, REPORT))
        is_bare = in_place and not (gensim or spacy or report)  # as Imputer.save writes it
        if not is_bare:
            require_exportable(target, gensim=gensim, spacy=spacy, overwrite=overwrite or in_place)
        after = change(before := load(folder))
        if is_bare:
            after.save(folder)
            return before, after
        table = None
        if gensim:
            new = additions(after, (), None, correct_typos, min_confidence)
            old = read_export(folder / VECTORS, after.table, trust_pickle=trust_pickle)
            kept = [key for key in old.keys if key not in after and not is_forgotten(key)]
            table = after.table.extended(_merged(old, kept, new))
        write_folder(after, target, table, spacy=spacy, overwrite=overwrite or in_place)
    return before, after


def read_export(path: Path, table: Table, *, trust_pickle: bool) -> Table:
    """A folder's ``vectors.kv``: the table, and the rows that it has gained so far."""
    export = read_table(path, trust_pickle=trust_pickle)
    if not in_same_space(table, export):
        raise OutputError(f"{path} is not this model's table. Move it out of the folder.")
    return export


def _merged(old: Table, kept: list[str], new: Table) -> Table:
    """The kept keys in their places and then the others, with their new rows if they have any."""
    return new.extended(old.only(kept)).only(list(dict.fromkeys([*kept, *new.keys])))
