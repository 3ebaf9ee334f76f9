"""Giving a misspelt token its correction's lemma. Lemmatisers read the text, and no layer."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from spacy.attrs import MORPH, POS, SENT_START, TAG
from spacy.pipeline import EditTreeLemmatizer, Lemmatizer
from spacy.tokens import Doc, Token

from .tokens import fed_correction

_GRAMMAR = [POS, TAG, MORPH, SENT_START]


def feed_lemmatisers(components: Iterable[tuple[str, Any]]) -> None:
    stop_feeding_lemmatisers(components := list(components))
    for _, component in components:
        if isinstance(component, Lemmatizer):
            component.lemmatize = partial(_lemmatize, component.lemmatize)
        elif isinstance(component, EditTreeLemmatizer):
            component.set_annotations = partial(_set_annotations, component)  # type: ignore[method-assign]


def stop_feeding_lemmatisers(components: Iterable[tuple[str, Any]]) -> None:
    for _, component in components:
        if getattr(getattr(component, "lemmatize", None), "func", None) is _lemmatize:
            component.lemmatize = component.lemmatize.args[0]
        elif isinstance(component, EditTreeLemmatizer) and "set_annotations" in vars(component):
            del component.set_annotations


def _lemmatize(lemmatize: Callable[[Token], list[str]], token: Token) -> list[str]:
    if fed_correction(token):  # with the token before it, or it would begin a sentence
        token = _corrected(token.doc[max(token.i - 1, 0) : token.i + 1])[-1]
    return lemmatize(token)


def _set_annotations(lemmatizer: EditTreeLemmatizer, docs: Sequence[Doc], trees: Any) -> None:
    """The tree that suits a word may not apply to its misspelling, so it is chosen again."""
    set_lemmas = partial(type(lemmatizer).set_annotations, lemmatizer)
    for doc, own_trees in zip(docs, trees, strict=True):
        typos = [t for t in doc if fed_correction(t) and (lemmatizer.overwrite or not t.lemma)]
        set_lemmas([doc], [own_trees])
        if typos:
            corrected = _corrected(doc[:])
            corrected.tensor = doc.tensor  # which a listener reads, in place of encoding it again
            set_lemmas([corrected], lemmatizer.predict([corrected]))
            for token in typos:
                token.lemma = corrected[token.i].lemma


def _corrected(span: Any) -> Doc:
    """A doc with these tokens' grammar, and each fed correction in its typo's place."""
    words = [(fed_correction(token) or token).text for token in span]
    doc = Doc(span.vocab, words, [bool(token.whitespace_) for token in span])
    return doc.from_array(_GRAMMAR, span.to_array(_GRAMMAR))
