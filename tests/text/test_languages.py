"""Segmenters, key conventions, and packages that are not installed."""

import sys

import numpy as np
import pytest
import spacy

from oov_vectors.corpus.documents import Corpus
from oov_vectors.errors import InputError, SettingsError
from oov_vectors.evaluation.coverage import measure_coverage
from oov_vectors.models.grm.train import synonym_sets
from oov_vectors.tables.affixes import key_convention
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.read import read_table
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table
from oov_vectors.text.tokens import Tokeniser, blank_pipeline

WORDS = ["我们", "喜欢", "熊猫", "。"]


@pytest.fixture
def uninstall(monkeypatch):
    def uninstall(*modules):
        for module in modules:
            monkeypatch.setitem(sys.modules, module, None)

    return uninstall


def test_chinese_is_cut_into_words_and_not_characters():
    table = Table.of(["我们", *"".join(WORDS)], np.ones((8, 2)))
    found = measure_coverage(table, Corpus(["".join(WORDS)]), top=5, lang="zh")
    assert [entry["word"] for entry in found["commonest"]] == ["喜欢", "熊猫"]
    assert [token.text for token in blank_pipeline("zh")("".join(WORDS))] == WORDS


@pytest.mark.parametrize(("lang", "segmenter"), [("zh", "jieba"), ("ja", "sudachipy")])
def test_only_text_without_spaces_needs_a_segmenter(uninstall, tmp_path, caplog, lang, segmenter):
    uninstall(segmenter)
    assert Tokeniser(lang).tokens(" ".join(WORDS)) == WORDS
    with pytest.raises(SettingsError, match=f"pip install {segmenter}.*--tokenised"):
        Tokeniser(lang).tokens("".join(WORDS))

    table = Table(WORDS, np.ones((4, 2), np.float32), np.arange(4), lang=lang)
    write_table(table, tmp_path / "pipeline", table_format="spacy")
    doc = spacy.load(tmp_path / "pipeline")(" ".join(WORDS))
    assert [token.text for token in doc if token.has_vector] == WORDS
    assert f"pip install {segmenter}" in caplog.text


def test_only_raw_text_needs_spacy(uninstall):
    uninstall("spacy")
    tokeniser = Tokeniser("en")
    with pytest.raises(SettingsError, match=r"pip install spacy.*--tokenised"):
        tokeniser.tokens("Some text.")


@pytest.mark.parametrize("package", ["gensim", "spacy"])
def test_a_format_names_the_package_that_it_lacks(uninstall, tmp_path, toy, package):
    write_table(toy.table, tmp_path / "old", table_format=package)
    uninstall(package)
    if package == "gensim":  # its files are read as plain data
        assert read_table(tmp_path / "old").keys == toy.table.keys
    else:
        with pytest.raises(SettingsError, match="pip install spacy"):
            read_table(tmp_path / "old")
    with pytest.raises(SettingsError, match=f"pip install {package}"):
        write_table(toy.table, tmp_path / "new", table_format=package)


def test_training_goes_on_without_nltk(uninstall, caplog):
    uninstall("nltk", "nltk.corpus")
    assert synonym_sets(None, "en") == []
    assert "pip install nltk" in caplog.text


@pytest.mark.parametrize("pattern", ["/c/en/{}", "en:{}", "en_{}", "{}_NOUN", "{}|VERB"])
def test_an_affix_on_every_key_is_named(toy, pattern):
    table = Table.of(map(pattern.format, toy.table.keys), toy.table.vectors)
    with pytest.raises(InputError) as refusal:
        Corpus(toy.corpus[:20]).sample(Lexicon.of(table), lang="en", per_word=2)
    assert repr(pattern.format("")) in str(refusal.value)


def test_phrases_are_no_convention(toy):
    assert key_convention([f"{stem}_{stem}" for stem in toy.stems]) is None
