"""Speed with the corpus's memory, each figure against a yardstick from the same run."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

import numpy as np
import spacy
from gensim.models.fasttext import FastTextKeyedVectors

import oov_vectors

from ..jobs import Figures, Job, Results
from ..material import Material
from ..misspelling import Misspeller
from ..pages import table
from ..workspace import Workspace

N_TURNS = 15
N_NEW = 2_000
N_KNOWN = 20_000
N_SINGLES = 200
N_BUCKETS = 2_000_000
_FIRST_VECTOR = "import sys, oov_vectors; oov_vectors.load(sys.argv[1]).impute(['insulinomimetik'])"
_TITLES = {
    "batch": (f"{N_NEW:,} new words", "gensim's FastText"),
    "single": ("One new word", "gensim's FastText"),
    "known": (f"{N_KNOWN:,} known words", "A dict and one NumPy gather"),
    "start": ("A new process loads the model and answers", "`import numpy`"),
    "tweets": ("`en_core_web_lg` reads 500 tweets", "The same without the component"),
}


def race(ours: Callable[[Any], Any], theirs: Callable[[Any], Any], turns: Sequence[Any]) -> Figures:
    """Median seconds. Turns alternate, so that a machine whose speed drifts slows both alike."""
    seconds = {ours: [], theirs: []}
    for given in turns:
        for rival, taken in seconds.items():
            began = time.perf_counter()
            rival(given)
            taken.append(time.perf_counter() - began)
    return {"ours": median(seconds[ours][1:]), "yardstick": median(seconds[theirs][1:])}


def start(program: str, *arguments: object) -> None:
    command = [sys.executable, "-P", "-c", f"{program}; import os; os._exit(0)", *arguments]
    subprocess.run(command, check=True)


def measure(workspace: Workspace) -> Figures:
    """A new word is a random known one after an edit or two."""
    model, rng = workspace.model("corpus"), np.random.default_rng(0)
    imputer = oov_vectors.load(model)
    keys, rows = imputer.table.keys, np.array(imputer.table.vectors)
    row_of = dict(zip(keys, imputer.table.key_rows.tolist(), strict=True))
    known = [[keys[n] for n in turn] for turn in rng.integers(len(keys), size=(N_TURNS, N_KNOWN))]
    new = []
    for words in known:
        typos = Misspeller(words).misspell([word.lower() for word in words if len(word) > 2], rng)
        new.append([typo for typo in dict.fromkeys(typos) if typo not in imputer][:N_NEW])
    fasttext = FastTextKeyedVectors(imputer.width, min_n=3, max_n=6, bucket=N_BUCKETS)
    fasttext.vectors_ngrams = np.ones((N_BUCKETS, imputer.width), np.float32)
    nlp = spacy.load(workspace.source)
    nlp.add_pipe("oov_imputer", config={"model": str(model)})
    tweets = [" ".join(t.word for t in s) for s in Material(workspace).tagged("test", "pos/ark")]
    return {
        "batch": race(imputer.impute, fasttext.__getitem__, new),
        "single": race(imputer.impute, fasttext.__getitem__, [[w] for w in new[0][:N_SINGLES]]),
        "known": race(imputer.impute, lambda words: rows[[row_of[w] for w in words]], known),
        "start": race(
            lambda _: start(_FIRST_VECTOR, model), lambda _: start("import numpy"), range(N_TURNS)
        ),
        "tweets": race(
            lambda texts: list(nlp.pipe(texts)),
            lambda texts: list(nlp.pipe(texts, disable=["oov_imputer"])),
            [tweets] * N_TURNS,
        ),
    }


def speed(results: Results) -> str:
    rows = []
    for name, (task, rival) in _TITLES.items():
        ours, theirs = (1000 * results["speed"][name][side] for side in ("ours", "yardstick"))
        times = (f"{ms:,.{2 * (ms < 10)}f}" for ms in (ours, theirs))
        rows.append([task, rival, *times, ours / theirs, theirs / ours])
    return table(["Task", "Yardstick", "Ours, ms", "Its ms", "Time ratio", "Speed ratio"], rows, 2)


JOBS = [Job("speed", measure, ("costs/corpus",), alone=True)]
TABLES = (speed,)
