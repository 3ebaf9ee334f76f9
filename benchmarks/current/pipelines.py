"""Stock pipelines as shipped, and fed by the component with no fit."""

import random
from collections.abc import Callable
from functools import partial
from itertools import chain, groupby
from statistics import fmean

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from oov_vectors.io.files import read_lines

from ..jobs import Figures, Job, Results
from ..material import Material
from ..pages import table
from ..workspace import PIPELINES, Workspace

FEEDING = {"feed_models": True, "feed_corrections": True}
N_DRAWS = 3
TYPO_SHARE = 0.3
ENTITY_SETS = {"en": ("ner/conll2003", 2000), "de": ("ner/germeval14", 1500)}
TYPES = {"PERSON": "PER", "PER": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC"}

Gold = list[list[list[str]]]
"""For each token of each sentence, its word and then its labels."""


def with_typos(texts: list[list[str]], seed: int, *, in_names: bool = True) -> list[list[str]]:
    """One edit, which spares the first letter, in some of the longer words."""
    rng, letters = random.Random(seed), [c for c in "".join(chain(*texts)) if c.islower()]

    def mistyped(word: str) -> str:
        is_eligible = len(word) > 3 if in_names else len(word) > 4 and word.islower()
        if not (is_eligible and word.isalpha()) or rng.random() >= TYPO_SHARE:
            return word
        spot, new = rng.randint(1, len(word) - 2), rng.choice(letters)
        first, second = word[spot : spot + 2]
        edits = [second, new + first + second, new + second, second + first]
        return word[:spot] + rng.choice(edits) + word[spot + 2 :]

    return [list(map(mistyped, words)) for words in texts]


def score_tokens(docs: list[Doc], gold: Gold) -> Figures:
    """Percentages."""
    pairs = list(zip(chain(*docs), chain(*gold), strict=True))
    typos = [t._.correction == row[0] for t, row in pairs if t.text != row[0]]
    right = [t._.correction is not None for t, row in pairs if t.text == row[0] and t.is_alpha]
    return {
        "tags": 100 * fmean(token.pos_ == tag for token, (_, _, tag) in pairs),
        "lemmas": 100 * fmean(t.lemma_.lower() == lemma.lower() for t, (_, lemma, _) in pairs),
        "mended": 100 * fmean(typos or [0]),
        "changed": 100 * fmean(right),
    }


def score_entities(docs: list[Doc], gold: Gold) -> Figures:
    def spans(docs: list[Doc]) -> set[tuple[int, int, int, str]]:
        named = ((n, e) for n, doc in enumerate(docs) for e in doc.ents if e.label_ in TYPES)
        return {(n, e.start, e.end, TYPES[e.label_]) for n, e in named}

    vocab, found = docs[0].vocab, spans(docs)
    true = spans([Doc(vocab, [row[0] for row in s], ents=[row[1] for row in s]) for s in gold])
    return {"entities": 200 * len(found & true) / (len(found) + len(true))}


def clean_and_noisy(nlp: Language, gold: Gold, metric: Callable[..., Figures]) -> Figures:
    def score(texts: list[list[str]]) -> Figures:
        return metric(list(nlp.pipe(Doc(nlp.vocab, words) for words in texts)), gold)

    clean, in_names = [[row[0] for row in rows] for rows in gold], metric is score_entities
    draws = [score(with_typos(clean, seed, in_names=in_names)) for seed in range(N_DRAWS)]
    return {name: [found, fmean(d[name] for d in draws)] for name, found in score(clean).items()}


def measure(name: str, workspace: Workspace) -> Figures:
    """:returns: Without the component and with it, each score on clean text and with typos."""
    lang, figures = name[:2], {}
    unused = ["parser"] + ["lemmatizer"] * (lang == "ru")  # which needs another package
    nlp = spacy.load(workspace.pipelines[name], exclude=unused)
    nlp.add_pipe("oov_imputer", first=True, config=FEEDING)
    blocks = groupby(read_lines(workspace.data / f"pud/{lang}.tsv.gz"), bool)
    treebank = [[line.split("\t") for line in lines] for is_filled, lines in blocks if is_filled]
    for side, own in {"without": [], "with": ["oov_imputer"]}.items():
        with nlp.select_pipes(enable=[*own, *set(nlp.pipe_names) - {"oov_imputer", "ner"}]):
            figures[side] = clean_and_noisy(nlp, treebank[workspace.dev :: 2], score_tokens)
        if lang in ENTITY_SETS:
            folder, n_sentences = ENTITY_SETS[lang]
            named = Material(workspace).tagged("test", folder)[:n_sentences]
            with nlp.select_pipes(enable=[*own, "ner"]):  # it has an encoder of its own
                figures[side] |= clean_and_noisy(nlp, named, score_entities)
        if "lemmatizer" in unused:
            del figures[side]["lemmas"]
    return figures


def _gains(results: Results, names: list[str], columns: dict[str, tuple[str, int]]) -> str:
    """:param columns: By title, a score and whether it is on text with typos."""

    def cell(found: Figures, score: str, noisy: int) -> str | None:
        if score not in found["with"]:
            return None
        return "{:.1f} → {:.1f}".format(*(found[s][score][noisy] for s in ("without", "with")))

    found = {f"`{PIPELINES[name]}`": results[f"pipelines/{name}"] for name in names}
    rows = [[title, *(cell(f, *c) for c in columns.values())] for title, f in found.items()]
    return table(["", *columns], rows)


def pipelines(results: Results) -> str:
    columns = {}
    for score in ("tags", "lemmas", "entities"):
        columns |= {score.title(): (score, 0), f"{score.title()}, typos": (score, 1)}
    return _gains(results, list(PIPELINES), columns)


def headline(results: Results) -> str:
    columns = {
        "Entities": ("entities", 0),
        "With typos": ("entities", 1),
        "Tags, typos": ("tags", 1),
    }
    return _gains(results, ["en-lg", "de-lg"], columns)


def pipeline_corrections(results: Results) -> str:
    found = {title: results[f"pipelines/{name}"]["with"] for name, title in PIPELINES.items()}
    rows = [[f"`{t}`", f["mended"][1], f"{f['changed'][0]:.2f}"] for t, f in found.items()]
    return table(["", "Typos mended, %", "Words of clean text changed, %"], rows)


JOBS = [Job(f"pipelines/{name}", partial(measure, name)) for name in PIPELINES]
TABLES = (pipelines, headline, pipeline_corrections)
