"""The script, and the way in which a text is written, make no difference to the answer."""

import random
import time
import unicodedata
from string import ascii_lowercase

import numpy as np
import pytest
import spacy
from toy import QUICK_SETTINGS

import oov_vectors
from benchmarks.misspelling import Misspeller
from oov_vectors._util.arrays import cosines
from oov_vectors.fitting import fit_without_training
from oov_vectors.models.fusion.train import Examples
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.table import Table

LATIN = "aeiou" + "".join(letter for letter in ascii_lowercase if letter not in "aeiou")
SCRIPTS = {
    "Cyrillic": "аеиоубцдфгхжклмнпщрствшчюяз",
    "Devanagari": "ाेिोुबचदफगहजकलमनपखरसतवभषयझ",
    "Tamil": "ாீிூுகஙசஞடணதநபமயரலவழளறனஜஷஸ",
    "Bengali": "াীিূুবচদফগহজকলমনপখরসতথভষযঝ",
}
ACCENTED = "ąéïóůbčdfğhjkłmńpqřśţvwxýż"
PERSIAN = "ایعوهبچدفگحجکلمنپقرستثشخغز"


def transliterated(words, letters):
    code = str.maketrans(LATIN, letters[: len(LATIN)])
    return [word.translate(code) for word in words]


def table_in(toy, letters):
    keys = [key for key in toy.table.keys if key.isascii() and key.islower() and key != "a"]
    return Table.of(transliterated(keys, letters), toy.table.lookup(keys))


@pytest.fixture(scope="module")
def typos(toy):
    """Misspellings, and the words that they misspell."""
    made_up = Misspeller(toy.stems).misspell(2 * toy.stems, np.random.default_rng(0))
    pairs = zip(made_up, 2 * toy.stems, strict=True)
    return {typo: word for typo, word in pairs if typo not in toy.table}


def share_corrected(toy, typos, letters, model):
    settings = QUICK_SETTINGS[model]
    imputer = oov_vectors.fit(table_in(toy, letters), model=model, settings=settings, compare=False)
    corrected = imputer.correct(transliterated(typos, letters))
    return np.mean(np.array(corrected) == transliterated(typos.values(), letters))


@pytest.mark.parametrize(
    ("model", "scripts", "tolerance"),
    [("neighbours", SCRIPTS, 0.02), ("fusion", ["Devanagari"], 0.05)],
)
def test_a_transliterated_table_corrects_as_well(toy, typos, model, scripts, tolerance):
    original = share_corrected(toy, typos, LATIN, model)
    assert original > 1 / 3
    for script in scripts:
        assert share_corrected(toy, typos, SCRIPTS[script], model) > original - tolerance, script


@pytest.mark.parametrize("script", ["Devanagari", "Tamil", "Bengali"])
def test_training_makes_up_the_same_words_in_an_abugida(toy, script):
    def drawn(letters):
        lexicon = Lexicon.of(table_in(toy, letters))
        examples = Examples(lexicon, np.arange(len(lexicon)), run_share=0.3)
        found = examples.draw(np.arange(len(examples)), np.random.default_rng(0))
        return [word.lower() for word in found.queries.words], found.is_run_together.sum()

    letters = SCRIPTS[script]
    without_y = letters[: LATIN.index("y")] + "y" + letters[LATIN.index("y") + 1 :]  # a vowel
    (latin, n_made_up), (other, _) = drawn(LATIN), drawn(without_y)
    assert n_made_up > 200
    assert other == transliterated(latin, without_y)


def test_a_vowel_sign_can_be_stretched(toy):
    imputer = fit_without_training(table_in(toy, SCRIPTS["Devanagari"]), "hi")
    [word] = transliterated(toy.stems[:1], SCRIPTS["Devanagari"])
    assert imputer.correct([word + 5 * word[-1]]) == [word]


def assert_answered_alike(imputer, words, others):
    assert words != others
    one, other = imputer.predict(words), imputer.predict(others)
    np.testing.assert_array_equal(one.vectors, other.vectors)
    np.testing.assert_array_equal(one.confidences, other.confidences)
    assert one.corrections == other.corrections
    assert any(one.corrections)


@pytest.fixture(scope="module")
def words(toy, typos):
    """Keys, misspellings and new words, in several cases and as hashtags."""
    rng = random.Random(0)
    plain = [*toy.stems, *typos, *toy.unseen]
    styles = [str, str, str.title, str.upper, "#{}".format, lambda w: w + w.title()]
    return lambda letters: [rng.choice(styles)(word) for word in transliterated(plain, letters)]


@pytest.mark.parametrize("table_form", ["NFC", "NFD"])
@pytest.mark.parametrize("letters", [ACCENTED, "ொோௌ" + SCRIPTS["Tamil"][3:]])
def test_every_normal_form_gets_one_answer(toy, words, letters, table_form):
    table = table_in(toy, letters)
    keys = [unicodedata.normalize(table_form, key) for key in table.keys]
    imputer, composed = fit_without_training(Table.of(keys, table.vectors), "xx"), words(letters)
    decomposed = [unicodedata.normalize("NFD", word) for word in composed]
    assert_answered_alike(imputer, composed, decomposed)


def test_fusion_gives_every_normal_form_one_answer(fitted, words):
    accented = words("aéiou" + LATIN[5:])
    decomposed = [unicodedata.normalize("NFD", word) for word in accented]
    assert_answered_alike(fitted("fusion"), accented, decomposed)
    wide = {ord(letter): ord(letter) + 0xFEE0 for letter in "bdkBDK"}
    assert_answered_alike(fitted("fusion"), accented, [word.translate(wide) for word in accented])


@pytest.mark.parametrize(
    ("letters", "typed", "lang"),
    [
        (LATIN.replace("k", "'"), {"'": "’"}, "en"),
        (LATIN.replace("k", "’"), {"’": "'"}, "fr"),
        (PERSIAN, {"ی": "ي", "ک": "ك"}, "fa"),
        (LATIN, {"k": "k\N{SOFT HYPHEN}"}, "en"),
    ],
)
def test_another_keyboard_gets_the_same_answer(toy, words, letters, typed, lang):
    imputer, usual = fit_without_training(table_in(toy, letters), lang), words(letters)
    assert_answered_alike(imputer, usual, [word.translate(str.maketrans(typed)) for word in usual])


def test_sentences_count_from_another_keyboard_too(toy):
    imputer = fit_without_training(table_in(toy, PERSIAN), "fa")
    usual = transliterated(["kiki", *toy.stems[:20]], PERSIAN)
    typed = [word.replace("ی", "ي").replace("ک", "ك") for word in usual]
    one, other = (imputer.impute(tokens[:1], [[tokens]]) for tokens in (usual, typed))
    np.testing.assert_array_equal(one, other)
    np.testing.assert_array_equal(imputer.embed([usual]), imputer.embed([typed]))


def test_a_hashtag_is_one_token_of_running_text(imputer, toy):
    tag = "#" + "".join(toy.stems[:2])
    text = f"the ({tag}) of # {toy.stems[2]} #1"
    expected = imputer.embed([["the", "(", tag, ")", "of", "#", toy.stems[2], "#", "1"]])
    np.testing.assert_array_equal(imputer.embed([text]), expected)
    np.testing.assert_array_equal(imputer.embed([spacy.blank("en")(text)]), expected)
    np.testing.assert_array_equal(imputer.embed([tag]), imputer.impute([tag]))


def test_a_table_that_spells_out_umlauts_reads_new_words_so(toy, words):
    def spelt_out(texts):
        code = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
        return [text.translate(code) for text in texts]

    table = table_in(toy, letters := "äeiöü" + LATIN[5:])
    imputer = fit_without_training(Table.of(spelt_out(table.keys), table.vectors), "xx")
    usual = [word.lower() for word in words(letters)]
    assert_answered_alike(imputer, usual, spelt_out(usual))


def test_a_new_term_is_one_with_a_greek_letter_or_its_name(fitted, toy):
    terms = [f"{toy.stems[0]}-{ending}" for ending in ("α", "alpha", "β")]
    alpha, named, beta = fitted("fusion").impute(terms)
    assert alpha.tobytes() == named.tobytes() != beta.tobytes()


def test_opposite_emoji_lie_apart(toy):
    rng = np.random.default_rng(0)
    thumbs, sign, direction, up, down = rng.normal(size=(5, toy.table.width))
    rows = np.array([direction + 0.3 * up, direction + 0.3 * down, thumbs, sign], np.float32) + 1
    table = toy.table.extended(Table.of(["up", "down", "thumbs", "sign"], rows))
    imputer = fit_without_training(table, "en")
    liked, disliked, toned = imputer.impute(["👍", "👎", "👍🏽"]) - imputer.lexicon.mean
    assert 0.4 < cosines(liked, disliked) < 0.8
    assert cosines(liked - disliked, rows[0] - rows[1]) > 0.8
    assert cosines(liked, toned) > 0.99


def test_a_stack_of_marks_takes_bounded_time(imputer):
    word = "a" + "\u0301\u0316" * 50_000  # sorting these pair by pair would take minutes
    start = time.process_time()
    assert np.isfinite(imputer.impute([word], [[["the", word]]])).all()
    assert np.isfinite(imputer.embed([["the", word]])).all()
    assert imputer.correct([word]) == [word]
    assert time.process_time() - start < 5
