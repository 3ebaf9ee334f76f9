"""fastText against word2vec with fusion, both trained from nothing on the same corpus."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

from gensim.models import FastText, KeyedVectors, Word2Vec
from scipy.stats import spearmanr

import oov_vectors
from oov_vectors._util.arrays import Floats, cosines, unit
from oov_vectors.evaluation.datasets import RatedPair
from oov_vectors.text.corpus import Corpus

from ..jobs import Figures, Job
from ..material import Material
from ..systems import train
from ..workspace import Workspace

# Skip-gram, fastText's own default. The rest are gensim's defaults, such as a width of 100.
TRAINING = {"sg": 1, "epochs": 3, "workers": 1, "seed": 0}


def train_table(kind: type[Word2Vec], workspace: Workspace) -> tuple[KeyedVectors, float]:
    """:returns: The vectors, and the CPU seconds that they took."""
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        text = Path(folder, "corpus.txt")
        with text.open("w", encoding="utf-8") as file:
            for sentence in Corpus(workspace.corpus).sentences("en"):
                print(*map(str.lower, sentence), file=file)
        began = time.process_time()
        return kind(corpus_file=str(text), **TRAINING).wv, time.process_time() - began


def score(
    table: KeyedVectors, look_up: Callable[[list[str]], Floats], material: Material
) -> Figures:
    """Percentages. Words in the table keep their rows."""

    def correlation(pairs: list[RatedPair]) -> float:
        firsts, seconds, ratings = map(list, zip(*pairs, strict=True))
        return 100 * spearmanr(cosines(look_up(firsts), look_up(seconds)), ratings).statistic

    known = table.key_to_index
    typos = {t: w for t, w in material.corrections.items() if t not in known and w in known}
    nearest = (look_up(list(typos)) @ unit(table.vectors).T).argmax(1)
    similarities = {name: correlation(pairs) for name, pairs in material.similarity_sets.items()}
    return similarities | {
        "mean": fmean(similarities.values()),
        "card660": correlation(material.card660),
        "typos": 100 * fmean(nearest == [known[word] for word in typos.values()]),
    }


def with_subwords(workspace: Workspace) -> Figures:
    table, seconds = train_table(FastText, workspace)
    return score(table, table.__getitem__, Material(workspace)) | {"cpu_seconds": seconds}


def with_fusion(workspace: Workspace) -> Figures:
    (table, seconds), material = train_table(Word2Vec, workspace), Material(workspace)
    began = time.process_time()
    imputer = oov_vectors.fit(table, device="cpu")
    fitting = time.process_time() - began
    zeros, _ = train("zeros", {}, imputer.parts.lexicon, None)
    return {
        "zeros": score(table, zeros.impute, material) | {"cpu_seconds": seconds},
        "fusion": score(table, imputer.impute, material) | {"cpu_seconds": seconds + fitting},
        "held_out": imputer.report["cosine"],
    }


JOBS = [Job("fasttext/fasttext", with_subwords), Job("fasttext/word2vec", with_fusion)]
