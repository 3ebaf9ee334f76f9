"""A trained pipeline's scores, on everything and on what its table does not know."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from statistics import fmean

from spacy.language import Language
from spacy.tokens import Doc, Token

from ..labelled.corpora import Task, read_docs, unlabelled
from ..labelled.rows import Layout
from .predicting import class_of, tag_of, task_of

TokenTest = Callable[[Token], bool]

_IS_OOV: TokenTest = attrgetter("is_oov")


@dataclass(frozen=True)
class Scores:
    """Percentages, each None where there is nothing to score.

    :param count: Tokens, or for a classifier texts.
    :param macro_f1: The mean F1 of the tags or classes that occur or are predicted, ``O`` included.
    :param entity_f1: Micro F1 of entities whose edges and type are all right.
    """

    count: int
    accuracy: float | None
    macro_f1: float | None
    entity_f1: float | None


def score_file(
    nlp: Language, path: Path, layout: Layout, is_unknown: TokenTest = _IS_OOV
) -> dict[str, Scores]:
    task = task_of(nlp)
    gold = read_docs(path, task, nlp, layout)
    return score(gold, list(nlp.pipe(map(unlabelled, gold))), task, is_unknown)


def score(
    gold: Sequence[Doc], guesses: Sequence[Doc], task: Task, is_unknown: TokenTest = _IS_OOV
) -> dict[str, Scores]:
    """Scores on ``"all"``, and on ``"unknown"`` tokens and the entities or texts that hold one."""
    pairs = list(zip(gold, guesses, strict=True))
    return {"all": _score(pairs, task, None), "unknown": _score(pairs, task, is_unknown)}


def _score(pairs: list[tuple[Doc, Doc]], task: Task, only: TokenTest | None) -> Scores:
    def counts(tokens: Iterable[Token]) -> bool:
        return only is None or any(map(only, tokens))

    def entities(docs: Iterable[Doc]) -> set[tuple[int, int, int, str]]:
        spans = ((number, ent) for number, doc in enumerate(docs) for ent in doc.ents)
        return {(number, ent.start, ent.end, ent.label_) for number, ent in spans if counts(ent)}

    if task is Task.CLASSES:
        labels = ((class_of(gold), class_of(guess)) for gold, guess in pairs if counts(gold))
    else:
        tokens = (both for pair in pairs for both in zip(*pair, strict=True) if counts(both[:1]))
        labels = ((tag_of(gold, task), tag_of(guess, task)) for gold, guess in tokens)
    outcomes = [outcome for outcome in labels if outcome[0]]
    if not outcomes:
        return Scores(0, None, None, None)

    entity_f1 = None
    if task is Task.ENTITIES:
        true, found = (entities(docs) for docs in zip(*pairs, strict=True))
        entity_f1 = 200 * len(true & found) / (len(true) + len(found)) if true or found else None
    hits = Counter(gold for gold, guess in outcomes if gold == guess)
    mentions = Counter(label for outcome in outcomes for label in outcome)
    macro_f1 = fmean(200 * hits[label] / mentions[label] for label in mentions)
    return Scores(len(outcomes), 100 * hits.total() / len(outcomes), macro_f1, entity_f1)
