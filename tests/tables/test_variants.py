import pickle

import numpy as np
import pytest

from oov_vectors.corpus.documents import Corpus
from oov_vectors.evaluation.coverage import measure_coverage
from oov_vectors.fitting import fit_without_training
from oov_vectors.results import Source
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.table import Table
from oov_vectors.tables.variants import Variants


@pytest.fixture(scope="module")
def with_keys(toy):
    """An imputer on these keys, commonest first, and some of the toy table's."""

    def make(keys, lang="xx"):
        table = Table.of(toy.table.keys[-220:], toy.table.vectors[-220:])
        rows = np.random.default_rng(0).normal(size=(len(keys), table.width))
        return fit_without_training(table.extended(Table.of(keys, rows)), lang)

    return make


def counts_as_variant(imputer, word):
    return bool(
        measure_coverage(imputer.table, Corpus([[word]]), 1, imputer.lang)["types"]["variants"]
    )


@pytest.mark.parametrize(
    ("word", "keys", "lang", "rule"),
    [
        ("masse", ["Maße", "Masse"], "de", "case"),
        ("MASSE", ["Maße", "Masse"], "de", "case"),
        ("maße", ["Masse", "Maße"], "de", "case"),
        ("STRASSE", ["Straße"], "de", "case"),
        ("ΟΔΌΣ", ["οδός"], "el", "case"),
        ("SINIR", ["sinir", "sınır"], "tr", "case"),
        ("SİNİR", ["sınır", "sinir"], "tr", "case"),
        ("ırmak", ["Irmak"], "az", "case"),
        ("istanbul", ["İstanbul"], "tr", "case"),
        ("İstanbul", ["istanbul"], "tr", "case"),
        ("İstanbul", ["İstanbul".lower()], "tr", "case"),
        ("İstanbul", ["Istanbul"], "en", "case"),
        ("ｃａｔ", ["Cat", "cat"], "en", "Unicode normal form"),
        ("ﬁsh", ["fish"], "en", "Unicode normal form"),
        ("㎡", ["m2", "m²"], "en", "Unicode normal form"),
        ("CAFE\u0301", ["café"], "fr", "case and Unicode normal form"),
        (" cat\n", ["cat"], "en", "surrounding spaces"),
        ("\ufeffhy\u00adphen", ["hyphen"], "en", "invisible characters"),
        ("doesn’t", ["doesn't"], "en", "typographic punctuation"),
        ("l'eau", ["l’eau"], "fr", "typographic punctuation"),
        ("New York", ["New_York"], "en", "word separators"),
        ("New_York", ["New York"], "en", "word separators"),
        (" new  york", ["New_York"], "en", "surrounding spaces and word separators and case"),
        ("שָׁלוֹם", ["שלום"], "he", "optional marks"),
        ("كِتَاب", ["كتاب"], "ar", "optional marks"),
        ("молоко\u0301", ["молоко"], "ru", "optional marks"),
        ("❤\ufe0f", ["❤"], "en", "invisible characters"),
        ("❤", ["❤\ufe0f"], "en", "invisible characters"),
        ("🤷\u200d♀", ["🤷\u200d♀\ufe0f"], "en", "invisible characters"),
        ("1\u20e3", ["1\ufe0f\u20e3"], "en", "invisible characters"),
        ("o'zbek", ["oʻzbek"], "xx", "typographic punctuation"),
        ("كتابي", ["کتابی"], "fa", "look-alike letters"),
        ("کتابی", ["كتابي"], "ar", "look-alike letters"),
        ("ﻛﺘﺎﺑﻲ", ["کتابی"], "fa", "Unicode normal form and look-alike letters"),
        ("ايرانى", ["ایرانی"], "fa", "look-alike letters"),
        ("ştiinţă", ["știință"], "ro", "look-alike letters"),
        ("TNF-α", ["TNF-alpha"], "en", "spelt-out letters"),
        ("NF-kappaB", ["NF-κB"], "en", "spelt-out letters"),
        ("Abeta", ["Aβ"], "en", "spelt-out letters"),
        ("β-Blocker", ["beta-blocker"], "en", "spelt-out letters and case"),
        ("schön", ["schon", "schoen"], "de", "spelt-out letters"),
        ("scho\u0308n", ["schon", "schoen"], "de", "Unicode normal form and spelt-out letters"),
        ("Größe", ["Groesse"], "de", "spelt-out letters"),
        ("Steuerbehoerde", ["Steuerbehörde"], "de", "spelt-out letters"),
        ("Århus", ["Aarhus"], "da", "spelt-out letters"),
        ("coeur", ["cœur"], "fr", "spelt-out letters"),
        ("Schröder", ["Schroeder"], "en", "spelt-out letters"),
        ("1999", ["####"], "en", "masked digits"),
        ("3.5", ["1", "##", "#.#"], "en", "masked digits"),
        ("1980s", ["0000", "0000s"], "en", "masked digits"),
    ],
)
def test_a_variant_takes_the_row_of_the_last_key(with_keys, word, keys, lang, rule):
    imputer = with_keys(keys, lang)
    found = imputer.explain(word)
    assert (found.source, found.rule, found.words[0].text) == (Source.VARIANT, rule, keys[-1])
    np.testing.assert_array_equal(imputer.impute([word]), imputer.table.lookup(keys[-1:]))
    assert counts_as_variant(imputer, word)
    assert imputer.correct([word]) == [word]
    assert keys[-1] not in dict(imputer.nearest([word], topn=1)[0])


@pytest.mark.parametrize(
    ("word", "keys", "lang"),
    [
        ("Maße", ["Masse", "MASSE"], "de"),
        ("Busse", ["Buße"], "de"),
        ("10²", ["102"], "en"),
        ("102", ["10²"], "en"),
        ("1½", ["11⁄2"], "en"),
        ("nº", ["no"], "es"),
        ("ℝ", ["R"], "en"),
        ("SINIR", ["sinir"], "tr"),
        ("ilik", ["ILIK"], "tr"),
        ("re sign", ["resign", "re-sign"], "en"),
        ("_cat", ["cat"], "en"),
        ("schön", ["schon"], "de"),
        ("على", ["علي"], "ar"),
        ("Sü", ["Sue"], "en"),
        ("hänen", ["päivä", "haenen"], "fi"),
        ("sued", ["süd"], "en"),
        ("μg", ["mug"], "en"),
        ("α", ["alpha"], "en"),
        ("веќе", ["веке"], "mk"),
        ("век\u0301е", ["веке"], "mk"),
        ("काम", ["कम"], "hi"),
        ("ספר", ["סֵפֶר"], "he"),
        ("1999", ["2000", "####"], "en"),
        ("7", ["#"], "en"),
        ("#1", ["##"], "en"),
        ("C4", ["1", "##", "C#"], "en"),
    ],
)
def test_another_word_is_imputed(with_keys, word, keys, lang):
    imputer = with_keys(keys, lang)
    found = imputer.explain(word)
    assert found.source in (Source.IMPUTED, Source.NONE)
    assert found.confidence < 1
    assert not counts_as_variant(imputer, word)


def test_a_word_is_not_imputed_from_the_one_that_folds_alike(with_keys):
    weighed = dict(with_keys(["Masse", "Maßen"], "de").explain("Maße").words)
    assert "Maßen" in weighed
    assert "Masse" not in weighed


def test_a_pickle_holds_no_index(with_keys):
    imputer = with_keys(["Masse"], "de")
    before = pickle.dumps(imputer)
    imputer.impute(["Maße"])
    assert len(pickle.dumps(imputer)) == len(before)


@pytest.mark.parametrize(
    ("word", "recase", "is_guess"),
    [
        ("KRAS", str.title, True),
        ("kras", str.title, True),
        ("Ｋras", str.title, False),
        ("Kras", str.title, False),
        ("DOCTOR", str.title, False),
        ("KRAS", str.lower, False),
    ],
)
def test_a_rare_key_in_another_case_is_a_guess(word, recase, is_guess):
    keys = list(map(recase, ["doctor", *(f"w{number}" for number in range(10_000)), "kras"]))
    table = Table.of(keys, np.random.default_rng(0).normal(size=(len(keys), 2)))
    assert Variants(table, "en", Lexicon.of(table)).match(word).is_guess is is_guess
