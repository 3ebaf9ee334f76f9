"""What an imputer remembers of documents and glossaries, and how it answers from that."""

import gzip
import json
import pickle
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
import spacy
from toy import QUICK_SETTINGS

import oov_vectors
from oov_vectors import Source
from oov_vectors.errors import InputError, SettingsError
from oov_vectors.memory.weighting import Rarity
from oov_vectors.text.corpus import Corpus

NAMES = ["zorblax", "Quuxly", "7up7", "NF-kappaB"]


@pytest.fixture(scope="module")
def documents(write):
    often = [text for topic, name in enumerate(NAMES) for text in write(name, topic, 12)]
    return [*often, *write("hapaxword", 0, 1)]


@pytest.fixture(scope="module")
def learnt(fitted, documents):
    return fitted("fusion").learn(documents)


@pytest.mark.parametrize("name", QUICK_SETTINGS)
def test_every_model_places_a_word_by_all_its_sentences(fitted, documents, topics_of, name):
    before = fitted(name)
    after = before.learn(documents)
    assert topics_of(after.impute(NAMES)) == [0, 1, 2, 3]
    assert [after.terms[word].count for word in NAMES] == [12] * 4
    assert "hapaxword" not in after.terms
    assert not before.terms
    assert after.memory.terms.vectors.dtype == np.float16
    assert after.impute(NAMES).dtype == np.float32


def test_fit_remembers_its_corpus_and_glossary(toy, documents):
    options = {"glossary": ["listedword"], "min_count": 12, "compare": False}
    imputer = oov_vectors.fit(toy.table, model="neighbours", corpus=documents[1:], **options)
    assert {"Quuxly", "listedword"} <= set(imputer.terms)
    assert "zorblax" not in imputer.terms


def test_a_word_has_one_vector_everywhere(learnt, write, tmp_path):
    [vector] = learnt.impute(["zorblax"])
    oov_vectors.export(learnt, tmp_path / "model")
    answers = [
        *learnt.impute(["zorblax", "ZORBLAX", "zorblax"], [write("zorblax", 3, 5), [], []]),
        *learnt.embed(["zorblax"]),
        learnt.keyed_vectors()["zorblax"],
        learnt.augment()["zorblax"],
        spacy.load(tmp_path / "model/pipeline")(write("zorblax", 2, 1)[0])[4].vector,
        *oov_vectors.load(tmp_path / "model").impute(["zorblax"]),
        *pickle.loads(pickle.dumps(learnt)).impute(["zorblax"]),
    ]
    np.testing.assert_array_equal(answers, [vector] * len(answers))
    explanation = learnt.explain("zorblax")
    assert (explanation.source, explanation.remembered) == (Source.IMPUTED, True)
    assert explanation.confidence == learnt.terms["zorblax"].confidence


def test_a_term_is_found_however_it_is_typed(learnt):
    typed = learnt.impute(["NF-κB", "nf\u2011kappab", "NF-kappaB"])
    np.testing.assert_array_equal(typed, typed[[2, 2, 2]])


def test_words_unlike_any_term_are_answered_as_before(fitted, learnt, toy):
    unlike = (
        w for w in toy.unseen if not any(t in learnt.terms for t, _ in learnt.explain(w).words)
    )
    words = [*toy.table.keys[:20], "APPLE", *islice(unlike, 20), ""]
    before, after = (i.predict(words, correct_typos=False) for i in (fitted("fusion"), learnt))
    np.testing.assert_array_equal(after.vectors, before.vectors)
    assert after.sources == before.sources


def test_documents_add_up_in_any_number_of_steps(fitted, learnt, documents, toy):
    halves = fitted("fusion").learn(documents[::2]).learn(documents[1::2])
    assert {w: t.count for w, t in halves.terms.items() if w in NAMES} == dict.fromkeys(NAMES, 12)
    assert toy.cosines(halves.impute(NAMES), learnt.impute(NAMES)).min() > 0.97


def test_a_remembered_word_is_counted_even_where_it_is_rare(learnt, write):
    later = learnt.learn(write("zorblax", 0, 1), min_count=5)
    assert [later.terms[word].count for word in NAMES] == [13, 12, 12, 12]


def test_the_result_does_not_depend_on_the_workers_or_the_parts(
    fitted, learnt, documents, monkeypatch
):
    monkeypatch.setattr("oov_vectors.corpus.batches._BATCH_SIZE", 500)
    shared = fitted("fusion").learn(Corpus(documents, workers=2))
    assert [(w, t.count) for w, t in shared.terms.items()] == [
        (w, t.count) for w, t in learnt.terms.items()
    ]
    np.testing.assert_allclose(shared.impute(NAMES), learnt.impute(NAMES), atol=2e-3)


def test_confidence_grows_with_the_evidence_and_is_near_the_truth(fitted, toy, write):
    words = list(toy.unseen)[:80]
    texts = [t for n, word in enumerate(words) for t in write(word, n % 4, 6, seed=n)]
    found = fitted("fusion").learn([*texts, *toy.corpus], glossary=words).predict(words)
    real = toy.cosines(found.vectors, [toy.unseen[word] for word in words])
    assert abs(real.mean() - found.confidences.mean()) < 0.08


def test_a_rare_key_in_capitals_is_a_word_of_its_own_if_the_documents_use_it_so(
    imputer, toy, write, topics_of
):
    key, shouted = toy.topic_words[0][-1], toy.topic_words[0][-2]
    texts = [*write(key.upper(), 1, 12), *write("THE", 1, 12), *write(shouted.upper(), 0, 2)]
    learnt = imputer.learn([*texts, *write(shouted, 0, 3)])
    found = learnt.predict([key.upper(), key, key.title(), "THE", shouted.upper()])
    assert found.sources == ["imputed", "known", "variant", "variant", "variant"]
    assert topics_of(found.vectors[:2]) == [1, 0]


def test_an_abbreviation_lies_beside_the_long_form_that_the_text_gives(imputer, toy, write):
    long = " ".join(toy.topic_words[2][:3])
    short = "".join(word[0] for word in long.split()).upper()
    learnt = imputer.learn([f"the {long} ({short}) is", *write(short, 0, 3)])
    assert learnt.terms[short].definition == long
    of_short, of_sentences = (
        i.impute([short])[0] for i in (learnt, imputer.learn(write(short, 0, 3)))
    )
    [meant] = learnt.impute([long])
    assert toy.cosines(of_short, meant) > 0.8 > 0.5 > toy.cosines(of_sentences, meant)
    assert [part.text for part in learnt.explain(short).parts] == long.split()


def test_a_glossary_needs_no_corpus(imputer, toy, topics_of):
    first, second = toy.topic_words[1][0], toy.topic_words[2][0]
    glossary = {"zorblax": f"A {first}, (of the {first}).", second: ["Quuxly"], "APPLE": second}
    learnt = imputer.learn(glossary=glossary)
    assert topics_of(learnt.impute(["zorblax", "Quuxly", "APPLE"])) == [1, 2, 2]
    assert (learnt.terms["zorblax"].count, learnt.terms["Quuxly"].definition) == (0, second)
    np.testing.assert_array_equal(
        learnt.impute([second, "apple"]), imputer.impute([second, "apple"])
    )
    assert learnt.learn(glossary=["zorblax"]).terms["zorblax"] == learnt.terms["zorblax"]


def test_a_definition_of_a_key_is_said_to_change_nothing(imputer, caplog):
    assert not imputer.learn(glossary={"apple": "a fruit"}).terms
    assert "has rows for 'apple'" in caplog.text


def test_many_sentences_overrule_a_misleading_spelling(fitted, toy, write, topics_of):
    words, topics = list(toy.unseen)[:40], [(n + 1) % 4 for n in range(40)]
    texts = [
        text for word, topic in zip(words, topics, strict=True) for text in write(word, topic, 40)
    ]
    found = topics_of(fitted("fusion").learn(texts).impute(words))
    assert np.equal(found, topics).mean() > 0.7


def test_a_listed_word_is_never_a_typo(fitted, toy):
    imputer, typo = fitted("fusion"), toy.stems[0][:3] + toy.stems[0][2:]
    assert imputer.correct([typo]) != [typo]
    learnt = imputer.learn(glossary=[typo])
    assert learnt.correct([typo]) == [typo]
    literal = imputer.impute([typo], correct_typos=False)
    np.testing.assert_array_equal(learnt.impute([typo]), literal.astype(np.float16))


def test_a_listed_phrase_gets_its_sentences(imputer, write, topics_of):
    learnt = imputer.learn(write("Whyq xjq", 3, 4), glossary=["whyq xjq"])
    assert learnt.terms["whyq xjq"].count == 4
    assert topics_of(learnt.impute(["whyq xjq"])) == [3]


@pytest.mark.parametrize("phrase", ["the {}", "the_{}", "#{}", "({})", "{}-the", "the {}'s"])
def test_a_phrase_is_read_with_its_remembered_words(learnt, topics_of, phrase):
    assert topics_of(learnt.impute(map(phrase.format, NAMES[:3]))) == [0, 1, 2]


def test_a_typo_of_a_remembered_word_is_mended_to_it(learnt, toy):
    found = learnt.predict(["zorbalx", "zorblax"])
    assert found.corrections == [learnt.explain("zorbalx").correction, None] == ["zorblax", None]
    assert toy.cosines(*found.vectors) > 0.99


def test_nearest_finds_remembered_words_but_not_a_phrases_own(learnt, toy):
    phrase = f"zorblax {toy.topic_words[0][0]}"
    of_known, of_phrase = learnt.nearest([toy.topic_words[0][-1], phrase], topn=len(toy.table))
    assert "zorblax" in dict(of_known)
    assert dict(of_phrase).keys().isdisjoint(phrase.split())
    [among] = learnt.nearest(["zorblax"], among=["Quuxly", phrase, phrase, ""])
    assert [found.text for found in among] == [phrase, "Quuxly"]


def test_encode_finds_a_text_by_its_rare_words_better_than_the_mean_does(imputer, toy):
    common = " ".join(toy.topic_words[0][:8] * 3)
    own = [" ".join(words[n : n + 2]) for words in toy.topic_words for n in range(10, 50, 2)]
    texts = [f"{common} {words}" for words in own]
    learnt = imputer.learn(texts)

    def found(vectorise):
        rows = vectorise(texts)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
        return ((vectorise(own) @ rows.T).argmax(1) == np.arange(len(own))).mean()

    assert found(learnt.encode) > 0.9 > found(learnt.embed)
    assert found(learnt.encode) > found(imputer.encode)
    lengths = np.linalg.norm(imputer.encode([texts[0], spacy.blank("en")(texts[0]), ""]), axis=1)
    np.testing.assert_allclose(lengths, [1, 1, 0], atol=1e-5)


def test_a_number_that_is_never_counted_weighs_less_than_a_rare_word(learnt):
    number, word = Rarity(learnt.lexicon, learnt.memory.usage).of(["0.05", "hapaxword"])
    assert 0 < number < word


def test_a_table_too_large_for_half_precision_keeps_its_terms_finite(toy, documents, topics_of):
    table = replace(toy.table, vectors=toy.table.vectors * 1e5)
    learnt = oov_vectors.fit(table, model="neighbours", corpus=documents, compare=False)
    assert topics_of(learnt.impute(NAMES) / 1e5) == [0, 1, 2, 3]


@pytest.mark.parametrize("given", [str, lambda folder: folder.glob("*")])
def test_a_growing_folder_counts_each_file_once(imputer, write, tmp_path, caplog, given):
    (tmp_path / "may.txt").write_text(may := "\n\n".join(write("zorblax", 0, 3)))
    learnt = imputer.learn(given(tmp_path))
    (tmp_path / "may.txt").rename(tmp_path / "renamed.txt")
    (tmp_path / "copy.txt.gz").write_bytes(gzip.compress(may.encode()))
    (tmp_path / "empty.txt").touch()
    learnt = learnt.learn(given(tmp_path))
    assert learnt.terms["zorblax"].count == 3
    assert "renamed.txt', whose content is learnt already" in caplog.text
    (tmp_path / "june.txt").write_text(write("zorblax", 1, 1)[0])
    assert learnt.learn(given(tmp_path)).terms["zorblax"].count == 4
    assert learnt.forget().learn(given(tmp_path)).terms["zorblax"].count == 4


def test_a_file_is_read_again_for_other_fields(imputer, write, tmp_path):
    title, text = write("zorblax", 0, 2)
    (path := tmp_path / "a.jsonl").write_text(json.dumps({"title": title, "text": text}))
    learnt = imputer.learn(path, min_count=1).learn(Corpus(path, text_field="title"))
    assert learnt.terms["zorblax"].count == 2


def test_the_same_texts_count_once(learnt, documents):
    assert learnt.learn(documents[::-1]).terms["zorblax"].count == 12


def test_forgetting_a_word_takes_every_text_that_has_it(learnt):
    defined = learnt.learn(glossary={"Quuxly": "a zorblax of sorts", "Zorblax-like": None})
    without = defined.forget(["ZORBLAX"])
    assert b"zorblax" not in pickle.dumps(without).lower()
    assert without.terms["Quuxly"].definition is None
    np.testing.assert_array_equal(without.impute(NAMES[1:]), defined.impute(NAMES[1:]))
    assert "zorblax" not in without.learn(glossary=["other"]).terms


def test_forgetting_everything_gives_the_model_back(fitted, learnt):
    assert not learnt.forget().terms
    np.testing.assert_array_equal(learnt.forget().impute(NAMES), fitted("fusion").impute(NAMES))


def test_exporting_with_the_corpus_that_was_learnt_does_not_count_it_again(
    learnt, documents, tmp_path
):
    added = oov_vectors.export(learnt, tmp_path / "model", corpus=documents, spacy=False)
    assert set(NAMES) <= set(added)
    assert oov_vectors.load(tmp_path / "model").terms["zorblax"].count == 12


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, SettingsError, "nothing to learn"),
        ({"corpus": ["the apple"], "min_count": 0}, SettingsError, "min_count cannot be 0"),
        ({"corpus": [" "]}, InputError, "corpus is empty"),
        ({"corpus": ["другой язык"]}, InputError, "same language"),
        ({"glossary": {"term": 3}}, InputError, "3 for a definition"),
        ({"glossary": {3: "three"}}, InputError, "3 for a term"),
    ],
)
def test_bad_input_is_refused(imputer, options, error, message):
    with pytest.raises(error, match=message):
        imputer.learn(**options)
