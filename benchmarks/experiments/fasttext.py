"""fastText against word2vec with fusion, both trained from nothing on the same corpus."""

import json
import time
from collections.abc import Callable
from statistics import fmean

from gensim.models import FastText, KeyedVectors
from scipy.stats import spearmanr

import oov_vectors
from oov_vectors._util.arrays import Floats, cosines, unit
from oov_vectors.evaluation.datasets import RatedPair

from ..jobs import Figures, Job
from ..material import Material
from ..systems import train
from ..workspace import Workspace
from .skipgram import train_table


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
    table, material = KeyedVectors.load(str(workspace.table("skipgram"))), Material(workspace)
    seconds = json.loads(workspace.result("skipgram").read_bytes())["figures"]["cpu_seconds"]
    began = time.process_time()
    imputer = oov_vectors.fit(table, device="cpu")
    fitting = time.process_time() - began
    zeros, _ = train("zeros", {}, imputer.lexicon, None)
    return {
        "zeros": score(table, zeros.impute, material) | {"cpu_seconds": seconds},
        "fusion": score(table, imputer.impute, material) | {"cpu_seconds": seconds + fitting},
        "held_out": imputer.report["cosine"],
    }


JOBS = [
    Job("fasttext/fasttext", with_subwords),
    Job("fasttext/word2vec", with_fusion, ("skipgram",)),
]
