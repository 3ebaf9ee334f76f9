import numpy as np
import pytest
import spacy

from oov_vectors.corpus.contexts import OFFSETS, Contexts
from oov_vectors.errors import SettingsError
from oov_vectors.text.tokens import tokeniser

IDS = {"the": 0, "drug": 1, "works": 2, "well": 3, "covid": 4}


def window(word, sentence):
    tokens = tokeniser("en").tokens(sentence) if isinstance(sentence, str) else sentence
    contexts = Contexts.of([word], [[tokens]], ids=IDS)
    slots = np.flatnonzero(contexts.windows[0] >= 0)
    found = dict(zip(OFFSETS[slots].tolist(), contexts.windows[0, slots].tolist(), strict=True))
    return found, bool(contexts.located[0])


def test_tokens_keep_their_distance_from_the_word_whatever_its_case():
    assert window("Zap", "The ZAP odd drug works.") == ({-1: 0, 2: 1, 3: 2}, True)


def test_every_occurrence_is_masked():
    assert window("drug", ["the", "drug", "works", "Drug"]) == ({-1: 0, 1: 2}, True)


def test_a_word_that_was_cut_into_tokens_is_still_found():
    assert window("covid-zap", "the covid-zap works") == ({-1: 0, 1: 2}, True)


def test_a_sentence_without_the_word_counts_without_positions():
    found, located = window("zap", "the odd drug works")
    assert (list(found.values()), located) == ([0, 1, 2], False)


def test_a_long_sentence_is_cut_around_the_word():
    found, _ = window("zap", ["the"] * 100 + ["zap"] + ["well"] * 100)
    assert found == {offset: 0 if offset < 0 else 3 for offset in OFFSETS}


@pytest.mark.parametrize("lang", ["en", "de", "xx"])
def test_tokens_are_spacys(lang):
    text = (
        "Dr. Smith's (so-called) \"drug\", e.g. at 5mg, cannot work; it's etc. l'homme usw. "
        "McDonald's. [sic] See https://example.org/a, U.S. Bonn: won't: naïve!? gonna."
    )
    assert tokeniser(lang).tokens(text) == [token.text for token in spacy.blank(lang)(text)]


def test_an_unknown_language_is_refused():
    with pytest.raises(SettingsError, match="cannot tokenise the language 'klingon'"):
        tokeniser("klingon")
