"""A trained pipeline's scores, as shipped and when fed imputed vectors."""

import random
import string
from collections.abc import Callable
from functools import partial
from statistics import fmean

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import Tagged, read_tagged

from ..jobs import Figures, Job
from ..workspace import Workspace

N_ENTITY_SENTENCES = 2000
N_DRAWS = 3
TYPO_SHARE = 0.3
PENN_TAGS = Layout(label_column=5)
CONLL_TYPES = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC"}

Sentences = list[list[Tagged]]


def with_typo(word: str, rng: random.Random) -> str:
    """Sometimes one edit, which spares the first letter."""
    if len(word) < 4 or not word.isalpha() or rng.random() >= TYPO_SHARE:
        return word
    letters, spot = list(word), rng.randint(1, len(word) - 2)
    (first, second), new = letters[spot : spot + 2], rng.choice(string.ascii_lowercase)
    edits = [[second], [new, first, second], [new, second], [second, first]]
    letters[spot : spot + 2] = rng.choice(edits)
    return "".join(letters)


def tag_accuracy(docs: list[Doc], gold: Sentences) -> float:
    pairs = (pair for both in zip(docs, gold, strict=True) for pair in zip(*both, strict=True))
    return 100 * fmean(token.tag_ == truth.tag for token, truth in pairs)


def entity_f1(docs: list[Doc], gold: Sentences) -> float:
    found, true = set(), set()
    for number, (doc, sentence) in enumerate(zip(docs, gold, strict=True)):
        truth = Doc(doc.vocab, [token.text for token in doc], ents=[t.tag for t in sentence])
        true |= {(number, e.start, e.end, e.label_) for e in truth.ents if e.label_ != "MISC"}
        named = (e for e in doc.ents if e.label_ in CONLL_TYPES)
        found |= {(number, e.start, e.end, CONLL_TYPES[e.label_]) for e in named}
    return 200 * len(found & true) / (len(found) + len(true))


def clean_and_noisy(
    nlp: Language, gold: Sentences, metric: Callable[[list[Doc], Sentences], float]
) -> Figures:
    def score(change: Callable[[str], str]) -> float:
        docs = (Doc(nlp.vocab, [change(token.word) for token in sentence]) for sentence in gold)
        return metric(list(nlp.pipe(docs)), gold)

    draws = (score(partial(with_typo, rng=random.Random(seed))) for seed in range(N_DRAWS))
    return {"clean": score(str), "typos": fmean(draws)}


def measure(workspace: Workspace, *, is_fed: bool, is_corrected: bool = False) -> Figures:
    nlp = spacy.load(workspace.source, exclude=["parser", "lemmatizer", "attribute_ruler"])
    if is_fed:
        config = {"model": str(workspace.model("fusion-source")), "feed_models": True}
        config["feed_corrections"] = is_corrected
        nlp.add_pipe("oov_imputer", first=True, config=config)
    tagged = read_tagged(workspace.labelled("pos/ud-ewt", "test"), PENN_TAGS)
    named = read_tagged(workspace.labelled("ner/conll2003", "test"), Layout())
    with nlp.select_pipes(disable="ner"):
        tags = clean_and_noisy(nlp, tagged, tag_accuracy)
    with nlp.select_pipes(disable=["tok2vec", "tagger"]):
        entities = clean_and_noisy(nlp, named[:N_ENTITY_SENTENCES], entity_f1)
    return {"tags": tags, "entities": entities}


JOBS = [
    Job("stock/shipped", partial(measure, is_fed=False)),
    Job("stock/fed", partial(measure, is_fed=True), needs=("fits/fusion-source",)),
    Job(
        "stock/corrected",
        partial(measure, is_fed=True, is_corrected=True),
        needs=("fits/fusion-source",),
    ),
]
