"""Spellings paired with their candidates, and all that a table shows about each pair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .._util.arrays import Arrays, Bools, Floats, Ints, cosines, unit
from ..retrieval.keys import Kind, keys_of
from ..retrieval.postings import Postings
from ..retrieval.relative_search import find_candidates
from ..retrieval.relatives import RelativeIndex, index_deletions, with_terms
from ..tables.lexicon import Lexicon
from ..text.splitting import is_capitalised, unstretched
from ..text.word_index import fold_all
from ..vocabulary import Vocabulary
from .features import FEATURES, Describer, count_spellings

COLUMNS = {name: column for column, name in enumerate(FEATURES)}
_INDEXED_WORDS = 100_000
_RARER = 2  # a misspelt key's rank is at least this many times its word's
SMALLEST_TABLE = 5000  # that the weights know. A smaller one is read as a sample of that
_ZIPF = 0.1  # a word's share of running text, times its rank
_MIN_TOKENS = 1_000_000  # in fewer, a word's share says little of how common it is
_LISTED_COUNT = 10  # a listed word is as likely to be meant as one that is used so often
_SAMPLE_SIZE, _MIN_PAIRS, _LONG_WORD = 8000, 20, 7
_MAX_SLOPE = 16
_MAX_ZIPF = 900  # in hundredths


class Pairs(NamedTuple):
    """:param grid: Each word's candidates, or -1. Shape ``(n_words, N_CANDIDATES)``.
    :param features: Of those that are there, in order. Shape ``(n_pairs, len(FEATURES))``.
    :param tags: Of their edits. Shape ``(n_pairs, n_tags)``.
    """

    grid: Ints
    features: Floats
    tags: Ints


@dataclass(frozen=True, eq=False)
class Pairer:
    """:param index: A model's, if it has one to spare building another.
    :param statistics: From :meth:`measure`.
    """

    vocabulary: Vocabulary
    index: RelativeIndex | None
    statistics: Arrays

    @classmethod
    def measure(
        cls, lexicon: Lexicon, index: RelativeIndex | None, listed: Mapping[str, float]
    ) -> Arrays:
        """A misspelt key's row resembles its word's, and differs from it as the others' do.

        That direction is a linear discriminant between rare keys that are one mild edit from a far
        commoner word, which are mostly misspellings, and those that only resemble one. In a table
        whose misspellings have nothing in common, or that has none, it has no weight.

        :param listed: The language's words with their Zipf frequencies, which are kept by hash.
        """
        hashes, _ = keys_of(list(listed), np.arange(len(listed)), Kind.WHOLE)
        levels = np.rint(100 * np.fromiter(listed.values(), float))
        statistics: Arrays = {
            **Postings.of(hashes, levels, _MAX_ZIPF).to_arrays(),
            "depth": np.array([100 / levels.min() if listed else 0]),
            "counts": count_spellings(lexicon.forms),
            "direction": np.zeros(lexicon.width, np.float32),
            "scales": np.array([0, 0, 0.1, 0.15]),
        }
        pairer, size = cls(Vocabulary.of(lexicon), index, statistics), len(lexicon)
        sample = range(size // 5, size, size // _SAMPLE_SIZE + 1)
        keys = np.array([key for key in sample if len(lexicon.forms[key]) >= _LONG_WORD], int)
        grid, features, _ = pairer.pair([lexicon.forms[key] for key in keys], keys, keys >= 0)
        keys, words = keys[(grid >= 0).nonzero()[0]], grid[grid >= 0]
        n_edits, n_mild = features[:, [COLUMNS["n_edits"], COLUMNS["n_mild_edits"]]].T
        is_typo = (n_edits == 1) & (n_mild == 1) & (10 * words < keys)
        is_other = n_edits > n_mild + 1
        if min(is_typo.sum(), is_other.sum()) < _MIN_PAIRS:
            return statistics
        likeness, steps = pairer._compare_rows(keys, words)
        total = steps[is_typo].sum(0)
        high, low = cosines(steps[is_typo], total - steps[is_typo]), steps[is_other] @ unit(total)
        slope = np.clip(2 * (high.mean() - low.mean()) / (high.var() + low.var()), 0, _MAX_SLOPE)
        usual = likeness[is_other].mean(), likeness[is_other].std() + 0.01
        scales = np.array([slope, (high.mean() + low.mean()) / 2, *usual])
        return statistics | {"direction": unit(total), "scales": scales}

    def pair(self, words: Sequence[str], own_ids: Ints, is_key: Bools) -> Pairs:
        """:param words: As the table would write them.
        :param own_ids: Each one's id, or -1. Shape ``(n_words,)``, like the next.
        :param is_key: Whether its row and rank are evidence.
        """
        vocabulary, lexicon, forms = self.vocabulary, self.vocabulary.lexicon, fold_all(words)
        limits = np.where(is_key, own_ids // _RARER, len(vocabulary))
        grid = find_candidates(forms, limits, vocabulary.ids.words, self._deletions)
        plain = np.full(len(words), -1)
        for n, spellings in [found for found in enumerate(map(unstretched, words)) if found[1]]:
            ids = (vocabulary.ids.get(form, limits[n]) for form in spellings if form[1:])
            if (commonest := min(ids, default=limits[n])) < limits[n]:
                plain[n] = commonest
                grid[n, -1] = grid[n, -1] if commonest in grid[n] else commonest
        owners, candidates = (grid >= 0).nonzero()[0], grid[grid >= 0]
        features, tags = self._describer.describe(words, forms, own_ids, owners, candidates)
        features[:, COLUMNS["word_rank"]] = self._log_ranks[candidates]
        features[:, COLUMNS["is_stretched"]] = plain[owners] == candidates
        features[:, COLUMNS["table_size"]] = np.log(max(len(lexicon), SMALLEST_TABLE)) - 12
        features[:, COLUMNS["table_is_cased"]] = lexicon.is_cased
        features[:, COLUMNS["is_new"]] = 1
        features[:, COLUMNS["list_depth"]] = depth = self.statistics["depth"][0]
        if depth and (is_term := candidates >= len(lexicon)).any():
            ranks = np.exp(2 * self._log_ranks[candidates[is_term]] + 9)
            features[is_term, COLUMNS["word_frequency"]] = np.log10(1e9 * _ZIPF / ranks) / 2
        if (of_keys := is_key[owners]).any():
            described = self._describe_keys(own_ids[owners[of_keys]], candidates[of_keys])
            features[of_keys, COLUMNS["is_new"] :] = described
        return Pairs(grid, features, tags)

    def _describe_keys(self, keys: Ints, words: Ints) -> Floats:
        """The features from ``is_new`` on. Shape ``(n_pairs, n_columns)``."""
        lexicon, (slope, middle, mean, spread) = self.vocabulary.lexicon, self.statistics["scales"]
        likeness, steps = self._compare_rows(keys, words)
        columns = {
            "is_new": np.zeros(len(keys)),
            "key_rank": self._log_ranks[keys],
            "key_has_capital": [is_capitalised(lexicon.words[key]) for key in keys.tolist()],
            "key_shares_row": ~self._owns_row[keys],
            "same_row": lexicon.rows[keys] == lexicon.rows[words],
            "row_likeness": (likeness - mean) / spread / 2,
            "row_direction": slope * (steps @ self.statistics["direction"] - middle) / 3,
            "direction_trust": np.full(len(keys), slope / _MAX_SLOPE),
        }
        return np.array([columns[name] for name in FEATURES[COLUMNS["is_new"] :]], np.float32).T

    def _compare_rows(self, keys: Ints, words: Ints) -> tuple[Floats, Floats]:
        """Their cosines, frequency aside; and the unit step from each word to its key."""
        lexicon = self.vocabulary.lexicon
        ours, theirs = unit(lexicon.centred(keys)), unit(lexicon.centred(words))
        return cosines(*map(lexicon.without_frequency, (ours, theirs))), unit(ours - theirs)

    @cached_property
    def _deletions(self) -> Postings:
        forms, index = self.vocabulary.lexicon.forms, self.index
        deletions = index.deletions if index else index_deletions(forms[:_INDEXED_WORDS])
        return with_terms(deletions, "deletions", self.vocabulary)

    @cached_property
    def _describer(self) -> Describer:
        direction = self.statistics["direction"] * np.float32(self.statistics["scales"][0] / 3)
        listed = Postings(self.statistics["entries"], self.statistics["directory"], _MAX_ZIPF)
        return Describer(self.vocabulary, self.statistics["counts"], listed, direction)

    @cached_property
    def _owns_row(self) -> Bools:
        return np.bincount(self.vocabulary.lexicon.row_owners, minlength=len(self.vocabulary)) > 0

    @cached_property
    def _log_ranks(self) -> Floats:
        """By id. A term has the rank of a word that running text has as often."""
        vocabulary, size = self.vocabulary, len(self.vocabulary.lexicon)
        ranks = np.arange(len(vocabulary), dtype=np.float32) * max(SMALLEST_TABLE / size, 1)
        counts, listed = vocabulary.counts.copy(), list(vocabulary.listed)
        counts[listed] = counts[listed].clip(_LISTED_COUNT)
        ranks[size:] = _ZIPF * max(counts.sum(), _MIN_TOKENS) / counts[size:].clip(1)
        return np.asarray(np.log(ranks + 100) / 2 - 4.5)
