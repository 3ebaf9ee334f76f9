"""Tokens per CPU second and peak memory when sampling contexts from a corpus.

    python benchmarks/corpus_reading.py TABLE CORPUS --copies 10

Each further copy has its own unknown words, so that the vocabulary grows as in real text.
"""

import argparse
import json
import resource
import time
from collections.abc import Iterator
from pathlib import Path

from oov_vectors.lexicon import Lexicon
from oov_vectors.settings import Settings
from oov_vectors.tables.read import read_table
from oov_vectors.text.corpus import Corpus
from oov_vectors.text.sampling import sample_contexts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--copies", type=int, default=1)
    arguments = parser.parse_args()
    lexicon, n_tokens = Lexicon.of(read_table(arguments.table)), 0

    def sentences() -> Iterator[list[str]]:
        nonlocal n_tokens
        for copy in range(arguments.copies):
            for sentence in Corpus(arguments.corpus).sentences("en"):
                n_tokens += len(sentence)
                if copy:
                    sentence[0] = f"{sentence[len(sentence) // 2]}{copy}"
                yield sentence

    began = time.process_time()
    sample_contexts(sentences(), lexicon, per_word=Settings().contexts_per_word, seed=0)
    speed = round(n_tokens / (time.process_time() - began))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(json.dumps({"tokens": n_tokens, "tokens_per_second": speed, "peak_mib": peak}))


if __name__ == "__main__":
    main()
