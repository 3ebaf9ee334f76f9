import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from benchmarks.misspelling import Misspeller
from oov_vectors.retrieval.ngrams import NgramVocabulary
from oov_vectors.text.wordpieces import Wordpieces, learn_wordpieces

quick = settings(max_examples=50, derandomize=True, deadline=None)
word_lists = st.lists(st.text("abé漢\0", max_size=7), min_size=1, max_size=5)


@quick
@given(word_lists)
def test_ngrams_have_equal_numbers_exactly_when_their_text_is_equal(words):
    vocabulary, _ = NgramVocabulary.learn(words, shortest=2, longest=4, min_count=1)
    marked = [f"<{word}>" for word in words]
    expected = {m[i : i + n] for m in marked for n in (2, 3, 4) for i in range(len(m) - n + 1)}
    found = {pair for word in words for pair in vocabulary.texts(word).items()}
    assert {text for _, text in found} == expected
    assert len(found) == len(vocabulary) == len(expected)


def test_misspellings_are_close_and_use_the_languages_letters():
    words = ["молоко", "программа", "дорога"] * 100
    typos = Misspeller(words).misspell(words, np.random.default_rng(0))
    distances = list(map(OSA.distance, words, typos))
    assert set("".join(typos)) <= set("".join(words))
    assert max(distances) <= 3
    assert distances.count(1) > 200


def test_wordpieces_match_greedily_and_split_at_punctuation():
    pieces = ["un", "u", "##do", "##d", "##o", "-", "do", "undo"]

    def split(word, split_whole_words=False):
        numbers = Wordpieces(pieces, split_whole_words=split_whole_words).split(word)
        return [pieces[number] for number in numbers]

    assert split("undod-do") == ["undo", "##d", "-", "do"]
    assert split("undo", split_whole_words=True) == ["un", "##do"]
    assert split("un😀do") == ["un", "##do"]


def test_learnt_wordpieces_are_reproducible_and_spell_every_key(toy):
    pieces = learn_wordpieces(dict.fromkeys(toy.stems, 1), 100)
    assert pieces == learn_wordpieces(dict.fromkeys(toy.stems, 1), 100)
    wordpieces = Wordpieces(pieces, split_whole_words=False)
    for stem in toy.stems:
        assert "".join(pieces[number].lstrip("#") for number in wordpieces.split(stem)) == stem
