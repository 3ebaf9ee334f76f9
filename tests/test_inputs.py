import numpy as np
import pandas as pd
import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from oov_vectors._util.limits import MAX_CONTEXTS_PER_WORD
from oov_vectors.corpus.documents import Corpus
from oov_vectors.errors import InputError


@pytest.mark.parametrize(
    ("words", "contexts", "message"),
    [
        ("word", None, "list of strings"),
        ([b"word"], None, "must be a string"),
        (["word"], "a word here", "list of sentences for each word"),
        (["word"], ["a word here"], "must be a list"),
        (["word"], [[], []], "1 words but 2 entries"),
        (["word"], [["a", "word", "here"]], "single tokens"),
        (["word"], [[["a", 1]]], "must be strings"),
        (["word"], [["a word"] * (MAX_CONTEXTS_PER_WORD + 1)], "limit"),
    ],
)
def test_misshapen_arguments_are_refused(imputer, words, contexts, message):
    with pytest.raises(InputError, match=message):
        imputer.impute(words, contexts)


def test_sentences_without_spaces_are_not_taken_for_tokens(imputer):
    assert imputer.impute(["熊猫"], [["熊猫吃竹子", "我喜欢熊猫"]]).shape == (1, imputer.width)


def test_any_iterables_will_do(imputer, toy):
    word, sentence = next(iter(toy.unseen)), toy.corpus[0]
    lazily = imputer.impute(iter([word]), iter([iter([tuple(sentence)])]))
    np.testing.assert_array_equal(lazily, imputer.impute(np.array([word]), [[sentence]]))
    assert imputer.impute([]).shape == (0, imputer.width)


def test_sentences_in_one_list_too_many_are_still_read(imputer, toy):
    sentences = [" ".join(sentence) for sentence in toy.corpus[:2]]
    explanation = imputer.explain("zap", [sentences])
    assert explanation == imputer.explain("zap", sentences)
    assert len(explanation.sentences) == 2


def test_a_data_frame_is_not_read_as_the_names_of_its_columns(imputer):
    frame = pd.DataFrame({"term": ["rizz"]})
    for use in (imputer.impute, Corpus, lambda contexts: imputer.impute(["a"], [contexts])):
        with pytest.raises(InputError, match="Pass one column"):
            use(frame)
    np.testing.assert_array_equal(imputer.impute(frame["term"]), imputer.impute(["rizz"]))


def test_spacy_docs_and_spans_are_read_as_their_tokens(imputer, toy):
    tokens = [*toy.corpus[0], "New York", "zap"]
    doc = Doc(Vocab(), tokens)
    np.testing.assert_array_equal(
        imputer.embed([doc, doc[2:]]), imputer.embed([tokens, tokens[2:]])
    )
    assert imputer.explain("zap", [doc]) == imputer.explain("zap", [tokens])
    with pytest.raises(InputError, match="Token"):
        imputer.embed(doc)


def test_a_mapping_is_not_read_as_its_keys(imputer):
    with pytest.raises(InputError, match="values"):
        imputer.embed({"id": "Some text."})
