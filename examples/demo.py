"""The README's three steps, on a Wikipedia sample that gensim ships.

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
from spacy.vectors import Vectors

import oov_vectors

WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
DOCUMENTS = ("Acid", "Alkane", "Amphibian", "Apollo 8", "Autism")
SENTENCE = "the goverment acted anarchistically"
TERMS = ("ASD", "HCl", "tadpoles", "gills")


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


def show(word: str, nearest: list[tuple[str, float]]) -> None:
    print(f"{word}: " + ", ".join(f"{other} {cosine:.2f}" for other, cosine in nearest))


def with_no_fit(table: KeyedVectors) -> oov_vectors.Imputer:
    print('\n# 1. With no fit. In spaCy: nlp.add_pipe("oov_imputer")', flush=True)
    nlp = spacy.blank("en")
    keys = [nlp.vocab.strings.add(word) for word in table.index_to_key]
    nlp.vocab.vectors = Vectors(data=table.vectors, keys=keys)
    nlp.add_pipe("oov_imputer")
    imputed = [token for token in nlp(SENTENCE) if token._.is_imputed]
    for token in imputed:
        confidence = token._.vector_confidence
        print(f"{token}: confidence {confidence:.2f}, correction {token._.correction}")

    print('\n# In gensim: oov_vectors.fit(table, model="neighbours").keyed_vectors()')
    imputer = oov_vectors.fit(table, model="neighbours", compare=False)
    for token in imputed:
        show(token.text, imputer.keyed_vectors().most_similar(token.text, topn=4))
    return imputer


def with_documents(imputer: oov_vectors.Imputer) -> None:
    learnt = imputer.learn("documents.txt")
    steps = {
        "2. Your documents. Spelling says little about a field's terms:": imputer,
        f"After imputer.learn has read about {', '.join(DOCUMENTS)}:": learnt,
    }
    for comment, model in steps.items():
        print(f"\n# {comment}")
        for term, nearest in zip(TERMS, model.nearest(TERMS, topn=4), strict=True):
            show(term, nearest)


def run(arguments: str) -> None:
    print(f"$ oov-vectors {arguments}", flush=True)
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # more would only wait for each other
    command = [sys.executable, "-m", "oov_vectors_cli", *arguments.split()]
    subprocess.run(command, env=one_thread, check=True)


def with_a_fit(word: str) -> None:
    print("\n# 3. A fit trains on this table, and writes a folder for gensim and spaCy.")
    run("fit table.kv --corpus documents.txt --out model")
    run(f"impute model {' '.join(TERMS)} --top 4")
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
        with_documents(with_no_fit(KeyedVectors.load("table.kv")))
        with_a_fit(TERMS[0])
