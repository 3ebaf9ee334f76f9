"""The numbers that describe a word and its relatives to the network.

Each is scaled to about 1. Saved weights depend on their values and order: add only at the end.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..._util.arrays import Floats, Ints
from ...retrieval.likeness import Likeness
from ...retrieval.relatives import SOURCES, Relatives
from ...retrieval.segmentation import Segmentation
from ...tables.lexicon import Lexicon
from ...text.forms import VOWELS
from ...text.spellings import Spellings, scramble

Columns: TypeAlias = dict[str, Any]

N_RELATIVE_FEATURES = 43
N_SPLIT_FEATURES = 10
N_TAGS = 1 << 14
_IS_VOWEL = np.isin(np.arange(0x500), [ord(vowel) + 1 for vowel in VOWELS])
_OUTLINES = ("letters", "single_letters", "consonants", "single_consonants")
_TRAITS = ("first_capital", "later_capital", "variety", "only_letters")


def spelling_columns(
    found: Relatives, like: Likeness, queries: Spellings, relatives: Spellings
) -> Columns:
    """Each of shape ``(n_pairs,)``."""
    ours, theirs = like.query_length, np.maximum(like.relative_length, 1)
    same_outlines = _outlines(queries)[:, found.queries] == _outlines(relatives)
    return {
        **dict(zip(SOURCES, found.standings.T, strict=True)),
        "shared_ngrams": 2 * found.overlaps,
        "log_rank": np.log(found.ids + 100) / 2 - 5,
        "root_rank": np.sqrt(found.ids) / 300 - 1,
        "our_length": ours / 5 - 2,
        "their_length": theirs / 5 - 2,
        "one_edit": like.edits == 1,
        "two_edits": like.edits == 2,
        "edits_per_letter": like.edits / ours,
        "subsequence_of_ours": like.common / ours,
        "subsequence_of_theirs": like.common / theirs,
        "prefix_of_ours": like.prefix / ours,
        "prefix_of_theirs": like.prefix / theirs,
        "suffix_of_ours": like.suffix / ours,
        "suffix_of_theirs": like.suffix / theirs,
        "ours_is_subsequence": like.common == ours,
        "theirs_is_subsequence": like.common == theirs,
        "ours_is_prefix": like.prefix == ours,
        "theirs_is_prefix": like.prefix == theirs,
        "theirs_is_suffix": like.suffix == theirs,
        "ours_is_suffix": like.suffix == ours,
        "prefix_length": np.minimum(like.prefix, 8) / 4,
        "suffix_length": np.minimum(like.suffix, 8) / 4,
        "same_length": ours == theirs,
        **{f"same_{name}": same for name, same in zip(_OUTLINES, same_outlines, strict=True)},
    }


def style_columns(
    found: Relatives, words: Sequence[str], splits: list[Segmentation], lexicon: Lexicon
) -> Columns:
    """Each of shape ``(n_pairs,)``."""
    ids = found.ids.tolist()
    ours = _traits(words, lexicon.is_cased)[:, found.queries]
    theirs = _traits([lexicon.words[word] for word in ids], lexicon.is_cased)
    pairs = zip(found.queries.tolist(), ids, strict=True)
    return {
        **{f"our_{name}": column for name, column in zip(_TRAITS, ours, strict=True)},
        **{f"their_{name}": column for name, column in zip(_TRAITS, theirs, strict=True)},
        "same_case": (ours[:2] == theirs[:2]).all(0),
        "same_kind": ours[3] == theirs[3],
        "is_segment": [word in splits[query].ids for query, word in pairs],
    }


def split_columns(split: Segmentation) -> dict[str, float]:
    """How well one word falls into others."""
    sizes = list(map(len, split.parts)) or [0]
    return {
        "cost": min(split.cost, 80) / 10 - 2.5,
        "cost_per_letter": split.cost / (sum(sizes) + 1) - 2.5,
        "parts": min(len(sizes), 6) / 2 - 1,
        "two_parts": len(sizes) == 2,
        "has_unknown": -1 in split.ids,
        "shortest": min(*sizes, 6) / 2 - 1.5,
        "last_length": min(sizes[-1], 6) / 2 - 1.5,
        "rarest": math.log(max(split.ids, default=0) + 10) / 2 - 4,
        "commonest": math.log(min(split.ids, default=0) + 10) / 2 - 3,
        "only_letters": "".join(split.parts).isalpha(),
    }


def difference_tags(
    found: Relatives, like: Likeness, queries: Spellings, relatives: Spellings
) -> Ints:
    """What is left of each word once the common prefix and suffix are gone, and the two together.

    Long remainders are too various to learn from, and are tagged by their place alone.
    """
    suffix = np.minimum(
        like.suffix, np.minimum(like.query_length, like.relative_length) - like.prefix
    )
    place = ((like.prefix > 0) + 2 * (suffix > 0)).astype(np.uint64)

    def remainder(spellings: Spellings, words: Any) -> Ints:
        starts, stops = (
            spellings.starts[words] + 1 + like.prefix,
            spellings.stops[words] - 1 - suffix,
        )
        return np.where(stops - starts <= 3, spellings.hash(starts, stops), np.uint64(1))

    ours, theirs = remainder(queries, found.queries), remainder(relatives, slice(None))
    is_short = like.query_length + like.relative_length - 2 * (like.prefix + suffix) <= 4
    parts = (ours, theirs, (scramble(ours) + theirs) * is_short)
    tags = scramble(np.array([scramble(part, salt) for salt, part in enumerate(parts)]) + place)
    return (tags.T // np.uint64(2**64 // N_TAGS)).astype(np.int64)


def _traits(words: Sequence[str], is_cased: bool) -> Floats:
    """Shape ``(len(_TRAITS), n_words)``. Capitals count only in a table that has them."""
    rows = [
        (w[:1].isupper(), w[1:] != w[1:].lower(), 2 * len(set(w)) / (len(w) + 1) - 1, w.isalpha())
        for w in words
    ]
    traits = np.array(rows, np.float32).reshape(-1, len(_TRAITS)).T
    traits[:2] *= is_cased
    return traits


def _outlines(spellings: Spellings) -> Ints:
    """Hashes that survive the usual misspellings. Shape ``(4, n_words)``.

    They are of the word's letters in any order: all of them, without doubling, the consonants,
    and the consonants without doubling.
    """
    if not len(spellings):
        return np.empty((4, 0), np.uint64)
    codes = spellings.codes
    is_single = np.concatenate([[True], codes[1:] != codes[:-1]])
    is_consonant = ~_IS_VOWEL.take(codes.astype(np.intp), mode="clip")
    letters = scramble(codes)
    kept = (
        letters,
        letters * is_single,
        letters * is_consonant,
        letters * (is_single & is_consonant),
    )
    return np.array([np.add.reduceat(values, spellings.starts) for values in kept])
