"""The tables that the shipped weights learn from, without any word that a benchmark tests on."""

import zlib
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

import numpy as np
from gensim.models import Word2Vec

from oov_vectors.corpus.documents import Corpus
from oov_vectors.evaluation.datasets import read_pairs, read_rare_words
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.table import Table

from ..material import SIMILARITY_SETS

_NARROW_ROWS, _NARROW_WIDTH = 60_000, 50
_CORPUS_FILES = 5


def tested_words(data: Path) -> set[str]:
    """Those of the similarity sets, and the rare words of both halves of CRW."""
    pairs = [p for name in SIMILARITY_SETS for p in read_pairs(data / f"similarity/{name}.txt")]
    rare = [
        w for name in ("562", "dev") for w in read_rare_words(data / f"crw/crw-{name}").sentences
    ]
    return {word.lower() for pair in pairs for word in pair[:2]}.union(rare)


def without_tested(table: Table, tested: Container[str]) -> Lexicon:
    """A row goes if any of its keys is listed, or has a hash by which benchmarks hide words."""
    lexicon = Lexicon.of(table, table.lang)
    words = [word.lower() for word in lexicon.words]
    hashes = np.array([zlib.crc32(word.encode(errors="replace")) for word in words])
    is_tested = (hashes % 10 == 0) | (hashes % 50 == 1) | [word in tested for word in words]
    # A pruned table's rows are its commonest words'. The others only point to them.
    gone = lexicon.rows[lexicon.row_owners[is_tested[lexicon.row_owners]]]
    return lexicon.subset(~is_tested & ~np.isin(lexicon.rows, gone))


def narrowed(lexicon: Lexicon) -> Lexicon:
    """Its commonest words, in their principal directions: a small table of another width."""
    rows = lexicon.centred(np.arange(min(len(lexicon), _NARROW_ROWS)))
    axes = np.linalg.eigh(rows.T @ rows)[1][:, -_NARROW_WIDTH:]
    table = Table.of(lexicon.words[: len(rows)], rows @ axes)
    return Lexicon.of(replace(table, lang=lexicon.table.lang))


def word2vec(corpus: Path) -> Table:
    """A table as people train their own: small, noisy and in lower case."""
    text = Corpus(sorted(corpus.iterdir())[:_CORPUS_FILES], workers=1).sentences("en")
    sentences = [[token.lower() for token in sentence] for sentence in text]
    vectors = Word2Vec(sentences, vector_size=100, epochs=3, workers=1).wv
    return replace(Table.of(vectors.index_to_key, vectors.vectors), lang="en")
