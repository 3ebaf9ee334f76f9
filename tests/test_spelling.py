"""The one decision on typos: what it weighs, what it leaves alone, and what follows it."""

import numpy as np
import pytest
import spacy
from spacy.ml.staticvectors import StaticVectors

from oov_vectors import Source, fit
from oov_vectors._util.arrays import cosines
from oov_vectors.fitting import fit_without_training
from oov_vectors.tables.table import Table

WIDTH = 64
TOPICS = {
    "home": "we d s child company morning garden kitchen window weed dinner",
    "clinic": "tumor patient biopsy surgery cancer rental motor trial",
    "woods": "trail forest hiking mountain river",
    "shop": "iPhone YouTube don't do nt receive doctor people others increase would bob logic",
}


def swapped(word):
    return word[:2] + word[3] + word[2] + word[4:]


@pytest.fixture(scope="module")
def table():
    """Its misspelt keys lie in one direction from their words, as those of a web table do."""
    rng, syllables = np.random.default_rng(0), [c + v for c in "bdfgklmnprtvz" for v in "aeiou"]
    fillers = list(map("".join, rng.choice(syllables, (11_000, 3))))
    topics = dict(zip(TOPICS, rng.normal(size=(len(TOPICS), WIDTH)), strict=True))
    careless = rng.normal(size=WIDTH)

    def near(row, noise=1.0):
        return row + noise * rng.normal(size=WIDTH)

    rows = {key: near(np.zeros(WIDTH)) for key in fillers[:100]}
    rows |= {word: near(topics[name]) for name, words in TOPICS.items() for word in words.split()}
    rows |= {f"Name{number}": near(np.zeros(WIDTH)) for number in range(150)}
    rows |= {key: near(np.zeros(WIDTH)) for key in fillers[100:]}
    for stem in fillers[:200]:
        rows[stem[:3] + stem[2:]] = near(rows[stem] + careless, 0.5)
        rows[stem + "s"] = near(rows[stem])
        rows[stem[:3] + "yq" + stem[4:]] = near(np.zeros(WIDTH))
    rows["recieve"] = near(rows["receive"] + careless, 0.5)
    rows |= {"tumour": near(rows["tumor"], 0.3), "mourning": near(topics["clinic"])}
    rows |= {"childs": near(rows["child"]), "Kras": near(topics["woods"])}
    return Table.of(rows, np.array(list(rows.values()), np.float32))


@pytest.fixture(scope="module")
def model(table):
    return fit_without_training(table, "en")


def having_learnt(model, usage=None, listed=None):
    documents = [[word, "garden"] for word, count in (usage or {}).items() for _ in range(count)]
    return model.learn(documents or None, glossary=listed) if usage or listed else model


def test_right_words_are_left_alone(model, table):
    plural = table.keys[500] + "s"
    right = ["we'd", "we’d", "child's", "company’s", "tumour", "mourning", plural]
    assert model.correct([*right, "recieve", "kicthen"]) == [*right, "receive", "kitchen"]


def test_slips_at_either_end_and_a_scanners_digits_are_mended_but_codes_stay(model):
    typos = ["peopld", "pthers", "increse", "wou1d", "c0mpany", "b1opsy"]
    assert model.correct(typos) == ["people", "others", "increase", "would", "company", "biopsy"]
    assert model.correct(codes := ["H1N1", "b2b", "log4j"]) == codes


def test_a_typo_of_a_misspelt_key_is_corrected_to_the_right_word(table):
    eager = fit(table, model="neighbours", settings={"typo_odds": 1e6}, compare=False)
    assert eager.correct(["rcievo"]) == ["receive"]  # only recieve is within two edits


def test_a_correction_keeps_the_writers_capitals_and_apostrophe(model):
    assert model.correct(["iPhoen", "YouTbue", "dno't"]) == ["iPhone", "YouTube", "don't"]
    assert model.correct(["compnay's"]) == ["company's"]


def test_known_parts_hide_no_typo(model):
    assert model.correct(["do'nt", "YouTbue"]) == ["don't", "YouTube"]


def test_an_abbreviations_plural_is_no_typo(model):
    assert model.correct(["KITCHNE", "KITCHNs"]) == ["KITCHEN", "KITCHNs"]


@pytest.mark.parametrize("name", ["fusion", "grm", "subatt", "ngram"])
def test_vectors_correct_and_explain_follow_one_decision(fitted, toy, name):
    imputer, stems = fitted(name), toy.stems[:20]
    words = [*map(swapped, stems), *list(toy.unseen)[:20]]
    found, literal = imputer.predict(words), imputer.impute(words, correct_typos=False)
    is_typo = found.typo_probabilities > 0.5
    assert is_typo.tolist() == [meant is not None for meant in found.corrections]
    assert found.corrections[:20] == stems
    assert [imputer.explain(word).correction for word in words] == found.corrections
    assert imputer.correct(words) == [c or w for c, w in zip(found.corrections, words, strict=True)]
    assert toy.cosines(found.vectors[:20], imputer.impute(stems)).min() > 0.9
    assert (~is_typo).sum() >= 15
    np.testing.assert_allclose(found.vectors[~is_typo], literal[~is_typo], atol=0.02)


def test_a_sentence_chooses_among_corrections(model):
    sentences = ["a patient with cancer had surgery in the", "hiking by the river on a forest"]
    contexts = [[f"{sentence} triail"] for sentence in sentences]
    assert model.correct(["triail", "triail"], contexts) == ["trial", "trail"]


def test_a_sentence_never_makes_a_name_likelier_to_be_a_typo(model):
    others = [[f"Name{number} Bioppsy"] for number in range(10)]
    contexts = [[], ["patient Bioppsy cancer surgery"], *others]
    alone, fitting, *rest = model.predict(["Bioppsy"] * 12, contexts).typo_probabilities
    assert alone + 1e-6 >= max(fitting, *rest)
    assert alone > 0


@pytest.mark.parametrize(
    ("known", "word", "meant"),
    [
        ({}, "renttal", "rental"),
        ({"usage": {"renttal": 700, "rental": 900}}, "renttal", None),
        ({"usage": {"Renttal": 3}}, "renttal", None),
        ({"usage": {"renttal": 2, "rental": 900}}, "renttal", "rental"),
        ({"usage": {"recieve": 40}}, "recieve", None),
        ({"listed": ["renttal"]}, "Renttal", None),
        ({"usage": {"doxorubicin": 9}}, "doxorubicn", "doxorubicin"),
        ({"listed": ["doxorubicin"]}, "Doxorubbicin", "Doxorubicin"),
    ],
)
def test_the_users_documents_and_list_have_a_say(model, known, word, meant):
    assert having_learnt(model, **known).predict([word]).corrections == [meant]


def test_documents_clear_a_spelling_but_never_condemn_one(model):
    words = ["biopsyl", "motoric", "windowed", "renttal", "kitchn"]
    common = dict.fromkeys(["biopsy", "motor", "window", "rental", "kitchen"], 400)
    common["garden"] = 50_000
    before = model.predict(words).typo_probabilities
    for count in (1, 2, 30):
        learnt = having_learnt(model, common | dict.fromkeys(words, count))
        assert (learnt.predict(words).typo_probabilities <= before + 1e-6).all()
    assert learnt.correct(words) == words


def test_another_form_of_a_term_is_no_typo_of_it(model):
    learnt = having_learnt(model, {"immunoblot": 20})
    assert learnt.correct(["immunoblots", "imunoblot"]) == ["immunoblots", "immunoblot"]


def test_a_repeated_spelling_is_a_typo_in_careless_text_and_a_word_in_careful_text(model, table):
    words = table.keys[400:500]
    usage = dict.fromkeys(words, 50) | {"rental": 50, "renttal": 5}
    careless = usage | {word[:3] + word[2:]: 2 for word in words}
    careful = usage | {"garden": 50_000}
    found = [having_learnt(model, text).correct(["renttal"]) for text in (careless, careful)]
    assert found == [["rental"], ["renttal"]]


def test_sentences_overrule_a_rare_key_in_another_case(model):
    clinic, woods = "the patient with a KRAS tumor had a biopsy", "hiking the KRAS mountain trail"
    found = model.predict(["KRAS", "KRAS", "KRAS", "DOCTOR"], [[], [woods], [clinic], [woods]])
    alone, confirmed, _, doctor = found.confidences
    assert [source is Source.VARIANT for source in found.sources] == [True, True, False, True]
    assert 0.5 < alone < 0.7 < confirmed < doctor == 1
    assert model.explain("KRAS", [clinic]).source is found.sources[2]


def test_a_phrases_confidence_is_measured_on_the_tables_compounds(toy):
    rng, stems, claims = np.random.default_rng(0), toy.stems, []
    pairs = [(one, other) for one in stems[:20] for other in stems[20:30]]
    sums = np.array([toy.table.lookup(pair).sum(0) - 1 for pair in pairs])
    for noise in (0.5, 6):
        rows = (sums + noise * rng.normal(size=sums.shape)).astype(np.float32)
        keys = [*toy.table.keys, *map("-".join, pairs[::2])]
        imputer = fit_without_training(Table.of(keys, np.r_[toy.table.vectors, rows[::2]]), "en")
        found, mean = imputer.predict(map(" ".join, pairs[1::2])), imputer.lexicon.mean
        claims.append(found.confidences.mean())
        real = cosines(found.vectors - mean, rows[1::2] - mean).mean()
        assert claims[-1] == pytest.approx(real, abs=0.08)
    assert claims[0] > claims[1] + 0.3


@pytest.mark.parametrize("name", ["neighbours", "ngram"])
def test_the_component_follows_the_decision_in_each_sentence(table, model, name):
    imputer = model if name == "neighbours" else fit(table, model=name, lang="en", compare=False)
    nlp, found = spacy.blank("xx"), []
    nlp.add_pipe("oov_imputer").imputer = imputer
    for word in ("triail", "recieve", "mourning", "tumour", "childs", "KRAS"):
        for topic in ("clinic", "woods", "home"):
            words = [*TOPICS[topic].split(), word]
            expected, doc = imputer.predict(words, [[words]] * len(words)), nlp(" ".join(words))
            assert [token._.correction for token in doc] == expected.corrections
            np.testing.assert_allclose([t.vector for t in doc], expected.vectors, atol=1e-4)
            found.append(doc[-1]._.correction)
    assert found[:2] == ["trial", "trail"]
    assert "receive" in found


def test_the_component_follows_what_its_imputer_has_learnt(model):
    nlp, text = spacy.blank("xx"), "recieve doxorubicn"
    component = nlp.add_pipe("oov_imputer", config={"feed_models": True, "feed_corrections": True})
    layer = nlp.add_pipe("sentencizer").model = StaticVectors(nO=WIDTH, nM=WIDTH)
    layer.set_param("W", np.eye(WIDTH, dtype="f"))
    learnt = model.learn(glossary={"recieve": "shop", "doxorubicin": "cancer"})
    for imputer, meant in [(learnt, [None, "doxorubicin"]), (model, ["receive", None])] * 2:
        component.imputer = imputer
        assert [token._.correction for token in nlp(text)] == meant
        read = imputer.impute(imputer.correct(words := text.split()), [[words]] * 2)
        np.testing.assert_allclose(layer.predict([nlp(text)]).data, read, atol=1e-5)
