"""Train a small table on text that gensim ships, fit a model to it, and look up unseen words."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import spacy
from gensim.corpora import WikiCorpus
from gensim.models import KeyedVectors, Word2Vec
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess

WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
SENTENCES = {
    "goverment": "The goverment won the election.",
    "anarchistically": "The workers organised themselves anarchistically.",
    "moonlander": "The moonlander carried two astronauts into orbit.",
    "palestinan": "A palestinan leader met Israeli officials.",
    "philosophising": "Aristotle was fond of philosophising about ethics.",
}


def read_texts() -> list[list[str]]:
    articles = WikiCorpus(datapath(WIKIPEDIA), dictionary={}, processes=1).get_texts()
    news = Path(datapath("lee_background.cor")).read_text(encoding="utf-8").splitlines()
    texts = [*articles, *map(simple_preprocess, news)]
    return [text[start : start + 40] for text in texts for start in range(0, len(text), 40)]


def train_table(folder: Path) -> None:
    texts = read_texts()
    print(f"Training a table on {sum(map(len, texts)):,} tokens...", flush=True)
    word2vec = Word2Vec(texts, vector_size=64, sg=1, min_count=4, epochs=12, sample=3e-4, workers=2)
    word2vec.wv.save(str(folder / "table.kv"))
    (folder / "corpus.txt").write_text("\n".join(map(" ".join, texts)), encoding="utf-8")
    (folder / "words.txt").write_text("\n".join(SENTENCES), encoding="utf-8")


def fit(folder: Path) -> None:
    arguments = "fit table.kv --corpus corpus.txt --tokenised --words words.txt --out model"
    print(f"\n$ oov-vectors {arguments}", flush=True)
    command = [sys.executable, "-m", "oov_vectors_cli", *arguments.split()]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1"}  # more would only wait for each other
    subprocess.run(command, cwd=folder, env=one_thread, check=True)


def show_unseen_words(folder: Path) -> None:
    original = KeyedVectors.load(str(folder / "table.kv"))
    augmented = KeyedVectors.load(str(folder / "model" / "vectors.kv"))
    print("\nThrough gensim, the nearest known words:")
    for word in SENTENCES:
        nearest = augmented.most_similar(word, topn=5, restrict_vocab=len(original))
        print(f"  {word}: {', '.join(key for key, _ in nearest)}")

    print("\nThrough spaCy, which reads the sentence too:")
    for doc in spacy.load(folder / "model" / "pipeline").pipe(SENTENCES.values()):
        print(f"  {doc.text}")
        for token in doc:
            if token._.is_imputed and token.text in SENTENCES:
                nearest = original.similar_by_vector(token.vector, topn=5)
                words = ", ".join(key for key, _ in nearest)
                print(f"    {token.text} (confidence {token._.vector_confidence:.2f}): {words}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        for step in (train_table, fit, show_unseen_words):
            step(Path(name))
