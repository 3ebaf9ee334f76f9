"""The compiled loops, against plain statements of what they compute."""

import pickle
from dataclasses import replace
from itertools import combinations, takewhile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA, LCSseq

import oov_vectors
from oov_vectors.models.fusion import network
from oov_vectors.persistence.formats import flatten, restore
from oov_vectors.retrieval.keys import Kind, keys_of, ngrams_of
from oov_vectors.retrieval.likeness import compare
from oov_vectors.retrieval.postings import Postings
from oov_vectors.retrieval.relatives import RelativeIndex
from oov_vectors.text.forms import clip
from oov_vectors.text.word_index import WordIndex

quick = settings(max_examples=100, derandomize=True, deadline=None)
words = st.text("abé漢😀\0", max_size=8) | st.text("ab", min_size=40, max_size=60)


def polynomial(codes):
    return sum((code + 1) * 0x9E3779B97F4A7C15**n for n, code in enumerate(codes)) % 2**64


def hashes_of(word, kind):
    return sorted(keys_of([word], np.array([0]), kind)[0].tolist())


@quick
@given(st.lists(words, unique=True), words)
def test_a_word_index_is_like_a_dict(listed, other):
    index, plain = WordIndex(listed), {word: place for place, word in enumerate(listed)}
    assert dict(index) == plain == dict(pickle.loads(pickle.dumps(index)))
    for asked in (other, None, 3):
        assert (index.get(asked), asked in index) == (plain.get(asked), asked in plain)


def test_what_is_no_string_is_refused():
    with pytest.raises(TypeError, match="not a string"):
        WordIndex(["a", b"b"])


@quick
@given(words, words)
def test_likeness(one, other):
    found = [column.item() for column in compare([one], [other])]
    pair = one, other = clip(one), clip(other)
    affixes = [[*takewhile(bool, map(str.__eq__, one[::way], other[::way]))] for way in (1, -1)]
    expected = [*map(len, pair), OSA.distance(*pair), LCSseq.similarity(*pair), *map(len, affixes)]
    assert found == expected


@quick
@given(words)
def test_ngrams_hash_as_the_polynomial_that_saved_models_hold(word):
    codes = [0x110000, *map(ord, clip(word)), 0x110001]
    expected = [polynomial(codes[n : n + k]) for k in (4, 5, 6) for n in range(len(codes) + 1 - k)]
    assert ngrams_of([word], 4, 6)[0].tolist() == expected
    assert hashes_of(word, Kind.NGRAMS) == sorted(expected)
    assert hashes_of(word, Kind.WHOLE) == [polynomial(codes)]


@quick
@given(st.text("abé漢\0", min_size=5, max_size=8))
def test_deletions_hash_like_the_shortened_words(word):
    kept = (letters for lost in range(3) for letters in combinations(word, len(word) - lost))
    assert hashes_of(word, Kind.TWO_DELETIONS) == sorted(polynomial(map(ord, k)) for k in kept)


def test_a_huge_tables_postings_have_64_bits_and_find_the_same(imputer, toy):
    narrow = imputer.model.index.relatives
    lexicon = narrow.lexicon
    keys = keys_of(lexicon.forms, np.arange(len(lexicon)), Kind.PREFIXES)
    built = Postings.of(*keys, 2**22, keep_first=7)
    wide = replace(narrow, prefixes=Postings(built.entries, built.directory, len(lexicon)))
    assert (narrow.prefixes.entries.itemsize, wide.prefixes.entries.itemsize) == (4, 8)
    asked = list(toy.unseen), np.full(len(toy.unseen), -1), 20
    np.testing.assert_array_equal(narrow.find(*asked).ids, wide.find(*asked).ids)


def test_damaged_postings_give_no_word_beyond_the_table(imputer, toy):
    index, rng = imputer.model.index.relatives, np.random.default_rng(0)
    noise = {
        k: rng.integers(2**32, size=len(a), dtype=a.dtype) for k, a in index.to_arrays().items()
    }
    damaged = RelativeIndex.from_arrays(noise, index.lexicon)
    found = damaged.find(list(toy.unseen), np.full(len(toy.unseen), -1), 20)
    assert 0 <= found.ids.max() < len(index.lexicon)


@pytest.mark.parametrize(
    "convert", [np.float64, np.float16, np.asfortranarray], ids=["double", "half", "columns"]
)
def test_fusion_reads_rows_of_any_type_and_order(fitted, toy, convert):
    imputer = fitted("fusion")
    table = replace(imputer.table, vectors=convert(imputer.table.vectors))
    other = restore(*flatten(imputer), table)
    vectors = oov_vectors.Imputer(**other).impute(toy.unseen)
    np.testing.assert_allclose(vectors, imputer.impute(toy.unseen), atol=0.02)


def test_fusion_takes_sizes_that_need_padding(toy, monkeypatch):
    """Models that earlier releases saved may have them."""
    monkeypatch.setattr(network, "N_HEADS", 5)
    monkeypatch.setattr(network, "STATE_WIDTH", 37)
    monkeypatch.setattr("oov_vectors.models.fusion.train.shipped_weights", lambda width: {})
    imputer = oov_vectors.fit(toy.table, epochs=2, compare=False)
    assert toy.cosines(imputer.impute(toy.unseen), list(toy.unseen.values())).mean() > 0.5
