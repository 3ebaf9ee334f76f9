"""Spellings whose meaning is known, from which the speller's weights are fitted."""

import re
from collections import Counter
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np

from oov_vectors._util.arrays import Floats
from oov_vectors.spelling.speller import ALWAYS_RIGHT
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.text.characters import is_alphabetic, without_marks
from oov_vectors.text.forms import fold

from ..misspelling import Misspeller

_KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю")
_SCANNED = dict(zip("liosbge", "1105693", strict=True))
_STYLES = {"spelt": 40, "random": 30, "keyboard": 20, "accent": 4, "scanned": 3, "stretched": 3}
_CASES = {str: 93, str.capitalize: 6, str.upper: 1}
_MOSTLY_RIGHT = 25_000  # keys, slang among them
_N_ENDINGS = 20
_N_DRAWN = 60_000


class Example(NamedTuple):
    """:param meant: The id of the word that it misspells, or -1 if it is right.
    :param hidden: Whether to read it as a new word, should it be a key.
    """

    text: str
    meant: int = -1
    hidden: bool = False


class Spellings:
    """:param tokens: Of an edited corpus in the table's language, if there is one.
    :param listed: The language's words, with their Zipf frequencies.
    """

    def __init__(self, lexicon: Lexicon, tokens: Counter[str], listed: dict[str, float]) -> None:
        self._lexicon, self._tokens, self._rng = lexicon, tokens, np.random.default_rng(0)
        by_form = Counter[str]()
        for token, count in tokens.items():
            by_form[fold(token)] += count
        self._counts = np.array([by_form[form] for form in lexicon.forms])
        frequencies = np.array([listed.get(form, 0) for form in lexicon.forms])
        self._is_rare = (self._counts < 3) & (frequencies < 3)
        self._ranks = np.arange(len(lexicon)) + 100.0
        # Many of a web table's rare keys are misspelt. Edited text has the others.
        self._is_right = (self._counts > 0) | (self._ranks < _MOSTLY_RIGHT) | (not tokens)
        self._is_word = np.array([len(form) > 2 and is_alphabetic(form) for form in lexicon.forms])

    def by_kind(
        self, misspellings: Iterable[tuple[str, str]], tested: Container[str]
    ) -> dict[str, list[Example]]:
        lexicon, made_up = self._lexicon, self._made_up()
        keys = lexicon.find(example.text for example in made_up).tolist()
        known = [(typo, lexicon.ids[word]) for typo, word in misspellings if word in lexicon.ids]
        real = [Example(self._recased(typo), word) for typo, word in 3 * known]
        # A word that the corpus has only once is often a typo.
        used = (t for t, n in self._tokens.items() if n > 1 and t not in tested)
        new = [Example(token) for token in used if fold(token) not in lexicon.ids]
        hidden = self._hidden()
        is_judged = self._ranks > ALWAYS_RIGHT * len(lexicon)
        right = self._draw(self._is_right * is_judged / self._ranks**0.5, 2 * _N_DRAWN)
        unsure = np.flatnonzero(self._is_word & ~self._is_right)
        return {
            "made_up": [e for e, key in zip(made_up, keys, strict=True) if key < 0],
            "made_up_keys" if real else "made_up_keys_alone": [
                e for e, key in zip(made_up, keys, strict=True) if key >= 0 and self._is_rare[key]
            ],
            "real": [example._replace(hidden=True) for example in real],
            "real_keys": [example for example in real if fold(example.text) in lexicon.ids],
            "keys": [Example(self._recased(lexicon.words[word])) for word in right],
            "hidden_names": [example for example in hidden if not example.text.islower()],
            "hidden_words": [example for example in hidden if example.text.islower()],
            "new_names": [example for example in new if not example.text.islower()][:_N_DRAWN],
            "new_words": [example for example in new if example.text.islower()][:_N_DRAWN],
            "inflected": self._inflected(),
            "run_together": self._run_together(),
            "unlabelled": [Example(lexicon.words[word]) for word in unsure],
        }

    def _made_up(self) -> list[Example]:
        """Longer words have more typos."""
        lengths = np.array(list(map(len, self._lexicon.forms))).clip(max=9) - 2
        is_right = (self._counts > 1) | (not self._tokens)
        ids = self._draw(self._is_word * is_right * lengths / self._ranks, 2 * _N_DRAWN)
        words = [self._lexicon.words[word] for word in ids]
        spelt = Misspeller(self._lexicon.forms[:5000], second_edit=0.4).misspell(words, self._rng)
        letters, examples = "".join(words[:2000]).lower(), []
        for meant, word, typo in zip(ids, words, spelt, strict=True):
            style = self._one_of(_STYLES)
            typo = typo if style == "spelt" else self._slip(word, style, letters)
            examples.append(Example(self._recased(typo), meant))
        return examples

    def _hidden(self) -> list[Example]:
        """Rare words and codes stand in for those that the table lacks."""
        lexicon = self._lexicon
        has_digit = np.array([bool(re.search(r"\d", form)) for form in lexicon.forms])
        odds = (self._is_right | has_digit) * (self._ranks > len(lexicon) / 20) * self._ranks**0.5
        words = (lexicon.words[word] for word in self._draw(odds, _N_DRAWN * 3 // 2))
        as_name = not lexicon.is_cased  # where the table does not say which are
        written = (w.capitalize() if as_name and self._rng.random() < 0.3 else w for w in words)
        return [Example(word, hidden=True) for word in written]

    def _inflected(self) -> list[Example]:
        """A small table lacks even a common word's forms: a known stem with a usual ending."""
        ids, forms = self._lexicon.ids, self._lexicon.forms[:_MOSTLY_RIGHT]
        splits = [
            (word, form[-size:])
            for word, form in enumerate(forms)
            for size in range(1, min(5, len(form) - 3))
            if ids.get(form[:-size], len(ids)) < len(forms)
        ]
        usual = dict(Counter(ending for _, ending in splits).most_common(_N_ENDINGS))
        words = (self._lexicon.words[word] for word, ending in splits if ending in usual)
        return [Example(word, hidden=True) for word in words]

    def _run_together(self) -> list[Example]:
        forms, ids = self._lexicon.forms, self._draw(self._is_right / self._ranks, _N_DRAWN)
        runs = (forms[one] + forms[other] for one, other in zip(ids[::2], ids[1::2], strict=True))
        return [Example(run) for run in runs if run not in self._lexicon.ids and len(run) > 5]

    def _slip(self, word: str, style: str, letters: str) -> str:
        rng = self._rng
        look_alikes = {"scanned": _SCANNED.get, "accent": without_marks}.get(style, str)
        places = [n for n, letter in enumerate(word) if look_alikes(letter) not in (letter, None)]
        place = places[rng.integers(len(places))] if places else rng.integers(len(word))
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        other = letters[rng.integers(len(letters))]
        if places:
            return head + look_alikes(letter) + tail
        if style == "stretched":
            return head + letter * rng.integers(3, 8) + tail
        endings = [tail, other + letter + tail, other + tail, tail[:1] + letter + tail[1:]]
        if style == "keyboard" and (row := next((row for row in _KEYBOARD if letter in row), "")):
            other = row[(row.index(letter) + 2 * rng.integers(2) - 1) % len(row)]
            endings = [typed + tail for typed in (other, other, other + letter, letter + other)]
        return head + endings[rng.integers(len(endings))]

    def _recased(self, word: str) -> str:
        return self._one_of(_CASES)(word)

    def _one_of(self, percentages: dict):
        left = 100 * self._rng.random()
        return next(item for item, share in percentages.items() if (left := left - share) < 0)

    def _draw(self, odds: Floats, count: int) -> list[int]:
        return self._rng.choice(len(odds), count, p=odds / odds.sum()).tolist()
