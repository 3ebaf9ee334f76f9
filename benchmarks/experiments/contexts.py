"""Sentences from the corpus, drawn once so that every system gets the same."""

import pickle
from functools import partial

from oov_vectors.corpus.documents import Corpus
from oov_vectors.settings import Settings
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.read import read_table

from ..jobs import Figures, Job
from ..material import Material
from ..workspace import Workspace


def for_training(table: str, workspace: Workspace) -> Figures:
    lexicon = Lexicon.of(read_table(workspace.table(table)))
    per_word = Settings().contexts_per_word
    sample = Corpus(workspace.corpus).sample(lexicon, lang="en", per_word=per_word, seed=0)
    _keep(sample, table, workspace)
    return {"words": int((sample.sizes[: len(lexicon)] > 0).sum())}


def for_testing(workspace: Workspace) -> Figures:
    material, keys = Material(workspace), read_table(workspace.table("full")).keys
    sentences = material.draw_sentences(material.test_words(keys))
    _keep(sentences, "test-words", workspace)
    return {"words": len(sentences)}


def _keep(drawn: object, name: str, workspace: Workspace) -> None:
    workspace.contexts(name).parent.mkdir(exist_ok=True)
    workspace.contexts(name).write_bytes(pickle.dumps(drawn))


JOBS = [
    Job("contexts/test-words", for_testing, needs=("tables",)),
    *(
        Job(f"contexts/{table}", partial(for_training, table), needs=("tables",))
        for table in ("common", "common-nobench", "common-nostems", "few")
    ),
    Job("contexts/skipgram-nostems", partial(for_training, "skipgram-nostems"), ("skipgram",)),
]
