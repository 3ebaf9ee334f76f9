"""The stock pipelines' scores, on docs whose answers are known."""

import pytest
import spacy
from rapidfuzz.distance import OSA
from spacy.tokens import Doc

from benchmarks.current.pipelines import score_entities, score_tokens, with_typos


@pytest.mark.parametrize(("in_names", "changed"), [(True, {1, 2, 3}), (False, {3})])
def test_typos_are_one_edit_in_three_tenths_of_the_longer_words(in_names, changed):
    words = ["the", "bird", "Mexico", "flamingos", "covid19"]
    texts = with_typos([words] * 500, seed=0, in_names=in_names)
    for place, word in enumerate(words):
        typos = [text[place] for text in texts if text[place] != word]
        assert len(typos) / 500 == pytest.approx(0.3 * (place in changed), rel=0.2)
        assert all(OSA.distance(typo, word) == 1 and typo[0] == word[0] for typo in typos)


def test_only_persons_organisations_and_places_count():
    words = ["Ann", "Lee", "Rome", "Monday", "Acme", "Danish"]
    found = ["B-PERSON", "I-PERSON", "B-GPE", "B-DATE", "B-LOC", "O"]
    true = ["B-PER", "I-PER", "B-LOC", "O", "B-ORG", "B-MISC"]
    doc = Doc(spacy.blank("en").vocab, words, ents=found)
    gold = [list(zip(words, true, strict=True))]
    assert score_entities([doc], gold) == {"entities": pytest.approx(100 * 2 / 3)}


def test_tags_lemmas_and_corrections_are_counted(toy, model_folder):
    nlp, word = spacy.blank("en"), toy.stems[0]
    nlp.add_pipe("oov_imputer", config={"model": str(model_folder)})
    words = ["the", word[:2] + word[3] + word[2] + word[4:], "qqqq", "of"]
    doc = nlp(Doc(nlp.vocab, words, pos=["DET", "X", "X", "X"], lemmas=["The", word, "q", "of"]))
    gold = [["the", "the", "DET"], [word, word, "NOUN"], ["a", "a", "DET"], ["of", "of", "ADP"]]
    assert score_tokens([doc], [gold]) == {"tags": 25, "lemmas": 75, "mended": 50, "changed": 0}
