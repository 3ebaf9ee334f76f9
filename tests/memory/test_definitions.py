"""Definitions, in running text and in glossary files."""

import pytest

from oov_vectors.errors import InputError
from oov_vectors.memory.abbreviations import abbreviations_in
from oov_vectors.memory.glossary import as_glossary


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw tumour necrosis factor (TNF) rise.", [("TNF", "tumour necrosis factor")]),
        ("We saw TNF (tumour necrosis factor) rise.", [("TNF", "tumour necrosis factor")]),
        ("use neural networks ( NNs ) here", [("NNs", "neural networks")]),
        ("a high odds ratio (OR; 2.5)", [("OR", "odds ratio")]),
        ("in pelvic organ prolapse (POP)", [("POP", "pelvic organ prolapse")]),
        ("of the divalent metal transporter (DMT1)", [("DMT1", "divalent metal transporter")]),
        ("the heat shock (HS) factor (HSF)", [("HS", "heat shock"), ("HSF", "heat shock factor")]),
        ("Европейский союз (ЕС) решил", [("ЕС", "Европейский союз")]),
        ("It rose (see below) in mice (n = 12) and rats (2003).", []),
        ("its station, Bonn Hauptbahnhof, serves urban (S-Bahn) lines", []),
        ("The table ends. No factor (TNF) here", []),
        ("call(function) and the IL6 gene (IL6)", []),
    ],
)
def test_abbreviations(text, expected):
    assert list(abbreviations_in(text)) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'TNF,"a protein, of sorts"\nmTOR\n'),
        ("a.csv", "\ufeffTerm;Definition\r\nTNF;a protein, of sorts\r\nmTOR;\r\n"),
        ("a.csv", ',term,definition\n0,TNF,"a protein,\nof sorts"\n1,mTOR,\n'),
        ("a.csv", 'id,Definition,Term,Source\nx1,"a protein, of sorts",TNF,web\nx2,,mTOR,web\n'),
        ("a.csv", 'TNF,"a protein,\tof sorts"\nmTOR\n'),
        ("a.tsv", "TNF\ta protein, of sorts\n\nmTOR\n"),
        ("a.json", '{"TNF": "a protein, of sorts", "mTOR": null}'),
        ("a.json", '{"TNF": {"id": 3, "definition": ["a protein, of sorts"]}, "mTOR": []}'),
        (
            "a.json",
            '[{"id": 1, "term": "TNF", "meaning": "a protein, of sorts"}, {"term": "mTOR"}]',
        ),
        ("a.json", '[["TNF", "a protein, of sorts"], "mTOR"]'),
        ("a.jsonl", '{"term": "TNF", "definition": "a protein, of sorts"}\n{"term": "mTOR"}\n'),
    ],
)
def test_a_glossary_as_people_keep_it(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert as_glossary(tmp_path / name) == {"TNF": ["a protein, of sorts"], "mTOR": []}


def test_other_names_may_have_columns_or_rows_of_their_own(tmp_path):
    (tmp_path / "a.csv").write_text("aspirin,ASA,Ecotrin\naspirin,Bufferin\n")
    assert as_glossary(tmp_path / "a.csv") == {"aspirin": ["ASA", "Ecotrin", "Bufferin"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [("", "has no terms"), ("term,definition\nTNF,a protein, of sorts\n", "line 2.*in quotes")],
)
def test_a_faulty_glossary_is_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        as_glossary(tmp_path / "a.csv")
