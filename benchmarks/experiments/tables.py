"""The tables that models are fitted on, each lacking the words that it is tested on."""

from collections.abc import Iterable, Mapping

import numpy as np
from nltk.stem.snowball import SnowballStemmer

from oov_vectors.evaluation.datasets import RatedPair
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table

from ..jobs import Figures, Job
from ..material import Material
from ..workspace import Workspace

N_COMMON = 100_000
N_FEW = 30_000


def write_tables(workspace: Workspace) -> Figures:
    """:returns: Each table's number of rows."""
    full, material = _lower_cased(read_table(workspace.source)), Material(workspace)
    tested = {*material.test_words(full.keys), *material.rare_words.sentences}
    parts = {
        "full": (set(), None),
        "heldout": (tested, None),
        "nobench": (_words_of(material.similarity_sets.values()), None),
        "common": (tested, N_COMMON),
        "common-nobench": (benchmark_words(material), N_COMMON),
        "common-nostems": (tested | same_stem_words(full.keys, material), N_COMMON),
        "few": (tested, N_FEW),
    }
    return write_parts(full, parts, workspace)


def write_parts(
    full: Table, parts: Mapping[str, tuple[set[str], int | None]], workspace: Workspace
) -> Figures:
    """:param parts: By name, the words to remove, and how many of the others to keep."""
    sizes = {}
    for name, (removed, limit) in parts.items():
        kept = [key for key in full.keys if key not in removed][:limit]
        write_table(Table.of(kept, full.lookup(kept)), workspace.table(name))
        sizes[name] = len(kept)
    return sizes


def benchmark_words(material: Material) -> set[str]:
    """Those of the similarity sets, the analogies and Card-660."""
    analogous = {word.lower() for question in material.analogies for word in question}
    return analogous | _words_of([*material.similarity_sets.values(), material.card660])


def same_stem_words(keys: Iterable[str], material: Material) -> set[str]:
    """Those that share a stem with one of CRW's rare words."""
    stem = SnowballStemmer("english").stem
    rare_stems = set(map(stem, material.rare_words.sentences))
    return {key for key in keys if stem(key) in rare_stems}


def _lower_cased(table: Table) -> Table:
    """One lower-cased key for each row."""
    rows: dict[str, int] = {}
    for position in np.sort(np.unique(table.key_rows, return_index=True)[1]):
        rows.setdefault(table.keys[position].lower(), table.key_rows[position])
    return Table.of(rows, table.vectors[list(rows.values())])


def _words_of(sets: Iterable[list[RatedPair]]) -> set[str]:
    return {word for pairs in sets for pair in pairs for word in (pair.first, pair.second)}


JOBS = [Job("tables", write_tables)]
