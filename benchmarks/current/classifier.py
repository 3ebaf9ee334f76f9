"""A classifier of banking77's questions, on each kind of features. Only the test set has typos."""

import csv
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import spacy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, ShuffleSplit

import oov_vectors
from oov_vectors.io.files import read_lines

from ..jobs import Figures, Job, Results
from ..metering import run_fit
from ..pages import table
from ..workspace import Workspace
from .pipelines import with_typos

N_SMALL = 30_000
PENALTIES = {"C": [1, 10, 100]}
_TITLES = {
    "tf-idf": "Character TF-IDF",
    "embed": "`embed`",
    "encode": "`encode`",
    "small": f"`embed`, on {N_SMALL:,} rows",
    "en-lg": "`en_core_web_lg` alone",
    "en-md": "`en_core_web_md` alone",
}


def features(kind: str, train: list[str], workspace: Workspace) -> tuple[Callable[..., Any], Any]:
    """:returns: The function from texts to features, and the MB of its table and model."""
    if kind == "tf-idf":
        vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
        return vectorizer.fit(train).transform, None
    if kind in workspace.pipelines:
        nlp = spacy.load(workspace.pipelines[kind])
        size = nlp.vocab.vectors.data.nbytes / 1e6
        return lambda texts: np.array([nlp.make_doc(text).vector for text in texts]), size
    if kind == "small":
        options = ("--limit", str(N_SMALL), "--no-gensim", "--no-spacy")
        size = run_fit(workspace.source, workspace.model(kind), *options)["folder_megabytes"]
        return oov_vectors.load(workspace.model(kind)).embed, size
    return getattr(oov_vectors.load(workspace.model("plain")).learn(train), kind), None


def measure(kind: str, workspace: Workspace) -> Figures:
    def read(split: str) -> list[list[str]]:
        lines = read_lines(workspace.data / f"textcat/banking77/{split}.csv.gz")
        _, *rows = csv.reader(f"{line}\n" for line in lines)
        return [[text for text, _ in rows], [label for _, label in rows]]

    (train, train_labels), (test, test_labels) = read("train"), read("test")
    noisy = [" ".join(words) for words in with_typos([text.split() for text in test], seed=0)]
    vectorise, size = features(kind, train, workspace)
    tuning = ShuffleSplit(1, test_size=0.2, random_state=0)
    classifier = GridSearchCV(LogisticRegression(max_iter=1000), PENALTIES, cv=tuning)
    classifier.fit(vectorise(train), train_labels)
    clean, typos = (100 * classifier.score(vectorise(t), test_labels) for t in (test, noisy))
    return {"clean": clean, "typos": typos, "megabytes": size, **classifier.best_params_}


def classifiers(results: Results) -> str:
    found = {title: results[f"classifier/{kind}"] for kind, title in _TITLES.items()}
    sizes = {title: f["megabytes"] and f"{f['megabytes']:.0f}" for title, f in found.items()}
    rows = [[title, f["clean"], f["typos"], sizes[title]] for title, f in found.items()]
    return table(["Features", "Accuracy", "With typos", "MB"], rows)


_NEEDS = dict.fromkeys(("embed", "encode"), ("costs/plain",))
JOBS = [Job(f"classifier/{kind}", partial(measure, kind), _NEEDS.get(kind, ())) for kind in _TITLES]
TABLES = (classifiers,)
