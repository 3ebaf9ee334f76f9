"""What lies behind a vector, read from the record of the pass that made it."""

from collections.abc import Iterable
from dataclasses import replace

from ..corpus.contexts import Sentences
from ..phrases.composing import weighed_parts
from ..phrases.finding import separate_words
from ..results import Explanation, Source, Typos, Weighted
from ..vocabulary import Vocabulary
from .looking_up import Record
from .predictor import Predictor


def explain(record: Record, predictor: Predictor, correct_typos: bool) -> list[Explanation]:
    """:param record: Of a pass that was asked to explain."""
    typos = predictor.typos(record) if correct_typos else Typos.none(len(record.words))
    return [
        _explanation(record, position, correction, predictor.vocabulary)
        for position, correction in enumerate(typos.corrections)
    ]


def _explanation(
    record: Record, position: int, correction: str | None, vocabulary: Vocabulary
) -> Explanation:
    word, source = record.words[position], record.sources[position]
    found = Explanation(word, source, float(record.confidences[position]), correction=correction)
    if record.term_ids[position] >= 0:
        definition = vocabulary.terms.definitions[vocabulary.terms.number(word)]
        words = separate_words(definition or "")
        return replace(found, parts=weighed_parts(words, vocabulary), remembered=True)
    if source is Source.NONE:
        return found
    if source is not Source.IMPUTED:
        key, rule, _ = record.variants.get(position, (word, None, False))
        return replace(found, rule=rule, words=(Weighted(key, 1.0),))
    evidence, phrase = record.evidence[position], record.phrases.get(position)
    contexts = record.contexts
    texts = contexts.informative_texts(position) if isinstance(contexts, Sentences) else []
    parts = phrase.words if phrase and phrase.probability > 0.5 else []
    return replace(
        found,
        words=_heaviest_first(evidence.words),
        pieces=_heaviest_first(evidence.pieces),
        sentences=_heaviest_first(map(Weighted, texts, evidence.sentences)),
        parts=weighed_parts(parts, vocabulary),
    )


def _heaviest_first(items: Iterable[Weighted]) -> tuple[Weighted, ...]:
    plain = (Weighted(text, float(weight)) for text, weight in items)
    return tuple(sorted(plain, key=lambda item: -item.weight))
