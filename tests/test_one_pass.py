"""Terms, phrases and typos meet in one pass, which does each piece of work once."""

import os
from collections import Counter

import numpy as np
import pytest
import spacy
from english import english_table
from numpy.testing import assert_allclose
from spacy.tokens import DocBin

import oov_vectors
from oov_vectors._util.arrays import cosines
from oov_vectors.models.fusion.model import Fusion
from oov_vectors.text.tokens import Tokeniser
from oov_vectors_cli import main
from oov_vectors_spacy import attach

GLOSSARY = {
    "NF-kappaB": "patient aspirin",
    "n/v/d": "nurse blood",
    "q.a.m.": "aspirin dose",
    "left goal": "server wifi",
    "zorafenib": "football coach",
    "QZB": "networking server",
    "XWJs": "Olympic cup",
}


@pytest.fixture(scope="module")
def models():
    table = english_table()
    fit = (
        oov_vectors.fit(table, model=n, compare=False) for n in ("fusion", "neighbours", "ngram")
    )
    return {imputer.model.name: imputer.learn(glossary=GLOSSARY) for imputer in fit}


@pytest.fixture(params=["fusion", "neighbours", "ngram"])
def model(models, request):
    return models[request.param]


def likeness(imputer, word, other, **options):
    return float(cosines(*imputer.impute([word, other], **options) - imputer.lexicon.mean))


@pytest.mark.parametrize("term", ["NF-kappaB", "nf-κb", "n/v/d", "q.a.m.", "left goal"])
def test_a_text_counts_a_split_term_as_that_term(models, term):
    imputer, nlp, text = models["neighbours"], spacy.blank("en"), f"we gave {term} with blood"
    nlp.add_pipe("oov_imputer").imputer = imputer
    words, doc = ["we", "gave", term, "with", "blood"], nlp(text)
    vectors = imputer.impute(words)
    stored = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    [copy] = map(attach, stored.get_docs(nlp.vocab))
    for found in (*imputer.embed([text, doc]), doc.vector, copy.vector):
        assert_allclose(found, vectors.mean(0), atol=1e-5)
    assert_allclose(*imputer.encode([text, words]), atol=1e-5)
    assert_allclose(doc[2:-2].vector, vectors[2], atol=1e-5)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:-2])
    assert_allclose(doc[2].vector, vectors[2], atol=1e-5)


def test_a_known_token_of_a_term_keeps_its_own_row(models):
    imputer, nlp = models["neighbours"], spacy.blank("en")
    nlp.add_pipe("oov_imputer", config={"feed_models": True}).imputer = imputer
    doc, rows = nlp("the left goal"), imputer.impute(["the", "left", "goal"])
    assert_allclose([token.vector for token in doc], rows)
    assert_allclose(doc[:2].vector, rows[:2].mean(0), atol=1e-6)


@pytest.mark.parametrize("name", ["fusion", "neighbours"])
@pytest.mark.parametrize(("asked", "term"), [("QZBs", "QZB"), ("XWJ", "XWJs")])
def test_a_term_is_a_relative(models, name, asked, term):
    assert likeness(models[name], asked, term) > 0.5
    assert models[name].explain(asked).words[0].text == term


@pytest.mark.parametrize("phrase", ["zorafenibDose", "#zorafenibdose", "zorafneib dose"])
def test_every_kind_of_phrase_finds_a_term(model, phrase):
    # The estimate for the whole spelling, typo and all, has a share too.
    assert likeness(model, phrase, "zorafenib_dose") > (0.85 if "zorafenib" in phrase else 0.8)
    assert likeness(model, phrase, "zorafenib") > 0.5


def test_a_phrase_with_a_term_obeys_the_options(models):
    imputer, phrase = models["ngram"], "zorafenib delivrey"
    meant = "zorafenib delivery"
    assert likeness(imputer, phrase, meant) > likeness(imputer, phrase, meant, correct_typos=False)
    alone, in_sentence = models["fusion"].impute([phrase] * 2, [[], [f"nurse {phrase} patient"]])
    assert not np.allclose(alone, in_sentence, atol=1e-3)


def test_the_report_scores_what_users_get(toy):
    """A held-out key such as *kabo_tilu* is a phrase to users, but one word to a model."""
    pairs = [(one, other) for one in toy.stems[:60] for other in toy.stems[60:90]]
    rows = [toy.table.lookup(pair).sum(0) - 1 for pair in pairs]
    table = [*toy.table.keys, *map("_".join, pairs)], np.r_[toy.table.vectors, rows]
    split, whole = (
        oov_vectors.fit(table, model="ngram", settings={"split_words": flag}, compare=False).report
        for flag in (True, False)
    )
    assert split["cosine"] != whole["cosine"]


@pytest.fixture
def work(monkeypatch):
    """Counts the strings that the network reads, and the sentences that are tokenised."""
    done, read, tokens = Counter(), Fusion.read, Tokeniser.tokens
    monkeypatch.setattr(Fusion, "read", lambda m, q: done.update(q.words) or read(m, q))
    monkeypatch.setattr(Tokeniser, "tokens", lambda t, text: done.update([text]) or tokens(t, text))
    return done


def test_a_string_is_read_once_and_a_sentence_tokenised_once(models, work, tmp_path):
    imputer, sentence = models["fusion"], "the nurse gave qwxyz and delivrey to the patient"
    words = ["qwxyz", "delivrey", "qwxyz dose", "qwxyz", "recieve", "zorafenib"] * 300
    found = imputer.predict(words, [[sentence]] * len(words))
    assert found.corrections[1] == "delivery"
    assert work == dict.fromkeys([*words[:3], sentence], 1)

    work.clear()
    imputer.explain("qwxyz delivrey", [sentence])
    assert work == dict.fromkeys(["qwxyz delivrey", "qwxyz", "delivrey", sentence], 1)

    work.clear()
    imputer.save(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["impute", str(tmp_path), "qwxyz", "delivrey", "--context", sentence, "--explain"])
    assert work == dict.fromkeys(["qwxyz", "delivrey", sentence], 1)


@pytest.mark.skipif(os.name == "nt", reason="nothing is mapped there")
def test_the_tables_file_is_checked_once_in_a_call(model_folder, toy, monkeypatch):
    imputer, calls, fstat = oov_vectors.load(model_folder), [], os.fstat
    words = [*toy.table.keys, *map(str.upper, toy.stems), *toy.unseen, "the apple"]
    imputer.impute(words)
    monkeypatch.setattr(os, "fstat", lambda file: calls.append(file) or fstat(file))
    imputer.impute(words)
    assert len(calls) == 1
