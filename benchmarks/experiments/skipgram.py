"""A skip-gram table from the corpus, as both papers have, and the parts of it that tests need."""

import tempfile
import time
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec

from oov_vectors.corpus.documents import Corpus
from oov_vectors.tables.read import read_table

from ..jobs import Figures, Job
from ..material import Material
from ..workspace import Workspace
from .tables import benchmark_words, same_stem_words, write_parts

# The rest are gensim's defaults, such as a width of 100.
TRAINING = {"sg": 1, "epochs": 3, "workers": 1, "seed": 0}
N_FEW = 20_000


def train_table(kind: type[Word2Vec], workspace: Workspace) -> tuple[KeyedVectors, float]:
    """:returns: The vectors, and the CPU seconds that they took."""
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        text = Path(folder, "corpus.txt")
        with text.open("w", encoding="utf-8") as file:
            for sentence in Corpus(workspace.corpus).sentences("en"):
                print(*map(str.lower, sentence), file=file)
        began = time.process_time()
        return kind(corpus_file=str(text), **TRAINING).wv, time.process_time() - began


def write_tables(workspace: Workspace) -> Figures:
    vectors, seconds = train_table(Word2Vec, workspace)
    full, material = read_table(vectors), Material(workspace)
    tested = {*material.test_words(full.keys), *material.rare_words.sentences}
    parts = {
        "skipgram": (set(), None),
        "skipgram-few": (set(), N_FEW),
        "skipgram-nobench": (benchmark_words(material), None),
        "skipgram-nostems": (tested | same_stem_words(full.keys, material), None),
    }
    return {"rows": write_parts(full, parts, workspace), "cpu_seconds": seconds}


JOBS = [Job("skipgram", write_tables)]
