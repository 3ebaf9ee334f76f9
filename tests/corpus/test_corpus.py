import bz2
import gzip
import json
import lzma

import numpy as np
import pytest
import spacy
from parts import documents_of
from spacy.tokens import DocBin

from oov_vectors.corpus import batches, sampling
from oov_vectors.corpus.contexts import Sentences
from oov_vectors.corpus.documents import Corpus
from oov_vectors.errors import InputError
from oov_vectors.tables.lexicon import Lexicon

TEXT = "It works, mostly. Try it!"
SENTENCES = [["It", "works", ",", "mostly", "."], ["Try", "it", "!"]]


def read(source, **options):
    return list(Corpus(source, **options).sentences("en"))


@pytest.fixture(scope="module")
def lexicon(toy):
    return Lexicon.of(toy.table)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", TEXT.encode()),
        ("a.gz", gzip.compress(TEXT.encode())),
        ("a.bz2", bz2.compress(TEXT.encode())),
        ("a.xz", lzma.compress(TEXT.encode())),
        ("utf16.txt", f"{TEXT}\r\n".encode("utf-16")),
        ("wiki_00", f'<doc id="1" title="A">\n\n{TEXT}\n</doc>\n'.encode()),
        ("a.jsonl", json.dumps({"id": 1, "text": TEXT}).encode()),
        ("a.json", json.dumps([{"text": TEXT}, {"text": None}], indent=2).encode("utf-16")),
        ("array", json.dumps([{"id": 1, "text": TEXT}]).encode()),
        ("array.jsonl", json.dumps([{"text": TEXT}], indent=1).encode()),
        ("one.json", json.dumps({"text": TEXT}, indent=2).encode()),
        ("strings.json", json.dumps([TEXT]).encode()),
        ("a.csv", f',Text,label\n0,"{TEXT}",1\n'.encode()),
        ("titled.csv", f'Report,,\n,,\nid,text,label\n0,"{TEXT}",1\n'.encode()),
        ("records", json.dumps({"text": TEXT}).encode()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_are_read_by_path_folder_glob_and_list(tmp_path, name, content):
    (tmp_path / "deep").mkdir()
    (path := tmp_path / "deep" / name).write_bytes(content)
    (tmp_path / ".hidden").write_text("not this")
    for source in (path, str(tmp_path), f"{tmp_path}/deep/*", [str(path)], iter([path])):
        assert read(source) == SENTENCES


def test_python_objects_and_docbins_are_read(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    DocBin(docs=[nlp(TEXT)]).to_disk(tmp_path / "a.spacy")
    for source in ([TEXT], iter(SENTENCES), [nlp(TEXT)], tmp_path / "a.spacy"):
        assert read(source) == SENTENCES


def test_tokenised_text_is_cut_only_at_spaces():
    assert read(["a far-left . idea"], tokenised=True) == [["a", "far-left", ".", "idea"]]


def test_a_record_without_text_names_its_line(tmp_path):
    (path := tmp_path / "a.jsonl").write_text('{"body": "One."}\n{"title": "Two."}\n')
    with pytest.raises(InputError, match=r"line 2: .* --text-field"):
        read(path, text_field="body")


def test_a_null_text_is_skipped_and_counted(tmp_path, caplog):
    (path := tmp_path / "a.jsonl").write_text('{"text": null}\n{"text": NaN}\n{"text": "One"}\n')
    assert read(path) == [["One"]]
    assert "skipping 2 records" in caplog.text


def test_undecodable_bytes_are_counted(tmp_path, caplog):
    (path := tmp_path / "a.txt").write_bytes(b"caf\xe9 au lait \xff")
    assert "lait" in read(path)[0]
    assert "2 characters" in caplog.text


@pytest.mark.parametrize(
    ("source", "message"),
    [("no/such/file", "no corpus files"), ([" "], "empty"), (["ganz andere Wörter"], "only 0.0%")],
)
def test_a_useless_corpus_is_refused(lexicon, source, message):
    with pytest.raises(InputError, match=message):
        Corpus(source).sample(lexicon, lang="en", per_word=4)


def test_fitting_and_imputing_see_the_same_window(lexicon, toy):
    sentence = f"The {toy.stems[0]}, apple of {toy.stems[1]}'s apple (zap)."
    sample = Corpus([f"Of the. {sentence} And is."]).sample(lexicon, lang="en", per_word=4)
    sampled = sample.contexts(np.array([lexicon.ids["apple"]]))
    given = Sentences(["apple"], [[sentence]], lexicon, "en").select(np.array([0]))
    assert given.windows[0].tolist() in sampled.windows.tolist()


def test_the_sample_is_bounded_and_uniform(lexicon, toy, monkeypatch):
    for name, value in {
        "_CHUNK": 500,
        "_MIN_SPARE_WINDOWS": 1100,
        "_WINDOWS_PER_CONTEXT": 1,
    }.items():
        monkeypatch.setattr(sampling, name, value)
    monkeypatch.setattr(batches, "_BATCH_SIZE", 2500)
    early, late = toy.stems[:2]
    sentences = [["apple", early if n < 5000 else late, "the", f"once{n}"] for n in range(10_000)]
    sample = Corpus(sentences).sample(lexicon, lang="en", per_word=200)
    windows = sample.contexts(np.array([lexicon.ids["apple"]])).windows
    assert len(sample.pool) < 5000
    assert sample.counts[lexicon.ids["apple"]] == 10_000
    assert len(windows) == 200
    assert 70 < (windows == lexicon.ids[early]).sum() < 130


def documents(source, **options):
    parts = Corpus(source, **options).map(documents_of, lang="en", label="Reading")
    return [document for part in parts for document in part]


def test_a_document_has_its_text_sentences_and_compounds():
    texts = ["No - one.", "It binds (NF-kappaB). See #climatechange, 1990-1995 and x-ray-like"]
    for source in (texts, iter(texts), list(spacy.blank("en").pipe(texts))):
        first, second = documents(source)
        assert (first.text, first.compounds) == (texts[0], [])
        written = ["".join(second.sentences[n][start:stop]) for n, start, stop in second.compounds]
        assert written == ["NF-kappaB", "#climatechange", "x-ray-like"]


def test_an_iterator_gives_the_same_sentences_each_time():
    corpus = Corpus(iter([TEXT]))
    assert list(corpus.sentences("en")) == list(corpus.sentences("en")) == SENTENCES
