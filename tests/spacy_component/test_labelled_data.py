import gzip

import pandas as pd
import pytest
import spacy
from spacy.tokens import Doc, DocBin

from oov_vectors.errors import InputError, SettingsError
from oov_vectors_spacy.labelled.corpora import Task, labelled_corpora, read_docs
from oov_vectors_spacy.labelled.rows import Layout

CLEAN = 'Ada\tB-PER\nByron\tI-PER\n"\tO\n#\tO\n\n#tag\tO\n\u00a0\tO\n1:2\tO\nZürich\tB-geo-loc\n'
WORDS = [["Ada", "Byron", '"', "#"], ["#tag", "\u00a0", "1:2", "Zürich"]]
ENTITIES = [[("Ada Byron", "PER")], [("Zürich", "geo-loc")]]


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("xx")


@pytest.fixture
def read(nlp, tmp_path):
    def read(content, task=Task.ENTITIES, **layout):
        path = tmp_path / "data.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_docs(path, task, nlp, Layout(**layout))

    return read


def each_line(change):
    lines = (change(*line.split("\t")) if line else "" for line in CLEAN.split("\n"))
    return "\n".join(lines)


def each_token(template, between="\n"):
    """The clean file, with ``{s}`` for a sentence's number and ``{t}`` for a token's."""
    sentences = ([line.split("\t") for line in s.split("\n")] for s in CLEAN[:-1].split("\n\n"))
    return between.join(
        "".join(
            template.format(s=s, t=t, word=word, tag=tag, nested="B-LOC" if t == 2 else "O") + "\n"
            for t, (word, tag) in enumerate(sentence, 1)
        )
        for s, sentence in enumerate(sentences, 1)
    )


def entities(docs):
    return [[(ent.text, ent.label_) for ent in doc.ents] for doc in docs]


FORMS = {
    "clean": CLEAN,
    "spaces": CLEAN.replace("\t", "  "),
    "padded": each_line(lambda word, tag: f" {word} \t{tag}\t "),
    "windows": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "no final newline": CLEAN.rstrip(),
    "breaks of a lone tab": CLEAN.replace("\n\n", "\n\t\n\n"),
    "document markers": "-DOCSTART- -X- O\n\n" + CLEAN.replace("\n\n", "\n-DOCSTART-\tO\n"),
    "comments": "# id = 1\n" + CLEAN.replace("\n\n", "\n\n# The next one.\n"),
    "header": "Token\tTag\n" + CLEAN,
    "more columns": each_line(lambda word, tag: f"{word} NN 0 {tag}"),
    "tag first": each_line(lambda word, tag: f"{tag}\t{word}"),
    "spreadsheet quoting": CLEAN.replace('"', '""""'),
    "commas": CLEAN.replace('"', '""""').replace("\t", ",").replace("\n\n", "\n,\n"),
    "three columns and comments": "# sentence 1\n"
    + each_line(lambda word, tag: f"{word} NN {tag}").replace("\n\n", "\n\n# sentence two\n"),
    "data frame": pd.DataFrame(
        [
            [n, *line.split("\t")]
            for n, s in enumerate(CLEAN[:-1].split("\n\n"))
            for line in s.split("\n")
        ],
        columns=["sentence_id", "word", "tag"],
    ).to_csv(),
    "sentence numbers": each_token("{s} {word} {tag}"),
    "sentence numbers for breaks": each_token("{s} {word} {tag}", ""),
    "numbers from a spreadsheet": each_token("{t}E+00 {word} {tag}"),
    "sentence numbers last": each_token("{word} {tag} {s}", ""),
    "sentence names for breaks": each_token("Sentence: {s}\t{word}\t{tag}", ""),
    "token numbers for breaks": each_token("{t} {word} {tag}", ""),
    "document, sentence and token": each_token("news/a {s} {t} {word} NN {tag}"),
    "joined numbers and offsets": each_token("{s}-{t}\t{t}0-{t}5\t{word}\t{tag}"),
    "GermEval": "#\thttp://a.b/c\t[2009-10-17]\n" + each_token("{t}\t{word}\t{tag}\t{nested}"),
    "nothing nested": each_token("{t}\t{word}\t{tag}\tO"),
    "chunks": each_token("{word} NN B-NP {tag}"),
    "unspaced comments": "#sent_id=1\n" + CLEAN.replace("\n\n", "\n\n#\n#source:news\n"),
    "comments with tabs": "#\tnews\t2009\n# text\tAda\n#id=1\ta\n#\tthe first\n" + CLEAN,
    "comments as wide as a row": "#\tnews\tO\n" + each_token("{t}\t{word}\t{tag}"),
    "code fence": f"```tsv\n{CLEAN}```\n",
    "IOB1": CLEAN.replace("B-", "I-"),
    "IOBES": CLEAN.replace("I-", "E-").replace("B-geo", "S-geo"),
    "BILUO": CLEAN.replace("I-", "L-").replace("B-geo", "U-geo"),
    "inline": CLEAN.replace("\t", ":").replace("\n", " ").replace("  ", " <=> <NULL>\n"),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_of_a_file_reads_the_same(read, content):
    docs = read(content)
    assert [[token.text for token in doc] for doc in docs] == WORDS
    assert entities(docs) == ENTITIES


def test_adjacent_entities_stay_apart(read):
    docs = read("a B-X\nb B-X\nc I-Y\nd S-Y\ne I-Y\n")
    assert [text for text, _ in entities(docs)[0]] == list("abcde")


@pytest.mark.parametrize(
    ("header", "numbers"),
    [
        ("", "1 2 3 1 2 3"),
        ("", "0 1 2 0 1 2"),
        ("", "1 2 3 4 5 6"),
        ("", "1 2 4 1 2 3"),
        ("id\tword\ttag\n", "1 2 3 1 2 3"),
    ],
    ids=["from 1", "from 0", "throughout", "with a gap", "under a header"],
)
def test_a_column_of_token_numbers_is_not_taken_for_the_tokens(read, header, numbers):
    content = "{}\ta\tX\n{}\tb\tY\n{}\tc\tX\n\n{}\td\tX\n{}\te\tY\n{}\tf\tX\n"
    docs = read(header + content.format(*numbers.split()), Task.TAGS)
    assert [doc.text.split() for doc in docs] == [list("abc"), list("def")]
    assert [token.tag_ for token in docs[0]] == list("XYX")


@pytest.mark.parametrize("between", ["\n", ""])
@pytest.mark.parametrize(
    ("template", "line", "number"),
    [
        *(("{t}\t{word}\t{tag}", line, "#N/A") for line in (0, 1, 3, 4, 5)),
        ("{t}\t{word}\t{tag}", 1, "２"),
        ("{t}\t{word}\t{tag}", 1, "n/a"),
        ("{s}\t{word}\t{tag}", 0, "#DIV/0!"),
        ("{s}\t{word}\t{tag}", 1, "#REF!"),
        ("{s}\t{word}\t{tag}", 1, "１"),
    ],
)
def test_a_spoilt_number_changes_nothing(read, template, line, number, between):
    rows = each_token(template, "").splitlines(keepends=True)
    rows[line] = number + rows[line][1:]
    docs = read("".join([*rows[:4], between, *rows[4:]]))
    assert [[token.text for token in doc] for doc in docs] == WORDS


def test_tokens_that_are_numbers_stay_tokens(read):
    assert read("1 CD O\n2 CD O\nand CC O\n66 CD O\n")[0].text.split() == ["1", "2", "and", "66"]


def test_nested_entities_are_read_when_asked_for(read, caplog):
    content = FORMS["GermEval"]
    assert entities(read(content, label_column=4)) == [[("Byron", "LOC")], [("\u00a0", "LOC")]]
    assert not caplog.text
    read(content)
    assert "Reading column 3" in caplog.text


def test_tags_that_are_numbers_stay_tags(read):
    [doc] = read("a DT 0\nb NN 1\nc NN 2\nd VB 0\ne DT 0\nf NN 1\n", Task.TAGS)
    assert [token.tag_ for token in doc] == list("012001")


def test_conllu_gives_words_and_either_tag_column(read):
    rows = ["1-2 don't _ _ _", "1 do do AUX VBP", "2 n't not PART RB", "2.1 x x X X", "3 _ _ _ NFP"]
    content = "# text = don't _\n" + "".join("\t".join([*row.split(), *"_____\n"]) for row in rows)
    [doc] = read(content, Task.TAGS)
    assert [(t.text, t.tag_) for t in doc] == [("do", "AUX"), ("n't", "PART"), ("_", "")]
    assert [t.tag_ for t in read(content, Task.TAGS, label_column=5)[0]] == ["VBP", "RB", "NFP"]


@pytest.mark.parametrize(
    ("content", "layout"),
    [
        ("a fine film\tpos\n\nso dull\tneg", {}),
        ("pos\ta fine film\nneg\tso dull\n", {}),
        ('sentence\tlabel\n"a fine film"\tpos\nso dull\tneg\n', {}),
        ("a fine film,pos\nso dull,neg\n", {}),
        ('sep=;\n"a fine film";"pos"\n;\nso dull;neg\n', {}),
        (",body,y\n5,a fine film,pos\n2,so dull,neg\n", {}),
        ("\t0\t1\n0\ta fine film\tpos\n1\tso dull\tneg\n", {}),
        ("id,label,text\nx,pos,a fine film\ny,neg,so dull\n", {}),
        ("1\ta fine film\tpos\n2\tso dull\tneg\n", {}),
        ("7\tpos\ta fine film\n8\tneg\tso dull\n", {"label_column": 2}),
    ],
)
def test_classified_texts(read, content, layout):
    assert [(doc.text, doc.cats) for doc in read(content, Task.CLASSES, **layout)] == [
        ("a fine film", {"neg": 0, "pos": 1}),
        ("so dull", {"neg": 1, "pos": 0}),
    ]


@pytest.mark.parametrize("separator", "\t,")
def test_a_quoted_text_may_hold_separators_quotes_and_line_ends(read, separator):
    texts = ['fine, "really"\n\nfine', "dull"]
    content = pd.DataFrame({"text": texts, "label": [1, 0]}).to_csv(sep=separator)
    assert [doc.text for doc in read(content, Task.CLASSES)] == texts


def test_stray_quotes_do_not_join_lines(read):
    docs = read('"so it begins\tpos\nand so it ends"\tneg\n', Task.CLASSES)
    assert [doc.text for doc in docs] == ['"so it begins', 'and so it ends"']


def test_a_stray_label_is_reported(read, caplog):
    read("fine\t1\ndull\t0\n" * 10 + "Total\t10\n", Task.CLASSES)
    assert "only one text has the label '10'" in caplog.text


def test_a_folder_has_a_file_for_each_class(nlp, tmp_path, caplog):
    (tmp_path / "reviews.neg.txt").write_bytes("dull… très\n\nbad\n".encode("cp1252"))
    (tmp_path / "reviews.pos.txt").write_text("fine\n")
    (tmp_path / "README.md").write_text("About\n")
    (tmp_path / "desktop.ini").write_text("[.ShellClassInfo]\n")
    (tmp_path / "more").mkdir()
    docs = read_docs(tmp_path, Task.CLASSES, nlp, Layout("cp1252"))
    found = [(doc.text, doc.cats["pos"]) for doc in docs]
    assert found == [("dull… très", 0), ("bad", 0), ("fine", 1)]
    assert "'README.md', 'desktop.ini', 'more'" in caplog.text

    (tmp_path / "train.tsv").write_text("fine\t1\n")
    with pytest.raises(InputError, match="splits"):
        read_docs(tmp_path, Task.CLASSES, nlp, Layout("cp1252"))


def test_two_files_are_not_merged_into_one_class(nlp, tmp_path):
    for name in ("rec.autos.txt", "sci.med.txt", "sci.space.txt"):
        (tmp_path / name).write_text("a text\n")
    with pytest.raises(InputError, match=r"'sci\.med\.txt', 'sci\.space\.txt' .* class 'sci'"):
        read_docs(tmp_path, Task.CLASSES, nlp, Layout())


def test_doc_bins_are_read_and_checked(nlp, tmp_path):
    path = tmp_path / "data.spacy"
    DocBin(docs=[Doc(nlp.vocab, words=["Ada", "ran"], ents=["B-PER", "O"])]).to_disk(path)
    for source in (path, tmp_path):
        assert entities(read_docs(source, Task.ENTITIES, nlp, Layout())) == [[("Ada", "PER")]]
    with pytest.raises(InputError, match="holds no tags"):
        read_docs(path, Task.TAGS, nlp, Layout())
    path.write_bytes(path.read_bytes()[:30])
    with pytest.raises(InputError, match="damaged"):
        read_docs(path, Task.ENTITIES, nlp, Layout())


@pytest.mark.parametrize(
    ("content", "task", "message"),
    [
        ("", Task.TAGS, "holds no tags"),
        ("sentence,word,tag\n", Task.TAGS, "holds no tags"),
        ("\n", Task.CLASSES, "holds no classes"),
        ("a\nb\n", Task.TAGS, "no tag column"),
        ("a\tO\nb\nc\tO\n", Task.TAGS, "line 2: 1 column, where most lines have 2"),
        ("a\tO\n#b\nc\tO\n", Task.TAGS, "line 2: 1 column"),
        ("a\tO\nb\tNOUN\n", Task.ENTITIES, "line 2: 'NOUN' is not an entity tag"),
        ("a:O b:O\n" * 30 + "a:O b\n", Task.TAGS, "line 31: 'b' is not token:TAG"),
        ("a\tO\né\tO\n".encode("latin-1"), Task.TAGS, "line 2.*--encoding"),
        ("1 a O\n" * 4 + "#N/A b O\n" + "2 c O\n" * 4, Task.TAGS, "line 5: .* either sentence"),
        ("fine\ndull\n", Task.CLASSES, "no label column"),
        ("a\tfine\t1\nb\tdull\t0\n", Task.CLASSES, "3 columns.*--label-column"),
    ],
)
def test_faults_are_named(read, content, task, message):
    with pytest.raises(InputError, match=message):
        read(content, task)


def test_a_column_that_is_not_there_is_refused(read):
    with pytest.raises(SettingsError, match="no column 3"):
        read(CLEAN, label_column=3)


def test_without_development_data_a_tenth_is_held_out(nlp, tmp_path):
    path = tmp_path / "train.conll"
    path.write_text("".join(f"w{number}\tX\n\n" for number in range(50)))
    corpora = labelled_corpora("tags", str(path))
    train, dev = ({example.text for example in corpora[name](nlp)} for name in ("train", "dev"))
    assert (len(train), len(dev), len(train | dev)) == (45, 5, 50)
    assert not any(example.predicted.has_annotation("TAG") for example in corpora["dev"](nlp))
