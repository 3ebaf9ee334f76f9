"""The studies' tables, and sentences that are drawn once so that every system gets the same."""

import tempfile
import time
from functools import partial
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from nltk.stem.snowball import SnowballStemmer

from oov_vectors.corpus.documents import Corpus
from oov_vectors.settings import Settings
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table

from ..jobs import Figures, Job
from ..material import SENTENCES, Material
from ..tables import read_source, tested_words, write_parts
from ..workspace import Workspace
from .systems import load_table

N_COMMON = 100_000
# The rest are gensim's defaults, such as a width of 100.
SKIPGRAM = {"sg": 1, "epochs": 3, "workers": 1, "seed": 0}


def benchmark_words(material: Material) -> set[str]:
    """Those of the similarity sets, the analogies and Card-660."""
    analogous = {word.lower() for question in material.analogies for word in question}
    sets = [*material.similarity_sets.values(), material.card660]
    return analogous | {word for pairs in sets for pair in pairs for word in pair[:2]}


def tested_stems(full: Table, material: Material) -> set[str]:
    """The test words, and those that share a stem with one of CRW's rare words."""
    stem = SnowballStemmer("english").stem
    rare_stems = set(map(stem, material.rare_words.sentences))
    return tested_words(full, material) | {key for key in full.keys if stem(key) in rare_stems}


def write_tables(workspace: Workspace) -> Figures:
    full, material = read_source(workspace), Material(workspace)
    tested = tested_words(full, material)
    parts = {
        "full": (set(), None),
        "heldout": (tested, None),
        "common": (tested, N_COMMON),
        "common-nobench": (benchmark_words(material), N_COMMON),
        "common-nostems": (tested_stems(full, material), N_COMMON),
        "few": (tested, 30_000),
    }
    return write_parts(full, parts, workspace)


def train_table(kind: type[Word2Vec], workspace: Workspace) -> tuple[KeyedVectors, float]:
    """:returns: The vectors, and the CPU seconds that they took."""
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        text = Path(folder, "corpus.txt")
        with text.open("w", encoding="utf-8") as file:
            for sentence in Corpus(workspace.corpus).sentences("en"):
                print(*map(str.lower, sentence), file=file)
        began = time.process_time()
        return kind(corpus_file=str(text), **SKIPGRAM).wv, time.process_time() - began


def write_skipgram_tables(workspace: Workspace) -> Figures:
    """From the corpus, as both papers' are."""
    vectors, seconds = train_table(Word2Vec, workspace)
    full, material = read_table(vectors), Material(workspace)
    parts = {
        "skipgram": (set(), None),
        "skipgram-few": (set(), 20_000),
        "skipgram-nobench": (benchmark_words(material), None),
        "skipgram-nostems": (tested_stems(full, material), None),
    }
    return {"rows": write_parts(full, parts, workspace), "cpu_seconds": seconds}


def draw_contexts(table: str, workspace: Workspace) -> Figures:
    lexicon, _ = load_table(table, workspace, with_contexts=False)
    per_word = Settings().contexts_per_word
    sample = Corpus(workspace.corpus).sample(lexicon, lang="en", per_word=per_word, seed=0)
    workspace.keep(table, sample)
    return {"words": int((sample.sizes[: len(lexicon)] > 0).sum())}


JOBS = [
    Job("tables", write_tables),
    Job("skipgram", write_skipgram_tables),
    SENTENCES,
    *(
        Job(f"contexts/{table}", partial(draw_contexts, table), ("tables",))
        for table in ("common", "common-nobench", "common-nostems", "few")
    ),
    Job("contexts/skipgram-nostems", partial(draw_contexts, "skipgram-nostems"), ("skipgram",)),
]
