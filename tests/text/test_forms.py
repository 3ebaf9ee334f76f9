import random
import unicodedata

import pytest

from oov_vectors.text.characters import is_alphabetic
from oov_vectors.text.forms import canonical, normal_form

TRICKY = "aAeİı'’`´ -μµαΔος²ﬁｶﾞ한ᄒक़ाொো\u0f73یئşș❤\ufe0f\u200d\u00ad\u0301\u0316\u0326\u0327\u0345"


@pytest.mark.parametrize(
    "writings",
    [
        ("żółwie", "z\u0307o\u0301łwie", "żół\u00adwie"),
        ("shouldn't", "shouldn’t", "shouldnʼt", "shouldn`t", "shouldn´t", "ｓhouldn＇t"),
        ("❤", "❤\ufe0f", "❤\ufe0e"),
        ("كتابي", "کتابی", "ﻛﺘﺎﺑﯽ"),
        ("TNF-alpha", "TNF-α", "TNF\u2011α", "TNF-𝛼"),
        ("NF-kappaB", "NF-κB"),
        ("mu-opioid", "μ-opioid", "\N{MICRO SIGN}-opioid"),
        ("IFN-lambda3", "IFN-λ3"),
    ],
)
def test_the_ways_of_writing_a_text_share_a_canonical_form(writings):
    assert set(map(canonical, writings)) == {writings[0]}


@pytest.mark.parametrize(
    "word", ["Maße", "10²", "ℝ", "α", "η", "λόγος", "μg", "μM", "pαypal", "क्\u200cष", "`ls`", ""]
)
def test_a_canonical_form_loses_no_meaning(word):
    assert canonical(word) == word


def test_a_canonical_form_is_final_and_the_same_for_both_normal_forms():
    rng = random.Random(0)
    for _ in range(5000):
        word = "".join(rng.choices(TRICKY, k=rng.randint(1, 6)))
        others = [unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)]
        assert set(map(canonical, [*others, canonical(word)])) == {canonical(word)}, ascii(word)


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC"])
def test_a_long_text_gets_the_standard_normal_form(form):
    text = "".join(random.Random(0).choices(TRICKY + "\u0301\u0316" * 30, k=5000))
    assert normal_form(form, text) == unicodedata.normalize(form, text)


def test_marks_and_joiners_belong_to_words():
    assert all(map(is_alphabetic, ["word", "किताब", "தமிழ்", "বাংলা", "e\u0301", "می\u200cروم"]))
    assert not any(map(is_alphabetic, ["", "a1", "क१", "\u0301", "a\ufe0f", "é-é", "👍"]))
