"""Raw text cut into the tokens that a spaCy pipeline of the same language would see."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, pairwise

from ..errors import SettingsError

_SENTENCE_ENDS = frozenset(".!?…。！？؟।")
_PLAIN_WORD = re.compile(r"""([("\[]*)([A-Za-z]*[a-z]{2})((?:'s)?[)"\],.:;!?]*)""")
_STAND_IN = "qqxxqq"
_MAX_CACHED = 300_000
_MAX_CHUNK = 500  # spaCy's affix search is quadratic, and so long a chunk is no word


class Tokeniser(dict[str, tuple[str, ...]]):
    """spaCy's tokeniser behind a bounded cache of whitespace-separated chunks."""

    def __init__(self, lang: str) -> None:
        self._lang = lang
        self._start_afresh()

    def tokens(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self.__getitem__, text.split())))

    def sentences(self, paragraph: str) -> Iterator[list[str]]:
        tokens = self.tokens(paragraph)
        ends = [place for place, token in enumerate(tokens, 1) if token in _SENTENCE_ENDS]
        return (tokens[a:b] for a, b in pairwise([0, *ends, len(tokens)]) if a < b)

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(chunk) > _MAX_CHUNK and self._special_cases is not None:
            return (chunk,)
        if len(self) >= _MAX_CACHED:
            self._start_afresh()
        self[chunk] = tokens = self._split(chunk)
        return tokens

    def _split(self, chunk: str) -> tuple[str, ...]:
        plain = _STAND_IN not in chunk and _PLAIN_WORD.fullmatch(chunk)
        if plain and self._special_cases is not None:
            before, word, after = plain.groups()
            # The punctuation around an ordinary word comes off alike, whatever the word.
            if word not in self._special_cases and f"{word}." not in self._special_cases:
                tokens = self[before + _STAND_IN + after]
                return tuple(token.replace(_STAND_IN, word) for token in tokens)
        try:
            return tuple(token.text for token in self._spacy(chunk))
        except UnicodeEncodeError:  # a lone surrogate
            return (chunk,)

    def _start_afresh(self) -> None:
        """Drop the cache, and spaCy's vocabulary with it: that keeps every string it has seen."""
        import spacy

        try:
            nlp = spacy.blank(self._lang)
        except ImportError as error:
            raise SettingsError(
                f"spaCy cannot tokenise the language {self._lang!r}. Give a code such as en or de, "
                f"or xx for any language. ({' '.join(str(error).split())})"
            ) from error
        # Most of the time would go on lexical attributes, which are not needed.
        nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
        self._spacy = nlp.tokenizer
        # Segmenters for languages written without spaces have no rules, and must see every chunk.
        self._special_cases = getattr(nlp.tokenizer, "rules", None)
        self.clear()


@cache
def tokeniser(lang: str) -> Tokeniser:
    """The process's tokeniser for a spaCy language code."""
    return Tokeniser(lang)
