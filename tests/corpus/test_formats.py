"""However a text is stored, it gives the words that the clean text gives."""

import csv
import json
import os
import textwrap
import threading
from email.message import EmailMessage

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parts import documents_of

from oov_vectors.corpus import batches
from oov_vectors.corpus.documents import Corpus
from oov_vectors.corpus.markup import without_markup
from oov_vectors.errors import InputError

TITLE, BODY = "Renal failure", "It's \"great\" & cheap. We don't use AT&T."
RECORDS = [{"id": 1, "title": TITLE, "text": BODY}, {"id": 2, "title": None, "text": "More."}]
BOTH = ["title", "text"]
RANKS = {
    "well": 100,
    "known": 500,
    "wellknown": 300_000,
    "some": 80,
    "times": 300,
    "sometimes": 900,
}
PARAGRAPHS = [
    "The kinase is a well-known target, and its phosphorylation is sometimes measured in the "
    "first week. NF-kappaB binds IL-6 in Anglo-Saxon patients. We did not find out why.",
    "A second paragraph follows the first one here, and it is also long enough to be wrapped. "
    "It ends at last.",
]


def documents(source, **options):
    corpus = Corpus(source, **options)
    parts = corpus.map(documents_of, lang="en", label="Reading", ranks=RANKS)
    found = [document for part in parts for document in part]
    return [document.sentences for document in found]


def words(source, **options):
    return [word for sentence in Corpus(source, **options).sentences("en") for word in sentence]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "scraped",
    [
        "Renal failure<br /><br />It&#39;s &quot;great&quot; &amp; cheap. We don't use AT&amp;T.",
        '<h1>Renal failure</h1><P class=x>It\'s "<b>gr</b>eat" & cheap. We don&#x27;t use AT&T.',
        "Renal&nbsp;failure&lt;br&gt;It's &amp;quot;great&amp;quot; & cheap. We don't use AT&T.",
        f"<title>{TITLE}</title><script>if (a<b) go()</script><!-- ad --><o:p>{BODY}</o:p>",
        f"<sec id='a'><italic>Renal</italic> failure</sec><img hidden src=\"a>b.png\">{BODY}",
    ],
)
def test_scraped_text_loses_its_markup(saved, scraped):
    clean = documents([f"{TITLE}\n{BODY}"])
    for source in ([scraped], saved("a.txt", scraped), saved("a", json.dumps({"text": scraped}))):
        assert documents(source) == clean


@pytest.mark.parametrize("name", ["page.html", "crawl"])
def test_a_page_is_one_document(saved, name):
    page = f"""<!DOCTYPE html>\n<html><head><style>\np {{ color: red }}\n</style></head>
        <body><h1\n class="big">Renal\nfailure</h1><widget>{BODY}</body></html>\n"""
    assert documents(saved(name, page * 2)) == documents([f"{TITLE}\n{BODY}"]) * 2


@pytest.mark.parametrize(
    "plain",
    [
        "a < b and c > d",
        "if a<b and c>d",
        "AT&T; R&D &notes; ?a=1&copy=2",
        "List<String> <unk> <3",
        "a <script src=x> tag",
    ],
)
def test_plain_text_is_not_taken_for_markup(plain):
    for text in (plain, f"<p>{plain}</p>"):
        assert "".join(words([text])) == plain.replace(" ", "")


@pytest.mark.parametrize(
    "marked",
    [
        "We gave [zorafenib](https://a.b/c_(d)) at <time>noon</time>, for <q>days</q>.",
        'We gave ![zorafenib](z.png "A pill") at noon, for days.',
        "<p>We gave <named-content>zora</named-content>fenib at<img src=a>noon, for days.</p>",
        "<html><svg><text>x</text></svg>We gave zorafenib at <time>noon</time>, for days.",
        "<html><svg viewBox='0 0 1 1'><path d=M0><p>We gave zorafenib at noon, for days.",
        "<html><p>We gave <my-tip>zorafenib</my-tip> at noon, for days.<script>never(closed)",
    ],
)
def test_a_sentence_stays_whole_among_markup(marked):
    assert documents([marked]) == documents(["We gave zorafenib at noon, for days."])


@pytest.mark.parametrize(
    "mark",
    [
        ".[12]",
        "[1, 3–5][7].",
        "[^note]",
        '<xref ref-type="bibr" rid="b12">12</xref>.',
        '.<sup><a href="#cite-12">12</a></sup>',
    ],
)
def test_a_reference_mark_is_no_part_of_a_word(mark):
    assert words([f"We gave zorafenib{mark} Then"])[:3] == ["We", "gave", "zorafenib"]


def test_brackets_within_a_name_stay():
    text = "benzo[1,2]pyrene [Ca2+](i) m<sup>2</sup>"
    assert without_markup(text) == "benzo[1,2]pyrene [Ca2+](i) m2"


@pytest.mark.parametrize("opening", ["<!--", "<a b='"])
def test_what_is_never_closed_hides_nothing(opening):
    assert words([f"<html><p>one</p>{opening} two <b>three</b>"])[-2:] == ["two", "three"]


@pytest.mark.parametrize(
    "head", ['<meta charset="windows-1251">', '<?xml version="1.0" encoding="cp1251"?>']
)
def test_a_page_is_decoded_as_it_declares(saved, head):
    assert words(saved("a.html", f"{head}<p>кот</p>".encode("cp1251"))) == ["кот"]
    assert words(saved("a.html", f"{head}<p>кот</p>"), encoding="utf-8") == ["кот"]


@pytest.mark.parametrize("transfer", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_an_email_gives_its_subject_and_body(saved, tmp_path, transfer, subtype):
    body = f"The patient’s {'long ' * 11}treatment is over."
    message = EmailMessage()
    message["From"], message["Subject"] = "a@b.c", "Café"
    message.set_content(body, subtype=subtype, charset="cp1252", cte=transfer)
    message.add_attachment(b"\0\1", maintype="image", subtype="png")
    saved("a.eml", message.as_bytes())
    assert documents(tmp_path) == documents([f"Café\n{body}"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,Hello, world\n", "line 2: 3 columns, where the header has 2"),
        ("id,text,note\n1,a,\n2,b,\n3,Hello, world,\n", "line 4: 4 columns"),
        ("id,text,note\n1,Hello\nworld,x\n", "line 2: 2 columns"),
        ('id,text\n1,"Hello\n2,world\n', "line 2: this is not valid CSV"),
        ('id,text\n1,"Hello\n2,"big, world"\n', "line 2: this is not valid CSV"),
        ("id,body\n1,Hello\n", "Choose from 'id', 'body' with --text-field"),
    ],
)
def test_a_broken_csv_is_refused(saved, content, message):
    with pytest.raises(InputError, match=message):
        words(saved("a.csv", content))


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_field_may_be_long_and_have_paragraphs(saved, name, separator):
    text, limit = 'A "word".\n\n' * 15_000, csv.field_size_limit()
    path = saved(name, pd.DataFrame({"text": [text]}).to_csv(sep=separator))
    assert documents(path) == documents([text])
    assert csv.field_size_limit() == limit < len(text)


@pytest.mark.parametrize("name", ["a.csv", "a.tsv"])
def test_a_lone_column_may_hold_other_separators(saved, name):
    assert documents(saved(name, "text\none; two\na; b\n")) == documents(["one; two", "a; b"])


def test_prose_whose_lines_end_like_tags_stays_prose(saved):
    lines = ["Vitamin B-12", "We use a B-cell", "Type O"]
    assert documents(saved("a.txt", "\n".join(lines))) == documents(lines)


def test_a_tsv_need_not_be_quoted(saved):
    path = saved("a.tsv", 'id\ttext\n1\t"Go" he said\n2\t"so\n')
    assert documents(path) == documents(['"Go" he said', '"so'])


@pytest.mark.parametrize("kind", [pa.string(), pa.binary()])
def test_parquet_is_decoded_as_text_files_are(tmp_path, caplog, kind):
    column = pa.array(["café".encode(), b"au \xff lait"]).view(kind)
    pq.write_table(pa.table({"text": column}), tmp_path / "a.parquet")
    assert words(tmp_path / "a.parquet") == ["café", "au", "\ufffd", "lait"]
    assert "1 character could not be read" in caplog.text


def test_deeply_nested_json_is_refused(saved):
    with pytest.raises(InputError, match="line 2: this is not valid JSON"):
        words(saved("a.jsonl", '{"text": "a"}\n' + "[" * 100_000))


@pytest.mark.parametrize("name", ["a.conll", "train.txt"])
def test_numbered_columns_give_their_tokens(saved, name):
    path = saved(name, "# a remark\n1\tEU\tB-ORG\n2\tacts\tO\n\n1\tIt\tO\n")
    assert documents(path) == [[["EU", "acts"]], [["It"]]]


def test_wrapped_text_is_read_as_its_paragraphs(saved):
    printed = textwrap.dedent("""\
        The kinase is a well-
        known target, and its phos-
        phorylation is some\xad
        times measured in the ﬁrst
        week. NF-kappaB binds IL-
        6 in Anglo-Saxon patients.
        We did not ﬁnd out why.
        """).replace("The kinase is a", "The  kinase  is  a    ")
    printed = printed.replace("is some", "is     some")
    for ending in ("\n", "\r\n"):
        text = f"{printed}\n{textwrap.fill(PARAGRAPHS[1], 40)}".replace("\n", ending)
        assert documents(saved("a.txt", text)) == documents(PARAGRAPHS)
        assert documents([text]) == documents(["\n".join(PARAGRAPHS)])


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("is some-\ntimes so", "is sometimes so"),
        ("an Anglo-\nSaxon word", "an Anglo-Saxon word"),
        ("is DNA-\nbinding", "is DNA-binding"),
        ("an INTRO-\nDUCTION", "an INTRODUCTION"),
        ("its phos-\n\n12\n\n\fphorylation", "its phosphorylation"),
        ("in 1990-\n1995", "in 1990-1995"),
        ("a dash -\nthen", "a dash - then"),
        ("is CD4-\n\nNext", "is CD4- Next"),
    ],
)
def test_a_word_is_mended_even_where_a_batch_ends(saved, monkeypatch, broken, whole):
    monkeypatch.setattr(batches, "_BATCH_SIZE", broken.index("\n"))
    for source in ([broken], saved("a.txt", broken)):
        found = [w for document in documents(source) for sentence in document for w in sentence]
        assert found == words([whole])


@pytest.mark.parametrize("ending", ["", "."])
def test_titles_or_sentences_on_lines_of_their_own_stay_apart(saved, ending):
    lines = [f"the council votes on plan number {n} today{ending}" for n in range(20)]
    assert documents(saved("a.txt", "\n".join(lines))) == documents(lines)


def conllu(*tokens):
    rows = (token.split() for token in tokens)
    return "".join(f"{n}\t{w}\t_\tX\t_\tNumber=Sing\t0\tnsubj\t_\t{m}\n" for n, w, m in rows) + "\n"


@pytest.mark.parametrize("name", ["a.conllu", "train.txt"])
def test_conllu_gives_its_text(saved, name):
    first = conllu("1-2 zum _", "1 zu _", "2 dem _", "2.1 implied _", "3 #1 SpaceAfter=No", "4 , _")
    second = conllu("1 x SpaceAfter=No", "2 - SpaceAfter=No", "3 ray _")
    path = saved(name, f"# newdoc id = a\n# text = zum #1,\n{first}{second}# newdoc\n{second}")
    assert documents(path) == documents(["zum #1,\nx-ray", "x-ray"])
    assert words(path, tokenised=True)[:3] == ["zum", "#1", ","]
    with pytest.raises(InputError, match="line 8: 1 column, where most lines have 10"):
        words(saved(name, f"{first}A line of prose"))


def test_prose_that_is_named_as_conllu_is_refused(saved):
    with pytest.raises(InputError, match="line 1: this is not CoNLL-U"):
        words(saved("a.conllu", "Not a token\n"))


def test_tagged_columns_give_their_tokens(saved):
    path = saved(
        "train.txt", "-DOCSTART- -X- O O\n\nEU NNP B-NP B-ORG\nacts VBZ B-VP O\n\n#1 CD O O\n"
    )
    assert documents(path) == [[["EU", "acts"]], [["#1"]]]
    assert words(saved("a.bio", "B-Actor\tbrad\nI-Actor\tpitt\nO\tacts\n")) == [
        "brad",
        "pitt",
        "acts",
    ]


def test_every_store_of_records_gives_all_the_named_fields(saved, tmp_path):
    from datasets import Dataset

    frame, clean = pd.DataFrame(RECORDS), documents([f"{TITLE}\n{BODY}", "More."])
    frame.to_parquet(tmp_path / "train-00000")
    frame.to_csv(tmp_path / "a.csv", quoting=csv.QUOTE_ALL)
    lines = frame.to_json(orient="records", lines=True).encode()
    frames = (pa.compress(half, "zstd", asbytes=True) for half in (lines[:20], lines[20:]))
    saved("a.jsonl.zst", b"".join(frames))
    split = Dataset.from_list(RECORDS)
    for source in (*tmp_path.iterdir(), RECORDS, split, split.to_iterable_dataset()):
        assert documents(source, text_field=BOTH) == clean
    assert documents(tmp_path, text_field=BOTH) == clean * 3
    assert documents(split) == documents(split["text"]) == documents([BODY, "More."])
    with pytest.raises(InputError, match="Pass one split"):
        Corpus({"train": split})


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_a_pandas_column_may_have_gaps(missing, caplog):
    assert documents(pd.Series([BODY, missing], dtype=object)) == documents([BODY])
    assert "skipping 1 record" in caplog.text


def test_a_list_is_tokens_or_else_paragraphs():
    assert documents(pd.Series([np.array(["New York", "is", "x-y"])])) == [
        [["New York", "is", "x-y"]]
    ]
    assert documents([{"text": PARAGRAPHS}]) == documents(["\n".join(PARAGRAPHS)])


def test_a_misspelt_field_is_named(tmp_path, caplog):
    words(RECORDS, text_field=["titel", "text"])
    assert "no record has 'titel'" in caplog.text
    pd.DataFrame(RECORDS).to_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match=r"no column 'titel'. Choose from 'id', 'title'"):
        words(tmp_path / "a.parquet", text_field=["titel", "text"])


def test_a_file_that_is_cut_off_is_refused(saved):
    for whole in (pd.DataFrame(RECORDS).to_parquet(), pa.compress(BODY.encode(), "zstd", True)):
        with pytest.raises(InputError, match="damaged or cut off"):
            words(saved("a", whole[:-9]))


def test_a_file_is_read_anew_at_each_use(saved):
    corpus = Corpus(saved("a.txt", "one"))
    assert list(corpus.sentences("en")) == [["one"]]
    saved("a.txt", "two")
    assert list(corpus.sentences("en")) == [["two"]]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_serves_for_several_passes(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=["one"], daemon=True).start()
    corpus = Corpus(pipe)
    assert [list(corpus.sentences("en")) for _ in range(2)] == [[["one"]]] * 2


def test_an_iterator_that_failed_does_not_pass_for_a_shorter_corpus():
    corpus = Corpus(iter(["one", 2, "three"]))
    for message in ("item 2: this is not a text", "cannot start again"):
        with pytest.raises(InputError, match=message):
            list(corpus.sentences("en"))
