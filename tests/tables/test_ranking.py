"""Which words are common, in tables whose order does not say."""

import json
import sys

import numpy as np
import pytest
import spacy
import wordfreq

import oov_vectors
from oov_vectors.persistence.formats import flatten, restore
from oov_vectors.tables.lexicon import Lexicon
from oov_vectors.tables.spacy import install_table
from oov_vectors.tables.table import Table
from oov_vectors_cli import main

TEXT = "or just let it sit by law this week , dying in the field".split()  # noqa: SIM905
TYPOS = {"headphnes": "headphones", "yesterdy": "yesterday"}


@pytest.fixture(scope="module")
def words():
    return [",", *filter(str.isalpha, wordfreq.top_n_list("en", 12_000))]


def table_of(words):
    return Table.of(words, np.random.default_rng(0).normal(size=(len(words), 16)).astype("f"))


def shuffled(words):
    return np.random.default_rng(0).permutation(words).tolist()


def fit(words, **options):
    return oov_vectors.fit(table_of(words), model="neighbours", compare=False, **options)


@pytest.mark.parametrize("reorder", [sorted, shuffled, lambda words: words[::-1]])
def test_a_list_for_the_language_ranks_a_table_in_no_useful_order(words, reorder):
    lexicon = Lexicon.of(table_of(reorder(words)), "en")
    assert lexicon.is_ranked
    assert lexicon.words[0] == "the"
    assert lexicon.ids[","] < 200


def test_a_plausible_order_and_counts_are_kept(words):
    swapped = [words[2], words[1], words[0], *words[3:]]
    assert Lexicon.of(table_of(swapped), "en").words == swapped
    table = table_of(sorted(words))
    counted = Table(table.keys, table.vectors, table.key_rows, np.arange(len(words)))
    assert Lexicon.of(counted, "en").words == table.keys[::-1]


def test_a_word_is_spelt_with_the_fewest_capitals(words):
    lexicon = Lexicon.of(table_of(shuffled([*words, "LAW", "Law", "QZXWV", "Qzxwv"])), "en")
    assert [lexicon.words[n] for n in lexicon.find(["law", "qzxwv"])] == ["law", "Qzxwv"]


def test_a_saved_model_corrects_alike_without_the_list(words, tmp_path, monkeypatch):
    fit(shuffled(words), lang="en").save(tmp_path)
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    assert oov_vectors.load(tmp_path).correct([*TEXT, *TYPOS]) == [*TEXT, *TYPOS.values()]


@pytest.mark.parametrize("lang", ["xx", "en"])
def test_with_no_frequencies_nothing_is_corrected_and_that_is_said_once(words, lang, caplog):
    imputer = fit([word[::-1] for word in shuffled(words)], lang=lang)  # in no listed language
    asked = [word[::-1] for word in (*TEXT, *TYPOS)]
    assert imputer.correct(asked) == asked
    assert caplog.text.count("no typo is corrected") == 1


def test_a_corpus_ranks_a_language_that_has_no_list(words):
    corpus = [words[: 20 * n] for n in (1, 1, 1, 5, 5, 30, 200, 600)]
    imputer = fit(shuffled(words), lang="xx", corpus=corpus)
    assert set(imputer.lexicon.words[:20]) == set(words[:20])
    assert imputer.correct(["yesterdy"]) == ["yesterday"]


def test_an_earlier_model_in_no_useful_order_stops_correcting(words, caplog):
    imputer = fit(words, lang="en")
    for keys, corrects in ((words, True), (shuffled(words), False)):
        config, arrays = flatten(imputer)
        upgraded = oov_vectors.Imputer(**restore(config | {"format": 3}, arrays, table_of(keys)))
        assert (upgraded.correct(["yesterdy"]) == ["yesterday"]) is corrects
        assert ("no typo is corrected" in caplog.text) is not corrects


@pytest.fixture(scope="module")
def pruned(words):
    """Every word past the first thousand points to one of their rows."""
    keys, vectors = shuffled(words), table_of(words[:1000]).vectors
    ranks = {word: rank for rank, word in enumerate(words)}
    return Table(keys, vectors, np.array([ranks[key] % 1000 for key in keys]), lang="en")


def test_nearest_gives_each_row_once_under_its_commonest_key(pruned, words):
    imputer = oov_vectors.fit(pruned, model="neighbours", compare=False)
    [found] = imputer.nearest(["goverment"], topn=20)
    assert found[0].text == "government"
    assert len({round(cosine, 6) for _, cosine in found}) == 20
    assert {text for text, _ in found} <= set(words[:1010])


def test_coverage_counts_the_words_that_have_only_a_shared_row(pruned, words, tmp_path, capsys):
    install_table((nlp := spacy.blank("en")).vocab, pruned, copy=True)
    nlp.to_disk(tmp_path / "pipeline")
    (tmp_path / "text.txt").write_text(f"the {words[5000]} of {words[6000]} qzxwv")
    with pytest.raises(SystemExit, match="0"):
        main(["coverage", str(tmp_path / "pipeline"), str(tmp_path / "text.txt"), "--json"])
    assert json.loads(capsys.readouterr().out)["tokens"]["shared"] == 2


def test_a_common_word_that_the_table_lacks_is_less_likely_a_typo(words, monkeypatch):
    lacking = ["chapel", "drain", "patent", "spouse", "tumour", "bronze", "flour", "grain"]
    known = [word for word in words if word not in lacking]
    listed = fit(known).predict(lacking).typo_probabilities
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    assert listed.max() < 0.5 < fit(known).predict(lacking).typo_probabilities.max()
