"""The tables that models are fitted on, each lacking the words that it is tested on."""

from collections.abc import Mapping

import numpy as np

from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table

from .jobs import Figures
from .material import Material
from .workspace import Workspace


def read_source(workspace: Workspace) -> Table:
    """With one lower-cased key for each row."""
    table, rows = read_table(workspace.source), {}
    for position in np.sort(np.unique(table.key_rows, return_index=True)[1]):
        rows.setdefault(table.keys[position].lower(), table.key_rows[position])
    return Table.of(rows, table.vectors[list(rows.values())])


def tested_words(full: Table, material: Material) -> set[str]:
    return {*material.test_words(full.keys), *material.rare_words.sentences}


def write_parts(
    full: Table, parts: Mapping[str, tuple[set[str], int | None]], workspace: Workspace
) -> Figures:
    """:param parts: By name, the words to remove, and how many of the others to keep.
    :returns: Each table's number of rows.
    """
    sizes = {}
    for name, (removed, limit) in parts.items():
        kept = [key for key in full.keys if key not in removed][:limit]
        write_table(Table.of(kept, full.lookup(kept)), workspace.table(name))
        sizes[name] = len(kept)
    return sizes
