"""The corrections of models that were saved in formats 1 and 2, which keep their answers."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from .._util.arrays import Floats, Ints, cosines, run_starts
from ..models.rules.phrases import stretched_word
from ..queries import Queries
from ..retrieval.likeness import compare
from ..text.forms import fold
from ..text.spellings import MAX_LENGTH
from ..text.splitting import is_camel_case, is_capitalised, is_word
from .speller import ALWAYS_RIGHT, MOSTLY_RIGHT, Odds, Speller, SuspectsOf, TopicsOf

_ODDS = 2.5  # of each correction, which comes with no probability of its own
_ANY_COST = 50
_MAX_EDITS = 2
_LONG_WORD = 8  # beyond which a model may find one edit more
_RARER = 3  # a misspelt key's rank is at least this many times its correction's
_THRESHOLD = 4.0
_LIKENESS_WEIGHT, _MAX_LIKENESS = 6, 0.6  # of the cosine between a key and its correction
_NEW_LIKENESS = 0.25  # stands in for that cosine


@dataclass(frozen=True, eq=False)
class EarlySpeller:
    """Takes a model's correction of a new word if it has one, and otherwise scores the edits.

    Apostrophes and the user's documents can overrule that. Where a table's rows show which keys
    are misspellings, keys are judged as in a new model.
    """

    speller: Speller

    def weigh_all(
        self, words: list[str], keys: list[int], suspects_of: SuspectsOf, topics_of: TopicsOf | None
    ) -> dict[int, Odds]:
        """As :meth:`Speller.weigh_all`. A word's one suspect is the model's correction."""
        speller = self.speller
        size, found = len(speller.lexicon), {}
        rare = [n for n, key in enumerate(keys) if not 0 <= key < ALWAYS_RIGHT * size]
        rare = [n for n in rare if 2 < len(words[n]) <= MAX_LENGTH and is_word(words[n])]
        rare = [n for n in rare if not speller.is_meant(fold(words[n]))]
        if any(keys[n] >= 0 for n in rare) and speller.rows.trust:
            found = speller.weigh_all(words, [max(key, 0) for key in keys], suspects_of, topics_of)
            rare = [n for n in rare if keys[n] < 0]
        if not rare:
            return found
        queries = Queries.of([words[n] for n in rare], np.array([keys[n] for n in rare]))
        proposed, is_new = np.full(len(rare), -1), queries.own_ids < 0
        if is_new.any():
            suspects = suspects_of(list(compress(rare, is_new)))
            proposed[is_new] = suspects["id"].max(1, initial=-1)
        for n, meant in zip(rare, self._correct(queries, proposed).tolist(), strict=True):
            odds, form = {}, fold(words[n])
            if meant >= 0 and _has_apostrophe(speller.lexicon.forms[meant]) >= _has_apostrophe(
                form
            ):
                odds[meant] = _ODDS
            found[n] = speller.by_usage(form, odds)
            if not odds and is_camel_case(words[n]):  # which the model reads as several words
                found[n] = speller.weigh(words[n], keys[n])
            elif speller.usage.forms:
                found[n] |= {m: v for m, v in speller.weigh(words[n], keys[n]).items() if m >= size}
        return found

    def _correct(self, queries: Queries, proposed: Ints) -> Ints:
        """The id of the word that each query misspells, or -1, as in the model's ``proposed``."""
        lexicon, spellings = self.speller.lexicon, queries.spellings
        edits = compare(spellings.words, (lexicon.forms[w] for w in proposed.tolist())).edits
        is_taken = (proposed >= 0) & (edits <= _MAX_EDITS + (spellings.lengths > _LONG_WORD))
        meant = np.where(is_taken, proposed, self._by_edits(queries))
        # The nearest key may be a misspelling itself.
        keys = meant[meant >= 0]
        again = self._by_edits(Queries.of([lexicon.forms[key] for key in keys], keys))
        meant[meant >= 0] = np.where(again >= 0, again, keys)
        for position, own in enumerate(queries.own_ids.tolist()):
            plain = stretched_word(queries.words[position], own, lexicon)
            if plain >= 0 and (own < 0 or _RARER * plain < own):
                meant[position] = plain
        return meant

    def _by_edits(self, queries: Queries) -> Ints:
        """Scores are log-odds, roughly, that a query misspells a word."""
        if not len(queries):
            return np.empty(0, int)
        size = len(self.speller.lexicon)
        offset = size / 3000 + 1  # the very commonest words are all about as likely
        ranks = np.where(queries.own_ids >= 0, queries.own_ids, _RARER * size)
        limits = np.floor((ranks + offset) / _RARER - offset).astype(np.int64) + 1
        find, asked = (
            self.speller.slips.find,
            zip(queries.spellings.words, limits.tolist(), strict=True),
        )
        pairs = [(n, word) for n, query in enumerate(asked) for word in find(*query, _ANY_COST)]
        owners, ids = np.array(pairs, np.int64).reshape(-1, 2).T
        scores = np.log((ranks[owners] + offset) / (ids + offset)).clip(max=5)
        scores -= np.log(np.maximum(MOSTLY_RIGHT * size / (ranks + 1), 1))[owners]
        scores += self._by_spelling(queries, owners, ids) - _THRESHOLD
        hopeful = scores + _LIKENESS_WEIGHT * _MAX_LIKENESS > 0  # the others' rows need no reading
        hopeful[hopeful] = [
            is_word(self.speller.lexicon.forms[word]) for word in ids[hopeful].tolist()
        ]
        owners, ids, scores = owners[hopeful], ids[hopeful], scores[hopeful]
        scores += _LIKENESS_WEIGHT * self._likeness(queries.own_ids[owners], ids)
        order = np.lexsort((ids, -scores, owners))
        best = order[run_starts(owners[order])]
        meant = np.full(len(queries), -1)
        meant[owners[best]] = np.where(scores[best] > 0, ids[best], -1)
        return meant

    def _likeness(self, own_ids: Ints, ids: Ints) -> Floats:
        """A misspelt key is used as its correction is, only less often."""
        lexicon, is_key = self.speller.lexicon, own_ids >= 0
        meanings = (lexicon.without_frequency(lexicon.centred(w[is_key])) for w in (own_ids, ids))
        likeness = np.full(len(ids), _NEW_LIKENESS)
        likeness[is_key] = cosines(*meanings).clip(max=_MAX_LIKENESS)
        return likeness

    def _by_spelling(self, queries: Queries, owners: Ints, ids: Ints) -> Floats:
        """The arguments list pairs of a query and a word."""
        like = compare(
            map(queries.spellings.words.__getitem__, owners.tolist()),
            map(self.speller.lexicon.forms.__getitem__, ids.tolist()),
        )
        by_case = map(self._name_penalty, queries.words, queries.own_ids.tolist())
        shorter = np.minimum(like.query_length, like.relative_length)
        is_as_long = like.query_length == like.relative_length
        is_swap = is_as_long & (like.edits == 1) & (like.prefix + like.suffix < shorter - 1)
        is_ending = (like.prefix == shorter) | (like.prefix == shorter - 1) & (like.suffix == 0)
        against = [
            np.where(like.edits > _MAX_EDITS, np.inf, 2.5 * (like.edits - 1)),
            is_as_long & ~is_swap,  # one letter for another often makes a word
            4 * is_ending,  # more often grammar than a mistake
            1.5 * (like.prefix == 0),
            np.where(is_swap, 0.45, 0.7) * np.maximum(7 - like.query_length, 0),
            np.array(list(by_case))[owners],
        ]
        return np.asarray(is_swap - np.sum(against, 0))

    def _name_penalty(self, word: str, own_id: int) -> float:
        """A capital suggests a name, unless the table mostly has the word without one."""
        if not is_capitalised(word):
            return 0
        if own_id < 0:
            return 3
        return (
            0.3
            if self.speller.lexicon.is_cased and self.speller.lexicon.words[own_id].islower()
            else 1.5
        )


def _has_apostrophe(form: str) -> bool:
    return "'" in form or "’" in form
