"""The tables that the shipped weights learn from, without any word that a benchmark tests on."""

import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from oov_vectors.corpus.documents import Corpus
from oov_vectors.evaluation.tasks import read_pairs, read_rare_words
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.table import Table

from ..material import SIMILARITY_SETS

_NARROW_WIDTH = 50
_CORPUS_FILES = 5


class Tested:
    """The words whose rows benchmarks hide: by their hashes, or as those of a data set."""

    def __init__(self, data: Path) -> None:
        pairs = [p for name in SIMILARITY_SETS for p in read_pairs(data / f"similarity/{name}.txt")]
        self._listed = {word.lower() for pair in pairs for word in pair[:2]}
        for half in ("562", "dev"):
            self._listed.update(read_rare_words(data / f"crw/crw-{half}").sentences)

    def __contains__(self, word: str) -> bool:
        checksum = zlib.crc32(word.lower().encode(errors="replace"))
        return checksum % 10 == 0 or checksum % 50 == 1 or word.lower() in self._listed


def without_tested(table: Table, tested: Tested) -> Lexicon:
    lexicon = Lexicon.of(table, table.lang)
    is_tested = np.array([word in tested for word in lexicon.words])
    # A pruned table's rows are its commonest words'. The others only point to them.
    gone = lexicon.rows[lexicon.row_owners[is_tested[lexicon.row_owners]]]
    return lexicon.subset(~is_tested & ~np.isin(lexicon.rows, gone))


def narrowed(lexicon: Lexicon, n_rows: int) -> Lexicon:
    """Its commonest words, in their principal directions: a small table of another width."""
    rows = lexicon.centred(np.arange(min(len(lexicon), n_rows)))
    axes = np.linalg.eigh(rows.T @ rows)[1][:, -_NARROW_WIDTH:]
    table = Table.of(lexicon.words[: len(rows)], rows @ axes)
    return Lexicon.of(replace(table, lang=lexicon.table.lang))


def word2vec(corpus: Path) -> Table:
    """A table as people train their own: small, noisy and in lower case."""
    text = Corpus(sorted(corpus.iterdir())[:_CORPUS_FILES], workers=1).sentences("en")
    sentences = [[token.lower() for token in sentence] for sentence in text]
    vectors = Word2Vec(sentences, vector_size=100, epochs=3, workers=1).wv
    return replace(Table.of(vectors.index_to_key, vectors.vectors), lang="en")
