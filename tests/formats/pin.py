"""Save what users of a release may hold, with its answers: ``python pin.py COMMIT``.

Run it once, with that commit installed. The archive that it writes never changes.
"""

import contextlib
import itertools
import json
import pickle
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin

import oov_vectors
from oov_vectors.tables.table import Table

WIDTH, N_TOPICS, N_QUESTIONS = 8, 4, 1000
ALPHABETS = [("bdklmnprst", "aeiou"), ("bdklmnprst", "aeiou"), ("çñžł", "äéøü"), ("бдклм", "аоу")]
FUSION = {"clue_width": 4, "hidden_width": 8, "epochs": 12, "learning_rate": 0.02, "adapt": False}
# The model, its settings, and whether it reads the corpus.
FITS = {
    "fusion": ("fusion", FUSION | {"context_epochs": 40, "batch_size": 64}, True),
    "fusion-no-corpus": ("fusion", FUSION, False),
    "grm": ("grm", {"epochs": 4, "synonym_positives": 0, "n_pieces": 200}, False),
    "subatt": ("subatt", {"epochs": 4, "inner_width": 8}, True),
    "ngram": ("ngram", {}, False),
    "neighbours": ("neighbours", {}, False),
}
rng = np.random.default_rng(0)


def make_language():
    """A table of short and long words in three scripts, and each topic's words."""
    rows, topics = {}, [[] for _ in range(N_TOPICS)]
    centres, endings = rng.normal(size=(2, N_TOPICS, WIDTH))
    for number in range(110):
        syllables = list(map("".join, itertools.product(*ALPHABETS[number % len(ALPHABETS)])))
        stem = "".join(rng.choice(syllables, rng.choice([1, 2, 2, 3, 3, 4, 8, 9])))
        stem = stem.title() if number % 5 == 0 else stem
        topic = rng.integers(N_TOPICS)
        meaning = centres[topic] + 0.6 * rng.normal(size=WIDTH)
        for ending, offset in zip(["", "s", "ing", f"-{number % 7}"], endings, strict=True):
            rows[stem + ending] = meaning + 0.4 * offset + 0.6 * rng.normal(size=WIDTH) + 1
            topics[topic].append(stem + ending)
    return Table.of(rows, np.array(list(rows.values()), np.float32)), topics


def unseen_word(keys):
    word, other = map(str, rng.choice(keys, 2))
    cut, later = sorted(rng.integers(len(word), size=2))
    changes = [
        word[:cut] + word[cut + 1 :],
        word[:cut] + other[0] + word[cut:],
        word[:cut] + word[cut + 1 : later] + word[later + 1 :],
        word[:cut] + "x" + word[cut + 1 : later] + "y" + word[later + 1 :],
        word[:cut] + "q" + word[cut:later] + "w" + word[later:],
        word[:cut] + other[len(other) // 2 :],
        word + "ed",
        word + other,
        f"{word}_{other}",
        f"#{word}{cut}",
        word,
        word * 7,
    ]
    return (str, str, str, str.title, str.upper)[rng.integers(5)](changes[rng.integers(12)])


def sentence(topics, around=()):
    words = rng.choice(topics[rng.integers(N_TOPICS)], 6).tolist()
    return [*words[:3], *around, *words[3:]]


def save_everything(folder):
    table, topics = make_language()
    corpus = [sentence(topics) for _ in range(1500)]
    words = [unseen_word(table.keys) for _ in range(N_QUESTIONS - 3)] + ["", "😀", "漢字"]
    contexts = [
        [sentence(topics, [w]) for _ in range(max(n % 4 - 1, 0))] for n, w in enumerate(words)
    ]
    contexts = [[" ".join(s) if n % 8 == 2 else s for s in c] for n, c in enumerate(contexts)]
    texts = [" ".join(sentence(topics, [word])) for word in words[:40]]
    questions = {"words": words, "contexts": contexts, "texts": texts}
    (folder / "questions.json").write_text(json.dumps(questions))

    answers = {}
    for name, (model, settings, reads_corpus) in FITS.items():
        options = {"settings": settings, "corpus": corpus if reads_corpus else None}
        oov_vectors.fit(table, model=model, lang="xx", compare=False, **options).save(folder / name)
        prediction = oov_vectors.load(folder / name).predict(words, contexts)
        answers |= {f"{name}.{field}": values for field, values in vars(prediction).items()}

    imputer, nlp = oov_vectors.load(folder / "fusion"), spacy.blank("xx")
    nlp.add_pipe("oov_imputer").imputer = imputer
    nlp.to_disk(folder / "pipeline")
    docs = list(nlp.pipe(texts))
    DocBin(docs=docs, store_user_data=True).to_disk(folder / "docs.spacy")
    answers["tokens.vectors"] = [token.vector for doc in docs for token in doc]
    answers["tokens.confidences"] = [token._.vector_confidence for doc in docs for token in doc]
    for name, held in {"imputer": imputer, "pipeline": nlp, "doc": docs[0]}.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(held))
    imputer.keyed_vectors().save("imputing.kv")  # gensim records the path that it is given
    answers["alone.vectors"] = imputer.impute(words)
    np.savez(folder / "answers.npz", **answers)


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name(f"{sys.argv[1]}.tar.xz")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        save_everything(Path())
        with tarfile.open(archive, "x:xz") as file:
            for path in sorted(Path().iterdir()):
                file.add(path)
