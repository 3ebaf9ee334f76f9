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
from spacy.tokens import Doc, DocBin

import oov_vectors
from oov_vectors.adapters.sklearn import TextVectorizer
from oov_vectors.tables.table import Table
from oov_vectors.text.corpus import Corpus
from oov_vectors_spacy.taggers import training

WIDTH, N_TOPICS, N_QUESTIONS = 8, 4, 1000
ALPHABETS = [("bdklmnprst", "aeiou"), ("bdklmnprst", "aeiou"), ("çñžł", "äéøü"), ("бдклм", "аоу")]
FUSION = {"hidden_width": 8, "epochs": 12, "learning_rate": 0.02, "adapt": False}
GRM = {"epochs": 4, "synonym_positives": 0, "n_pieces": 200}
SUBATT_PAPER = {"epochs": 2, "context_layers": 2, "subword_layers": 2, "min_occurrences": 10}
# The model, its preset and settings, and whether it reads the corpus.
FITS = {
    "fusion": ("fusion", "fast", FUSION | {"context_epochs": 40, "batch_size": 64}, True),
    "fusion-no-corpus": ("fusion", "fast", FUSION, False),
    "grm": ("grm", "fast", GRM, False),
    "grm-corpus": ("grm", "fast", GRM, True),
    "grm-paper": ("grm", "paper", GRM, True),
    "subatt": ("subatt", "fast", {"epochs": 4, "inner_width": 8, "joint_width": 16}, True),
    "subatt-paper": ("subatt", "paper", SUBATT_PAPER, True),
    "ngram": ("ngram", "fast", {}, False),
    "neighbours": ("neighbours", "fast", {}, False),
    "neighbours-memory": ("neighbours", "fast", {}, False),
}
LEARNERS = ("fusion", "grm", "neighbours-memory")
FIELDS = ("vectors", "confidences", "sources")
TAGGER = {
    "nlp.lang": "xx",
    "paths.train": "entities.conll",
    "paths.imputer": "fusion",
    "training.max_steps": 150,
    "training.batcher.size": 100,
    "components.ner.model.tok2vec.encode.width": 8,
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
        word[:cut] + word[cut] * 4 + word[cut:],
        f"{word} {other}",
    ]
    return (str, str, str, str.title, str.upper)[rng.integers(5)](changes[rng.integers(14)])


def sentence(topics, around=()):
    words = rng.choice(topics[rng.integers(N_TOPICS)], 6).tolist()
    return [*words[:3], *around, *words[3:]]


def make_documents(topics, words):
    """Texts that use new words, define one and misspell a key; and a glossary."""
    key, long = max(topics[0], key=len), [word for word in topics[1] if word.isalpha()][::9][:3]
    short = "".join(word[0] for word in long).upper()
    uses = [*words, "zorafenib", "NF-kappaB", short, "whyq xjq"] * 4
    uses += [f"{' '.join(long)} ({short})", *[key] * 200, *[key[:3] + key[2:]] * 2]
    glossary = {"QZB": " ".join(topics[2][:3]), "whyq xjq": None, "n/v/d": [topics[3][0], "nvdx"]}
    return [" ".join(sentence(topics, [use])) for use in uses], glossary


def save_everything(folder):
    table, topics = make_language()
    corpus = [sentence(topics) for _ in range(1500)]
    words = [unseen_word(table.keys) for _ in range(N_QUESTIONS - 3)] + ["", "😀", "漢字"]
    documents, glossary = make_documents(topics, words[:60])
    contexts = [
        [sentence(topics, [w]) for _ in range(max(n % 4 - 1, 0))] for n, w in enumerate(words)
    ]
    contexts = [[" ".join(s) if n % 8 == 2 else s for s in c] for n, c in enumerate(contexts)]
    texts = [" ".join(sentence(topics, [word])) for word in words[:40]]
    questions = {"words": words, "contexts": contexts, "texts": texts}
    (folder / "questions.json").write_text(json.dumps(questions))

    answers = {}
    for name, (model, preset, settings, reads_corpus) in FITS.items():
        options = {
            "preset": preset,
            "settings": settings,
            "corpus": corpus if reads_corpus else None,
        }
        oov_vectors.fit(table, model=model, lang="xx", compare=False, **options).save(folder / name)
    for name in LEARNERS:
        oov_vectors.load(folder / name).learn(documents, glossary=glossary).save(folder / name)
    for name in FITS:
        imputer = oov_vectors.load(folder / name)
        prediction = imputer.predict(words, contexts)
        answers |= {f"{name}.{field}": getattr(prediction, field) for field in FIELDS}
        answers[f"{name}.corrections"] = imputer.correct(words, contexts)
        answers[f"{name}.terms"] = json.dumps(dict(imputer.terms))
        answers[f"{name}.term_vectors"] = imputer.impute([*imputer.terms], correct_typos=False)

    imputer, nlp = oov_vectors.load(folder / "fusion"), spacy.blank("xx")
    nlp.add_pipe("oov_imputer").imputer = imputer
    nlp.to_disk(folder / "pipeline")
    docs = list(nlp.pipe(texts))
    DocBin(docs=docs, store_user_data=True).to_disk(folder / "docs.spacy")
    answers["tokens.vectors"] = [token.vector for doc in docs for token in doc]
    answers["tokens.confidences"] = [token._.vector_confidence for doc in docs for token in doc]
    answers["tokens.corrections"] = [token._.correction or "" for doc in docs for token in doc]
    answers["texts.vectors"] = imputer.embed(texts)
    answers["tagger.labels"] = save_tagger(folder / "tagger", topics, texts)
    oov_vectors.export(oov_vectors.load(folder / "grm"), folder / "export", words=words[:20])
    untrained = spacy.blank("xx", vocab=nlp.vocab)
    untrained.add_pipe("oov_imputer").initialize()
    untrained.to_disk(folder / "untrained-pipeline")
    pickled = {
        "imputer": imputer,
        "grm": oov_vectors.load(folder / "grm"),
        "subatt": oov_vectors.load(folder / "subatt"),
        "pipeline": nlp,
        "doc": docs[0],
        "vectorizer": TextVectorizer("fusion").fit(),
        "encoder": TextVectorizer("fusion", method="encode").fit(),
        "untrained-pipeline": untrained,
        "prediction": imputer.predict(words, contexts),
        "explanations": list(map(imputer.explain, words[:100], contexts)),
        "table": table,
        "corpus": Corpus(corpus[:50]),
    }
    for name, held in pickled.items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(held))
    imputer.keyed_vectors().save("imputing.kv")  # gensim records the path that it is given
    answers["alone.vectors"] = imputer.impute(words)
    np.savez(folder / "answers.npz", **answers)


def save_tagger(folder, topics, texts):
    """Train one to find the words of two topics, and return its label for each token."""
    labels = {word: f"B-T{n}" if n < 2 else "O" for n, words in enumerate(topics) for word in words}
    with Path(TAGGER["paths.train"]).open("w", encoding="utf-8") as file:
        for _ in range(300):
            file.writelines([*(f"{word}\t{labels[word]}\n" for word in sentence(topics)), "\n"])
    training.train(training.read_config("bilstm-crf", TAGGER)).to_disk(folder)
    Path(TAGGER["paths.train"]).unlink()
    # A text to score it on, in which one word of each sentence has an ending that the table lacks.
    tests = [sentence(topics) for _ in range(300)]
    gold = [labels[word].removeprefix("B-").strip("O") for words in tests for word in words]
    tests = [[*words[:2], words[2] + "ed", *words[3:]] for words in tests]
    nlp = spacy.load(folder)
    found = [t.ent_type_ for doc in nlp.pipe(Doc(nlp.vocab, words) for words in tests) for t in doc]
    scored = {"sentences": tests, "labels": gold, "accuracy": np.equal(found, gold).mean()}
    folder.with_suffix(".json").write_text(json.dumps(scored))
    return [token.ent_type_ for doc in spacy.load(folder).pipe(texts) for token in doc]


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name(f"{sys.argv[1]}.tar.xz")
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        save_everything(Path())
        with tarfile.open(archive, "x:xz", preset=9) as file:
            for path in sorted(Path().iterdir()):
                file.add(path)
