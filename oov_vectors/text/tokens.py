"""Raw text cut into the tokens that a spaCy pipeline of the same language would see."""

import logging
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import accumulate, chain, pairwise
from string import ascii_letters, digits
from typing import TYPE_CHECKING, Any

from .._util.packages import is_installed, require_package
from ..errors import SettingsError

if TYPE_CHECKING:
    from spacy.language import Language

logger = logging.getLogger(__name__)

SENTENCE_ENDS = frozenset(".!?…。！？؟।")
_RUN = re.compile(r"[A-Za-z]+|[0-9]+")
_CLOSELY_READ = re.compile(r"[sxzSXZ]'|\.\d+\.\d+\.")  # a Nordic genitive, or an IP address
_JOINERS = {"-": "-", "\u2010": "-", "\u2011": "-", "#": "#"}
_COMPOUND = re.compile(r"#?w(-w)+|#w")  # over tokens, with w for a word or a number
_BLANKS = bytes.maketrans(f"{ascii_letters}{digits}".encode(), b"q" * 26 + b"Q" * 26 + b"7" * 10)
_MAX_CACHED = 200_000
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
        self._lang = lang
        self._spans: dict[str, list[slice]] = {}

    def tokens(self, text: str) -> list[str]:
        if is_segmented(text, self._lang):
            return text.split()
        return list(chain.from_iterable(map(self.__getitem__, text.split())))

    def sentences(self, paragraph: str) -> Iterator[list[str]]:
        tokens = self.tokens(paragraph)
        ends = [place for place, token in enumerate(tokens, 1) if token in SENTENCE_ENDS]
        return (tokens[a:b] for a, b in pairwise([0, *ends, len(tokens)]) if a < b)

    def cut(self, chunk: str) -> tuple[str, ...]:
        """The tokens of a chunk, which is not remembered."""
        # Segmenters for languages written without spaces have no rules, and must see every chunk.
        if self._named is None:
            return self._ask_spacy(chunk)
        if len(chunk) > _MAX_CHUNK:
            return (chunk,)
        outline = self._outline(chunk, self._named)
        if (spans := self._spans.get(outline)) is None:
            if len(self._spans) >= _MAX_CACHED:
                self._spans.clear()
            ends = accumulate(map(len, self._ask_spacy(outline)), initial=0)
            spans = self._spans[outline] = [slice(*span) for span in pairwise(ends)]
        return (chunk,) if len(spans) == 1 else tuple(map(chunk.__getitem__, spans))

    def __missing__(self, chunk: str) -> tuple[str, ...]:
        tokens = self.cut(chunk)
        if len(self) >= _MAX_CACHED:
            self.clear()
        if len(chunk) <= _MAX_CHUNK:
            self[chunk] = tokens
        return tokens

    def _outline(self, chunk: str, named: frozenset[str]) -> str:
        """The chunk with its ordinary words and numbers blanked out, which is cut alike."""
        if chunk.isascii() and chunk.isalpha():
            return chunk if chunk in named else _blanked(chunk)
        runs = _RUN.findall(chunk)
        # Some rules look inside runs, as the patterns for whole French tokens do.
        if _CLOSELY_READ.search(chunk) or (len(runs) > 1 and self._spacy.token_match):
            return chunk
        if named.isdisjoint(runs):
            return _blanked(chunk)
        return _RUN.sub(lambda run: run[0] if run[0] in named else _blanked(run[0]), chunk)

    def _ask_spacy(self, chunk: str) -> tuple[str, ...]:
        if len(self._spacy.vocab.strings) > _MAX_CACHED:  # it keeps every one that it has seen
            vars(self).pop("_spacy", None)
        try:
            return tuple(token.text for token in self._spacy(chunk))
        except UnicodeEncodeError:  # a lone surrogate
            return (chunk,)

    @cached_property
    def _named(self) -> frozenset[str] | None:
        """The words and numbers that some rule mentions, or None if there are no rules."""
        if (special_cases := getattr(self._spacy, "rules", None)) is None:
            return None
        searches = self._spacy.prefix_search, self._spacy.suffix_search, self._spacy.infix_finditer
        patterns = [search.__self__.pattern for search in searches if search]
        return frozenset(_RUN.findall(" ".join([*special_cases, *patterns, *ascii_letters])))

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


def _blanked(text: str) -> str:
    """Through bytes, which is several times as fast as ``str.translate``."""
    return text.encode("utf-8", "surrogatepass").translate(_BLANKS).decode("utf-8", "surrogatepass")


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
