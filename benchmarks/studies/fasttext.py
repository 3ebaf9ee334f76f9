"""fastText against word2vec with fusion, both trained from nothing on the same corpus."""

import time
from collections.abc import Callable
from operator import itemgetter
from statistics import fmean

from gensim.models import FastText, KeyedVectors
from scipy.stats import spearmanr

import oov_vectors
from oov_vectors._util.arrays import Floats, cosines, unit
from oov_vectors.evaluation.tasks import RatedPair

from ..jobs import Figures, Job, Results
from ..material import Material
from ..pages import ranked, table
from ..workspace import Workspace
from .inputs import train_table
from .systems import train


def score(kv: KeyedVectors, look_up: Callable[[list[str]], Floats], material: Material) -> Figures:
    """Percentages. Words in the table keep their rows."""

    def correlation(pairs: list[RatedPair]) -> float:
        firsts, seconds, ratings = map(list, zip(*pairs, strict=True))
        return 100 * spearmanr(cosines(look_up(firsts), look_up(seconds)), ratings).statistic

    known = kv.key_to_index
    typos = {t: w for t, w in material.corrections.items() if t not in known and w in known}
    nearest = (look_up(list(typos)) @ unit(kv.vectors).T).argmax(1)
    similarities = {name: correlation(pairs) for name, pairs in material.similarity_sets.items()}
    return similarities | {
        "mean": fmean(similarities.values()),
        "card660": correlation(material.card660),
        "typos": 100 * fmean(nearest == [known[word] for word in typos.values()]),
    }


def with_subwords(workspace: Workspace) -> Figures:
    kv, seconds = train_table(FastText, workspace)
    return score(kv, kv.__getitem__, Material(workspace)) | {"cpu_seconds": seconds}


def with_fusion(workspace: Workspace) -> Figures:
    kv, material = KeyedVectors.load(str(workspace.table("skipgram"))), Material(workspace)
    seconds = Results(workspace.results)["skipgram"]["cpu_seconds"]
    began = time.process_time()
    imputer = oov_vectors.fit(kv, device="cpu")
    fitting = time.process_time() - began
    zeros, _ = train("zeros", {}, imputer.lexicon, None)
    return {
        "zeros": score(kv, zeros.impute, material) | {"cpu_seconds": seconds},
        "fusion": score(kv, imputer.impute, material) | {"cpu_seconds": seconds + fitting},
    }


def fasttext(results: Results) -> str:
    systems = {
        "word2vec, with zeros": results["fasttext/word2vec"]["zeros"],
        "word2vec, with `fusion`": results["fasttext/word2vec"]["fusion"],
        "fastText": results["fasttext/fasttext"],
    }
    scores = itemgetter("mean", "rareword", "card660", "typos")
    rows = ranked({name: scores(found) for name, found in systems.items()})
    for row, found in zip(rows, systems.values(), strict=True):
        row.append(found["cpu_seconds"] / 60)
    header = ["Six similarity sets", "RareWord", "Card-660", "Typos corrected, %", "CPU minutes"]
    return table(["", *header], rows)


JOBS = [
    Job("fasttext/fasttext", with_subwords),
    Job("fasttext/word2vec", with_fusion, ("skipgram",)),
]
TABLES = (fasttext,)
