"""Rebuild the weights that the package ships: ``python -m benchmarks.pretraining --help``."""

import argparse
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from oov_vectors._util.arrays import Arrays
from oov_vectors._util.progress import Progress
from oov_vectors.corpus.documents import Corpus
from oov_vectors.evaluation.coverage import count_tokens
from oov_vectors.io.files import read_lines
from oov_vectors.models.fusion import spelling
from oov_vectors.retrieval.relatives import RelativeIndex
from oov_vectors.settings import Settings
from oov_vectors.spelling import scoring
from oov_vectors.spelling.pairs import SMALLEST_TABLE, Pairer
from oov_vectors.spelling.speller import Speller
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.ranking import zipf_frequencies
from oov_vectors.tables.read import read_table
from oov_vectors.training.loop import Trainer

from . import attention, speller
from .spellings import Spellings
from .tables import Tested, narrowed, without_tested, word2vec

_N_STEPS = 4000
_FIRST_WEIGHT, _DERIVED_WEIGHTS = 3, (0.4, 0.4, 0.7)  # for the speller, beside the other tables' 1


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the weights that the package ships.")
    parser.add_argument("tables", nargs="+", help="spaCy pipelines; the first is large and English")
    parser.add_argument("--data", type=Path, required=True, help="the benchmarks' data sets")
    parser.add_argument("--only", choices=["attention", "speller"])
    args = parser.parse_args()
    tested, trainer = Tested(args.data), Trainer(progress=Progress(visible=True))
    given = [without_tested(read_table(name), tested) for name in args.tables]
    derived = [without_tested(word2vec(args.data / "corpus"), tested), narrowed(given[0], 60_000)]
    if args.only != "speller":
        by_language: dict[str | None, Lexicon] = {}
        for lexicon in given:  # a language's second table is a pruned copy of its first
            by_language.setdefault(lexicon.table.lang, lexicon)
        lexicons = [*by_language.values(), *derived]
        _write(attention.train(lexicons, _N_STEPS, trainer), spelling.SHIPPED)
    if args.only != "attention":
        derived.append(narrowed(given[0], SMALLEST_TABLE))
        weights = [_FIRST_WEIGHT, *[1] * (len(given) - 1), *_DERIVED_WEIGHTS]
        tables = zip(_cases([*given, *derived], args.data, tested), weights, strict=True)
        _write(speller.train(list(tables), _N_STEPS, trainer), scoring.SHIPPED)


def _cases(
    lexicons: list[Lexicon], data: Path, tested: Tested
) -> Iterator[dict[str, speller.Cases]]:
    """Each table's, by kind. Only the tuning half of Wikipedia's misspellings is taught."""
    pairs, learners = (
        [tuple(line.lower().split("->")) for line in read_lines(path) if line]
        for path in (data / "misspellings/wikipedia.dat", data / "misspellings/birkbeck.dat")
    )
    taught = [(typo, word) for typo, word in pairs if zlib.crc32(word.encode()) % 2]
    untaught = {typo for typo, _ in {*pairs}.difference(taught).union(learners)}
    listed = untaught.union(typo for typo, _ in taught)
    corpus = Corpus(sorted((data / "corpus").iterdir()), workers=1)
    tokens = count_tokens(corpus, lexicons[0].table, "en")
    n_lacking = []
    for lexicon in lexicons:
        is_english, is_first = lexicon.table.lang == "en", lexicon is lexicons[0]
        if lexicon.is_unspaced:
            yield {}
            continue
        index = RelativeIndex.build(lexicon)
        frequencies = zipf_frequencies(lexicon.forms, lexicon.table.lang)
        pairer = Pairer(index.vocabulary, index, Pairer.measure(lexicon, index, frequencies))
        spellings = Spellings(lexicon, tokens if is_english else Counter(), frequencies)
        kinds = spellings.by_kind(taught if is_english else [], tested)
        sample = corpus.sample(lexicon, lang="en", per_word=2, seed=0) if is_first else None
        cases = {}
        for kind, examples in kinds.items():
            kept = [
                e for e in examples if e.text.lower() not in (listed if e.meant < 0 else untaught)
            ]
            if kept and (is_first or kind != "unlabelled"):
                cases[kind] = speller.cases_of(kept, Speller(pairer, Settings(), "xx"), sample)
        if is_english:  # the more right words a table lacks, the likelier a new word is right
            n_lacking.append(len(kinds["new_words"]))
            for kind in ("new_words", "new_names", "inflected"):
                cases[kind].shares[:] *= n_lacking[-1] / n_lacking[0]
        yield cases


def _write(weights: Arrays, path: Path) -> None:
    path.write_bytes(save({name: array.astype(np.float16) for name, array in weights.items()}))


if __name__ == "__main__":
    main()
