"""Quality on words that a model has never seen. docs/benchmarks.md describes the suites.

python benchmarks/suites.py tables en_core_web_lg WORK --data DATA
oov-vectors fit WORK/heldout.kv --corpus DATA/corpus --out MODEL
python benchmarks/suites.py score WORK MODEL --data DATA
"""

import argparse
import json
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import spearmanr

import oov_vectors
from oov_vectors.arrays import Floats, cosines
from oov_vectors.evaluation.datasets import RatedPair, read_pairs, read_rare_words
from oov_vectors.evaluation.neighbours import nearest_words
from oov_vectors.evaluation.tasks import score_rare_words, score_similarity
from oov_vectors.lexicon import Lexicon
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table
from oov_vectors.text.corpus import Corpus
from oov_vectors.text.files import read_lines

SIMILARITY_SETS = ("rareword", "men", "simlex999", "rel353", "simverb3500", "mturk771")
N_SENTENCES = 8


class Material:
    """The test words and data sets of the test split, or of the tuning split."""

    def __init__(self, data: Path, *, dev: bool) -> None:
        self.data, self.dev = data, dev
        self.rare_words = read_rare_words(data / "crw" / ("crw-dev" if dev else "crw-562"))

    def test_words(self, table: Table) -> list[str]:
        return [key for key in table.keys if zlib.crc32(key.encode()) % 100 == self.dev]

    def similarity_sets(self) -> dict[str, list[RatedPair]]:
        return {name: read_pairs(self.data / f"similarity/{name}.txt") for name in SIMILARITY_SETS}

    def corrections(self) -> dict[str, str]:
        lines = read_lines(self.data / "misspellings/wikipedia.dat")
        pairs = (line.lower().split("->") for line in lines if line)
        return {typo: word for typo, word in pairs if zlib.crc32(word.encode()) % 2 == self.dev}

    def sentences(self, words: list[str]) -> dict[str, list[list[str]]]:
        """A random few for each word that has enough."""
        wanted, found = set(words), defaultdict(list)
        for sentence in Corpus(self.data / "corpus").sentences("en"):
            for word in wanted.intersection(map(str.lower, sentence)) if sentence[5:] else ():
                found[word].append(sentence)
        rng = np.random.default_rng(0)
        return {
            word: [group[n] for n in rng.choice(len(group), N_SENTENCES, replace=False)]
            for word, group in sorted(found.items())
            if len(group) >= N_SENTENCES
        }


def write_tables(source: str, work: Path, material: Material) -> None:
    """Write the table with one lower-cased key per row: whole, and less each group of words."""
    table = read_table(source)
    first_keys = np.sort(np.unique(table.key_rows, return_index=True)[1])
    rows: dict[str, int] = {}
    for position in first_keys:
        rows.setdefault(table.keys[position].lower(), table.key_rows[position])
    full = Table.of(rows, table.vectors[list(rows.values())])
    pairs = [pair for pairs in material.similarity_sets().values() for pair in pairs]
    for name, removed in {
        "full": set(),
        "heldout": {*material.test_words(full), *material.rare_words.sentences},
        "nobench": {word.lower() for pair in pairs for word in pair[:2]},
    }.items():
        kept = [key for key in full.keys if key not in removed]
        write_table(Table.of(kept, full.lookup(kept)), work / f"{name}.kv")


def score(imputer: oov_vectors.Imputer, full: Table, material: Material) -> dict[str, Any]:
    """The suites whose words the model's table lacks."""
    words, sets = material.test_words(full), material.similarity_sets()
    if not any(
        word.lower() in imputer for pairs in sets.values() for pair in pairs for word in pair[:2]
    ):
        found = {
            n: score_similarity(imputer, p, impute_all=False)["spearman"] for n, p in sets.items()
        }
        return {"similarity": found | {"mean": np.mean(list(found.values()))}}
    if any(word in imputer for word in words):
        raise SystemExit("The model knows test words. Fit it on heldout.kv or nobench.kv.")
    lexicon: Lexicon = imputer.parts.lexicon

    def fits(words: list[str], contexts: Any = None) -> Floats:
        return cosines(
            imputer.impute(words, contexts) - lexicon.mean, full.lookup(words) - lexicon.mean
        )

    real, claimed = fits(words), imputer.confidence(words)
    gaps = [abs((claimed - real)[tenth].mean()) for tenth in np.array_split(claimed.argsort(), 10)]
    typos = {t: w for t, w in material.corrections().items() if t not in full and w in imputer}
    nearest = [best.text for [best] in nearest_words(lexicon, imputer.impute(typos), 1)]
    sentences = material.sentences(words)
    pairs = [pair for pair in material.rare_words.pairs if pair.first in full]
    rare_words = score_rare_words(
        imputer,
        material.rare_words._replace(pairs=pairs),
        partners=full.lookup(pair.first for pair in pairs),
        counts=(0, 1, 128),
    )
    return {
        "form": real.mean(),
        "confidence": {"spearman": spearmanr(claimed, real).statistic, "worst_tenth": max(gaps)},
        "typos": np.mean(np.array(nearest) == list(typos.values())),
        "context": {
            count: fits(list(sentences), [group[:count] for group in sentences.values()]).mean()
            for count in (0, 1, N_SENTENCES)
        },
        "crw": rare_words["spearman_by_contexts"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("command", choices=["tables", "score"])
    parser.add_argument("first", metavar="TABLE|WORK")
    parser.add_argument("second", metavar="WORK|MODEL", type=Path)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--dev", action="store_true", help="use the tuning split")
    arguments = parser.parse_args()
    material = Material(arguments.data, dev=arguments.dev)
    if arguments.command == "tables":
        write_tables(arguments.first, arguments.second, material)
        return
    scores = score(
        oov_vectors.load(arguments.second), read_table(Path(arguments.first, "full.kv")), material
    )
    print(json.dumps(scores, indent=1, default=float))


if __name__ == "__main__":
    main()
