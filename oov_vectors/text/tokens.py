"""Raw text cut into the tokens that a spaCy pipeline of the same language would see."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate, chain, pairwise
from string import ascii_letters
from typing import TYPE_CHECKING, Any

from .._util.packages import is_installed, require_package
from ..errors import SettingsError
from .scanning import Outlines
from .word_index import WordIndex

if TYPE_CHECKING:
    from spacy.language import Language
from ..errors import logger

SENTENCE_ENDS = frozenset(".!?…。！？؟।")
_RUN = re.compile(r"[A-Za-z]+|[0-9]+")
_ESCAPE = re.compile(r"\\u\w{4}|\\U\w{8}")
# Both over outlines. The second finds a Nordic genitive, a Portuguese currency or an IP address.
_ONE_WORD = re.compile(r"\W*Q*qq+\W*")
_CLOSELY_READ = re.compile(r"[qQ]'(?![A-Za-z])|[qQ]\$|\.\d+\.\d+\.")
_JOINERS = {"-": "-", "\u2010": "-", "\u2011": "-", "#": "#"}
_COMPOUND = re.compile(r"#?w(-w)+|#w")  # over tokens, with w for a word or a number
_KEPT_SPACE = "\uffff"  # stands for the space in a token such as "EE. UU."
_MAX_CACHED = 300_000
_MAX_CHUNK = 500  # spaCy's affix search is quadratic, and so long a chunk is no word

_SEGMENTER_PACKAGES = {
    "zh": "jieba",
    "ja": "sudachipy sudachidict_core",
    "ko": "natto-py",
    "th": "pythainlp",
    "vi": "pyvi",
}
# spaCy's default for Chinese makes a token of each character.
_TOKENIZER_CONFIGS = {"zh": {"segmenter": "jieba"}}
_BY_SPACES = {"@tokenizers": "spacy.Tokenizer.v1"}
_HAN_OR_KANA = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]+")
_MAX_MEAN_WORD_LENGTH = 3  # Chinese and Japanese words average under two characters
_WITHOUT_TOKENISER = "give lists of tokens, or text with spaces between them and --tokenised"


class Tokeniser(dict[str, tuple[str, ...]]):
    """spaCy's tokeniser behind bounded caches, of whitespace-separated chunks and their outlines.

    Neither spaCy nor a segmenter is needed until there is text to cut.
    """

    def __init__(self, lang: str) -> None:
        if is_installed("spacy"):
            _require_language(lang)
        self._lang, self._n_asked = lang, 0

    def tokens(self, text: str) -> list[str]:
        if is_segmented(text, self._lang):
            return text.split()
        return list(chain.from_iterable(map(self.__getitem__, self.chunked(text).split())))

    def chunked(self, text: str) -> str:
        """The text, with no token reaching beyond its chunk."""
        if not text or self._spaced_cases is None:
            return text
        return self._spaced_cases.sub(lambda case: case[0].replace(" ", _KEPT_SPACE), text)

    def sentences(self, paragraph: str) -> Iterator[list[str]]:
        tokens = self.tokens(paragraph)
        ends = [place for place, token in enumerate(tokens, 1) if token in SENTENCE_ENDS]
        return (tokens[a:b] for a, b in pairwise([0, *ends, len(tokens)]) if a < b)

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        if len(chunk) > _MAX_CHUNK and self.outlines:
            return (chunk,)
        if len(self) >= _MAX_CACHED:
            self.clear()
        self[chunk] = tokens = (self.outlines and self.outlines.cut(chunk)) or self._split(chunk)
        return tokens

    @cached_property
    def outlines(self) -> Outlines | None:
        """None for the segmenter of a language without spaces, which must see every chunk."""
        if (special_cases := getattr(self._spacy, "rules", None)) is None:
            return None
        searches = self._spacy.prefix_search, self._spacy.suffix_search, self._spacy.infix_finditer
        patterns = [_ESCAPE.sub(" ", search.__self__.pattern) for search in searches if search]
        named = _RUN.findall(" ".join([*special_cases, *patterns, *ascii_letters]))
        return Outlines(WordIndex(set(named)), self._split_outline)

    @cached_property
    def _spaced_cases(self) -> re.Pattern[str] | None:
        cases = [case for case in getattr(self._spacy, "rules", ()) if len(case.split()) > 1]
        longest_first = sorted(cases, key=len, reverse=True)
        return re.compile("|".join(map(re.escape, longest_first))) if cases else None

    def _split_outline(self, outline: str) -> tuple[tuple[int, ...], list[tuple[int, int]]] | None:
        # Some rules look inside words and numbers, as the patterns for whole French tokens do.
        may_match = self._spacy.token_match and not _ONE_WORD.fullmatch(outline)
        if may_match or _KEPT_SPACE in outline or _CLOSELY_READ.search(outline):
            return None
        tokens = self._split(outline)
        return tuple(accumulate(map(len, tokens))), compounds_in(tokens)

    def _split(self, chunk: str) -> tuple[str, ...]:
        cut = self._spacy
        self._n_asked += 1
        if self._n_asked % _MAX_CACHED == 0:  # its vocabulary keeps every string that it has seen
            vars(self).pop("_spacy", None)
        try:
            doc = cut(chunk.replace(_KEPT_SPACE, " "))
            return tuple(token.text for token in doc if not token.is_space)
        except UnicodeEncodeError:  # a lone surrogate
            return (chunk,)

    @cached_property
    def _spacy(self) -> Any:
        require_package("spacy", "Cutting text into tokens", otherwise=_WITHOUT_TOKENISER)
        try:
            nlp = _blank(self._lang, _TOKENIZER_CONFIGS.get(self._lang, {}))
        except ImportError as error:
            raise SettingsError(
                f"{_segmenter_advice(self._lang)}, or {_WITHOUT_TOKENISER}."
            ) from error
        # Most of the time would go on lexical attributes, which are not needed.
        nlp.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
        return nlp.tokenizer


@cache
def tokeniser(lang: str) -> Tokeniser:
    """The process's tokeniser for a spaCy language code, which is checked."""
    return Tokeniser(lang)


def compounds_in(tokens: tuple[str, ...]) -> list[tuple[int, int]]:
    """The spans of a chunk's tokens that make a hyphenated word or a hashtag."""
    if _JOINERS.keys().isdisjoint(tokens):
        return []
    kinds = "".join(_JOINERS.get(token, "w" if token[0].isalnum() else ".") for token in tokens)
    spans = (found.span() for found in _COMPOUND.finditer(kinds))
    return [(a, b) for a, b in spans if any(map(str.isalpha, "".join(tokens[a:b])))]


def blank_pipeline(lang: str) -> "Language":
    """An empty pipeline that finds the language's words, if need be by the spaces between them."""
    require_package("spacy", "A spaCy pipeline")
    _require_language(lang)
    try:
        return _blank(lang, _TOKENIZER_CONFIGS.get(lang, {}))
    except ImportError:
        logger.warning(
            "The pipeline will cut text only at spaces and punctuation. %s, and write it again.",
            _segmenter_advice(lang),
        )
        return _blank(lang, _BY_SPACES)


def _blank(lang: str, tokenizer: dict[str, str]) -> "Language":
    import spacy

    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


def _require_language(lang: str) -> None:
    from spacy.util import get_lang_class

    try:
        get_lang_class(lang)
    except ImportError as error:
        raise SettingsError(
            f"spaCy cannot tokenise the language {lang!r}. Give a code such as en or de, "
            "or xx for any language."
        ) from error


def _segmenter_advice(lang: str) -> str:
    packages = _SEGMENTER_PACKAGES.get(lang, f"spacy[{lang}]")
    return (
        f"Finding the words of {lang} needs a segmenter. Install it with `pip install {packages}`"
    )


def is_segmented(text: str, lang: str) -> bool:
    """Whether this is Chinese or Japanese that has spaces between its words already."""
    if lang not in ("zh", "ja"):
        return False
    chunks = [chunk for chunk in text.split() if _HAN_OR_KANA.search(chunk)]
    return sum(map(len, chunks)) <= _MAX_MEAN_WORD_LENGTH * len(chunks)
