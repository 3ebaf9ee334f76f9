"""The tables that models are fitted on, each lacking the words that it is tested on."""

from collections.abc import Iterable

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
    rare = set(material.rare_words.sentences)
    tested = {*material.test_words(full.keys), *rare}
    similar = _words_of(material.similarity_sets.values())
    analogous = {word.lower() for question in material.analogies for word in question}
    stem = SnowballStemmer("english").stem
    rare_stems = set(map(stem, rare))
    same_stem = {key for key in full.keys if stem(key) in rare_stems}
    sizes = {}
    for name, (removed, limit) in {
        "full": (set(), None),
        "heldout": (tested, None),
        "nobench": (similar, None),
        "common": (tested, N_COMMON),
        "common-nobench": (similar | analogous | _words_of([material.card660]), N_COMMON),
        "common-nostems": (tested | same_stem, N_COMMON),
        "few": (tested, N_FEW),
    }.items():
        kept = [key for key in full.keys if key not in removed][:limit]
        write_table(Table.of(kept, full.lookup(kept)), workspace.table(name))
        sizes[name] = len(kept)
    return sizes


def _lower_cased(table: Table) -> Table:
    """One lower-cased key for each row."""
    rows: dict[str, int] = {}
    for position in np.sort(np.unique(table.key_rows, return_index=True)[1]):
        rows.setdefault(table.keys[position].lower(), table.key_rows[position])
    return Table.of(rows, table.vectors[list(rows.values())])


def _words_of(sets: Iterable[list[RatedPair]]) -> set[str]:
    return {word for pairs in sets for pair in pairs for word in (pair.first, pair.second)}


JOBS = [Job("tables", write_tables)]
