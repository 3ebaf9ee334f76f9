"""Checks on the words and sentences that callers pass, so that none is read letter by letter."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise, repeat
from typing import Any

from ._util.limits import MAX_CONTEXTS_PER_WORD, collection
from .corpus.contexts import Sentence
from .errors import InputError, SettingsError
from .text.forms import fold
from .text.splitting import with_hashtags


def as_words(words: Iterable[str]) -> list[str]:
    listed = _as_list(words, "words must be a list of strings, such as ['word']")
    for word in listed:
        if not isinstance(word, str):
            raise InputError(f"Each word must be a string, but one is {word!r}. Convert it first.")
    return listed


def as_sentences(words: list[str], contexts: Iterable[Iterable[Sentence]]) -> list[list[Sentence]]:
    if isinstance(contexts, Mapping):
        raise InputError("contexts cannot be a mapping. Pass [contexts[word] for word in words].")
    groups = _as_list(contexts, "contexts must hold a list of sentences for each word")
    if len(groups) != len(words):
        raise InputError(
            f"There are {len(words)} words but {len(groups)} entries in contexts. "
            "Give each word one list of sentences, which may be empty."
        )
    return [_sentences_of(word, group) for word, group in zip(words, groups, strict=True)]


def _sentences_of(word: str, group: Any) -> list[Sentence]:
    sentences = _as_list(group, "Each word's contexts must be a list, such as ['A sentence.']")
    if len(sentences) > MAX_CONTEXTS_PER_WORD:
        raise InputError(
            f"{word[:50]!r} has {len(sentences):,} sentences, and the limit is "
            f"{MAX_CONTEXTS_PER_WORD:,}. Pass a sample: a hundred tell nearly as much."
        )
    if _are_tokens(sentences, fold(word)):
        raise InputError(
            f"The contexts of {word[:50]!r} are single tokens, where sentences belong. "
            "Put each sentence's tokens in a list of their own."
        )
    return [sentence for item in sentences for sentence in _sentences_in(item)]


def _sentences_in(item: Any) -> list[Sentence]:
    """One sentence, unless its "tokens" are plainly sentences in one list too many."""
    if isinstance(item, str):
        return [item]
    if _is_spacy(item):
        return [[token.text for token in item]]
    tokens = _as_list(item, "A sentence must be a string or a list of strings")
    if not all(map(isinstance, tokens, repeat(str))):
        raise InputError("A sentence's tokens must be strings. For spaCy's, pass token.text.")
    return tokens if tokens and all(len(token.split()) > 2 for token in tokens) else [tokens]


def _are_tokens(sentences: list[Any], form: str) -> bool:
    if len(sentences) < 2 or not all(isinstance(s, str) and len(s.split()) < 2 for s in sentences):
        return False
    forms = [fold(sentence) for sentence in sentences]
    # Chinese sentences have no spaces either, but the word is only a part of them.
    return form in forms or not any(form in other for other in forms)


def _is_spacy(text: Any) -> bool:
    return isinstance(text, Iterable) and hasattr(type(text), "text_with_ws")


def _as_list(items: Any, rule: str) -> list[Any]:
    return list(collection(items, rule))


def as_texts(texts: Iterable[Sentence]) -> Iterator[Sentence]:
    """Each text as a string or as its tokens, which a spaCy doc or span gives."""
    if isinstance(texts, Mapping):
        raise InputError("texts cannot be a mapping, whose keys would be read. Pass its values().")
    for text in collection(texts, "texts must be a list of strings"):
        if _is_spacy(text):
            attached = {token.text for a, token in pairwise(text) if a.text_with_ws == "#"}
            text = with_hashtags((token.text for token in text), attached)
        is_tokens = isinstance(text, list | tuple) and all(isinstance(t, str) for t in text)
        if not (is_tokens or isinstance(text, str)):
            raise InputError(
                "Each text must be a string, a list of strings or a spaCy doc, but one is "
                f"{text!r:.40} ({type(text).__name__}). Convert it first, or give '' for a "
                "missing one."
            )
        yield text


def require_confidence(min_confidence: float) -> None:
    if not 0 <= min_confidence <= 1:
        raise SettingsError(f"min_confidence must be from 0 to 1, not {min_confidence}.")
