"""The tokeniser's short cuts give what spaCy gives."""

import random
from itertools import chain

import pytest
import spacy
from parts import documents_of

from oov_vectors.corpus.parts import Chunked, Part
from oov_vectors.text.tokens import Tokeniser

RUNS = ["word", "Word", "WORD", "Lars", "km", "US", "s", "é", "1990", "45", "8", "http", "com"]
JOINTS = [*"-.,'’/():$%°\"", "", "", "://", "'s", "..."]


@pytest.mark.parametrize(
    ("lang", "text"),
    [("es", "En (EE. UU.) y EE. UU., no EE. UU"), ("ru", "Он вед. науч. сотр. тут")],
)
def test_a_special_case_may_have_spaces(lang, text):
    expected = [token.text for token in spacy.blank(lang)(text)]
    assert any(" " in token for token in expected)
    assert Tokeniser(lang).tokens(text) == expected
    assert list(chain(*Part.of([Chunked(text, [text])], lang).sentences())) == expected


@pytest.mark.parametrize("lang", ["en", "de", "sv", "hu", "it", "xx"])
def test_a_chunk_is_cut_as_spacy_cuts_it(lang):
    ours, theirs, rng = Tokeniser(lang), spacy.blank(lang).tokenizer, random.Random(0)
    special = [case for case in theirs.rules if case.split() == [case]]
    chunks = ["http://192.168.1.1/a-b", "http://100.101.102.103/a-b", "Lars'"]
    for _ in range(800):
        runs = (rng.choice(rng.choice([RUNS, RUNS, special])) for _ in range(rng.randint(1, 3)))
        chunks.append("".join(rng.choice(JOINTS) + run for run in runs) + rng.choice(JOINTS))
    expected = [[token.text for token in theirs(chunk)] for chunk in chunks]
    assert list(map(ours.tokens, chunks)) == expected
    part = Part.of((Chunked(chunk, [chunk]) for chunk in chunks), lang)
    assert [list(chain(*document.sentences)) for document in documents_of(part)] == expected
