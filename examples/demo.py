"""A table and some documents in, the documents' words out, on a Wikipedia sample that gensim ships.

Five articles play your documents, and the table is trained on the others.
"""

import bz2
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import spacy
from gensim.corpora.wikicorpus import extract_pages, filter_wiki, tokenize
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath

import oov_vectors

WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
DOCUMENTS = ("Acid", "Alkane", "Amphibian", "Apollo 8", "Autism")
TYPOS_AND_COINAGES = "goverment anarchistically"
TERMS = "ASD HCl tadpoles gills"


def write_table_and_documents() -> None:
    with bz2.open(datapath(WIKIPEDIA)) as dump:
        articles = {title: filter_wiki(text) for title, text, _ in extract_pages(dump)}
    documents = [articles.pop(title) for title in DOCUMENTS]
    Path("documents.txt").write_text("\n".join(documents), encoding="utf-8")
    words = [word for text in articles.values() for word in tokenize(text, token_min_len=1)]
    print(f"Training a table on {len(words):,} words. One this small gives rough vectors,")
    print("and the words below are among its better ones.")
    texts = [words[start : start + 1000] for start in range(0, len(words), 1000)]
    settings = {"vector_size": 64, "window": 8, "min_count": 4, "epochs": 10, "sample": 3e-4}
    Word2Vec(texts, sg=1, workers=1, **settings).wv.save("table.kv")  # one worker is repeatable


def run(comment: str, arguments: str) -> None:
    print(f"\n# {comment}\n$ oov-vectors {arguments}", flush=True)
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # more would only wait for each other
    command = [sys.executable, "-m", "oov_vectors_cli", *arguments.split()]
    subprocess.run(command, env=one_thread, check=True)


def show_in_python(word: str) -> None:
    vectors = {
        "oov_vectors": oov_vectors.load("model").impute([word])[0],
        "gensim": KeyedVectors.load("model/vectors.kv")[word],
        "spaCy": spacy.load("model/pipeline")(word)[0].vector,
    }
    print(f"\n# Each library gives {word} the same vector, which begins:")
    for library, vector in vectors.items():
        print(f"{library:<12}{vector[:4].round(3)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_table_and_documents()
        run("Fit a model to the table.", "fit table.kv --out model")
        run("Spelling is enough for some words.", f"impute model {TYPOS_AND_COINAGES} --top 4")
        run("Before: it says little about a field's terms.", f"impute model {TERMS} --top 4")
        run(f"Read about {', '.join(DOCUMENTS)}.", "learn model --corpus documents.txt")
        run("After.", f"impute model {TERMS} --top 4")
        show_in_python(TERMS.split()[0])
