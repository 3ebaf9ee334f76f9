"""With feed_corrections, a misspelt token gets its correction's lemma."""

import pickle

import pytest
import spacy
from spacy.lookups import Lookups
from spacy.tokens import Doc
from spacy.training import Example

FEEDING = {"feed_models": True, "feed_corrections": True}


@pytest.fixture(scope="module")
def forms(toy):
    """Some of the table's words in *-ing*, with their stems."""
    return {f"{stem}ing": stem for stem in toy.stems[:20] if f"{stem}ing" in toy.table}


def lookup(nlp, forms):
    (lookups := Lookups()).add_table("lemma_lookup", forms)
    nlp.add_pipe("lemmatizer", config={"mode": "lookup"}).initialize(lookups=lookups)


def rule(nlp, forms):
    nlp.add_pipe("attribute_ruler").add([[{}]], {"POS": "VERB"})
    (lookups := Lookups()).add_table("lemma_rules", {"verb": [["ing", ""]]})
    lookups.add_table("lemma_index", {"verb": list(forms.values())})
    nlp.add_pipe("lemmatizer", config={"mode": "rule"}).initialize(lookups=lookups)


def trained(nlp, forms):
    lemmatizer = nlp.add_pipe("trainable_lemmatizer", name="lemmatizer")
    example = Example.from_dict(Doc(nlp.vocab, list(forms)), {"lemmas": list(forms.values())})
    lemmatizer.initialize(lambda: [example])  # there is one tree, so there is nothing to learn


@pytest.mark.parametrize("add_lemmatiser", [lookup, rule, trained])
def test_a_typo_gets_its_corrections_lemma_until_the_feeding_ends(imputer, forms, add_lemmatiser):
    nlp, (word, stem) = spacy.blank("xx"), next(iter(forms.items()))
    add_lemmatiser(nlp, forms)
    text = f"{word} {word[:2]}{word[3]}{word[2]}{word[4:]}"
    plain = [token.lemma_ for token in nlp(text)]
    assert plain[0] == stem != plain[1]

    nlp.add_pipe("oov_imputer", first=True, config=FEEDING).imputer = imputer
    for doc in (nlp(text), *nlp.pipe([text]), pickle.loads(pickle.dumps(nlp))(text)):
        assert (doc.text, [token.lemma_ for token in doc]) == (text, [stem, stem])

    nlp.remove_pipe("oov_imputer")
    nlp.add_pipe("oov_imputer", first=True).imputer = imputer
    assert [token.lemma_ for token in nlp(text)] == plain
