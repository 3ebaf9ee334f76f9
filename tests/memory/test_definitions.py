"""Definitions, in running text and in glossary files."""

from functools import reduce

import numpy as np
import pandas as pd
import pytest

from oov_vectors.errors import InputError
from oov_vectors.memory.definitions import abbreviations_in
from oov_vectors.memory.glossary import Headings, as_glossary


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
        ("no KIT, PDGFRA, SDHx, or RAS pathway components (KRAS, NRAS)", []),
        (
            "optimism in the face of uncertainty (OFU)",
            [("OFU", "optimism in the face of uncertainty")],
        ),
        ("of Active Appearance Models (AAMs)", [("AAMs", "Active Appearance Models")]),
        ("the quartz zinc dyke (qzd)", [("qzd", "quartz zinc dyke")]),
        ("a tall test tower (Ttt)", [("Ttt", "tall test tower")]),
        ("the quartz zinc dyke (Q.Z.D.)", [("Q.Z.D.", "quartz zinc dyke")]),
        ("an IL2-green fluorescent protein (GFP)", [("GFP", "green fluorescent protein")]),
        ("with 5-fluorouracil (FU)", [("FU", "5-fluorouracil")]),
        ("the H3N2v (H3N2) that was formed, including Task 9 (Finding)", []),
        ("call(function) and the IL6 gene (IL6)", []),
    ],
)
def test_abbreviations(text, expected):
    assert list(abbreviations_in(text)) == expected


@pytest.mark.parametrize(
    "bracket",
    [
        " [{}]",
        "({})",
        ' ("{}")',
        " (the “{}”)",
        " (hereafter {})",
        " (**{}**)",
        " ('{}')",
        " (_{}_)",
    ],
)
def test_a_short_form_is_defined_however_it_is_bracketed(imputer, write, bracket):
    texts = [f"the quartz zinc fence{bracket.format('QZF')} is a", *write("QZF", 0, 1)]
    assert imputer.learn(texts).terms["QZF"].definition == "quartz zinc fence"


def long_form(toy, topic, short, nth=0):
    words = toy.topic_words[topic]
    return " ".join([w for w in words if w[0] == letter][nth] for letter in short.lower())


@pytest.mark.parametrize(("topic", "is_taken"), [(0, True), (2, False)])
def test_a_rare_definition_must_fit_the_words_sentences(
    imputer, toy, write, topics_of, topic, is_taken
):
    long = long_form(toy, topic, "BKD")
    learnt = imputer.learn([f"the {long} (BKD) is", *write("BKD", 0, 30)])
    assert learnt.terms["BKD"].definition == (long if is_taken else None)
    assert topics_of(learnt.impute(["BKD"])) == [0]


def test_twelve_months_give_the_same_definitions_in_any_order(imputer, toy, write):
    rng, shorts, months = np.random.default_rng(0), ["BKD", "GMK", "TVZ"], []
    for month in range(12):
        texts = write("BKD", 0, 1, seed=month)
        for short in shorts[1:]:
            long = long_form(toy, rng.integers(2), short, rng.integers(2))
            texts += [f"the {long} ({short}) is"] * rng.integers(3)
            texts += write(short, 0, rng.choice([0, 0, 12]), seed=month)
        nth, times = (1, 3) if month == 0 else (0, 1)  # one month's favourite, and the year's
        months.append(texts + [f"the {long_form(toy, 0, 'BKD', nth)} (BKD) is"] * times)
    found = set()
    for order in [range(12), range(11, -1, -1), *(rng.permutation(12) for _ in range(3))]:
        learnt = reduce(type(imputer).learn, (months[n] for n in order), imputer)
        found.add(tuple(learnt.terms[short].definition for short in shorts))
    [definitions] = found
    assert all(definitions)
    assert definitions[0] == long_form(toy, 0, "BKD")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'TNF,"a protein, of sorts"\nmTOR\n'),
        ("a.csv", "\ufeffTerm;Definition\r\nTNF;a protein, of sorts\r\nmTOR;\r\n"),
        ("a.csv", ',term,definition\n0,TNF,"a protein,\nof sorts"\n1,mTOR,\n'),
        ("a.csv", 'id,Definition,Term,Source\nx1,"a protein, of sorts",TNF,web\nx2,,mTOR,web\n'),
        ("a.csv", 'TNF,"a protein,\tof sorts"\nmTOR\n'),
        ("a.csv", 'ID,Term Name,Definition\nG-1,TNF,"a protein, of sorts"\nG-2,mTOR,\n'),
        ("a.csv", 'Category,Business Term,Definition\nx,TNF,"a protein, of sorts"\nx,mTOR\n'),
        ("a.csv", 'id,short_form,long_form\n1,TNF,"a protein, of sorts"\n2,mTOR,\n'),
        (
            "a.csv",
            "URI;skos:prefLabel@en;skos:definition@en\nu:1;TNF;a protein, of sorts\nu:2;mTOR",
        ),
        ("a.csv", "Term|Definition|Owner name|Platform\nTNF|a protein, of sorts|a@b.c|x\nmTOR"),
        ("a.csv", "Term ID;Gene;Meaning\n1;TNF;a protein, of sorts\n2;mTOR\n"),
        ("a.txt", "TNF: a protein, of sorts\nmTOR\n"),
        ("a.txt", "TNF:a protein, of sorts\nmTOR\n"),
        ("a.txt", "TNF - a protein, of sorts\nmTOR\n"),
        ("a.md", "# Terms\n- **TNF** – a protein, of sorts\n- mTOR:\n"),
        ("a.json", '{"v": 1, "terms": [{"term": "TNF", "gloss": "a protein, of sorts"}, "mTOR"]}'),
        ("a.json", '{"glossary": {"TNF": "a protein, of sorts", "mTOR": null}}'),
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


@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table", "values"])
def test_a_data_frames_json_is_read(tmp_path, orient):
    frame = pd.DataFrame({"term": ["TNF", "mTOR"], "definition": ["a protein", None]})
    frame.to_json(tmp_path / "a.json", orient=orient)
    assert as_glossary(tmp_path / "a.json") == {"TNF": ["a protein"], "mTOR": []}


def test_the_columns_that_are_read_are_reported_and_can_be_named(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_text("Term,Acronym,Synonyms,Kurz,Sinn\na,b,c,d,e\n")
    assert as_glossary(path) == {"a": ["b", "c"]}
    assert "terms from 'Term', and definitions from 'Acronym', 'Synonyms'" in caplog.text
    assert as_glossary(path, headings=Headings("Kurz", ("Sinn",))) == {"d": ["e"]}
    with pytest.raises(InputError, match="no column 'Lang'"):
        as_glossary(path, headings=Headings("Lang"))


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "CTA,marketing term\nSEO,rank\n", {"CTA": ["marketing term"], "SEO": ["rank"]}),
        ("a.csv", "401,denied\n404,missing\n", {"401": ["denied"], "404": ["missing"]}),
        ("a.txt", "1,2-dichloroethane\nTKI\n", {"1,2-dichloroethane": [], "TKI": []}),
        ("a.md", "| Term | Meaning |\n|---|---|\n| TKI | a drug |\n", {"TKI": ["a drug"]}),
        ("a.json", '{"word": "a unit", "name": "x"}', {"word": ["a unit"], "name": ["x"]}),
        ("a.json", '{"TKI": ["x"], "name": ["y"]}', {"TKI": ["x"], "name": ["y"]}),
        ("a.json", '{"TKI": {"meaning": "x", "acronym": "T"}}', {"TKI": ["x"]}),
        ("a.jsonl", '{"id": 1, "owner": "z", "term": "TKI", "meaning": "x"}', {"TKI": ["x"]}),
    ],
)
def test_entries_are_not_taken_for_layout(tmp_path, name, content, expected):
    (tmp_path / name).write_text(content)
    assert as_glossary(tmp_path / name) == expected


def test_other_names_may_have_columns_or_rows_of_their_own(tmp_path):
    (tmp_path / "a.csv").write_text("aspirin,ASA,Ecotrin\naspirin,Bufferin\n")
    assert as_glossary(tmp_path / "a.csv") == {"aspirin": ["ASA", "Ecotrin", "Bufferin"]}


def test_a_first_line_that_may_be_another_languages_header_is_named(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("Kategorie,Begriff,Bedeutung\nMedizin,TKI,ein Hemmer\n")
    as_glossary(tmp_path / "a.csv")
    assert "'Kategorie' is a term, unless --term-column" in caplog.text
    headings = Headings("Begriff", ["Bedeutung"])
    assert as_glossary(tmp_path / "a.csv", headings=headings) == {"TKI": ["ein Hemmer"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no terms"),
        ("term,definition\nTNF,a protein, of sorts\n", "line 2.*in quotes"),
        ("Owner,Gene,Definition\na,TNF,a protein\n", "--term-column"),
        ("i-pod, i pod => ipod\n", "line 1.*Solr"),
        ("[\n{}]", "has None for a term"),
        ('{"term": "a"}\n' + "[" * 100_000, "line 2.*not valid JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_faulty_glossary_is_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        as_glossary(tmp_path / "a.csv")
