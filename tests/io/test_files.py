import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from oov_vectors._util.limits import MAX_LINE_LENGTH
from oov_vectors.errors import InputError, SettingsError
from oov_vectors.io.files import read_lines

LINES = ["café au lait", "", "слово 中文 😀", "  indented\t"]
TEXT = "".join(f"{line}\n" for line in LINES)


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": lambda content: zipped({"a/text": content, "__MACOSX/._text": b"x", "README": b"x"}),
    "tar.gz": lambda content: gzip.compress(tarred({"./a/text": content, "LICENSE": b"x"})),
    "gzip twice": lambda content: gzip.compress(gzip.compress(content)),
}


@pytest.fixture
def lines_of(tmp_path):
    def read(content, name="text.txt", **options):
        (tmp_path / name).write_bytes(content)
        return list(read_lines(tmp_path / name, **options))

    return read


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_are_detected(lines_of, mark, encoding, line_end):
    content = (mark + TEXT.replace("\n", line_end)).encode(encoding)
    assert lines_of(content, encoding=None if mark or encoding == "utf-8" else encoding) == LINES


def test_a_byte_order_mark_outranks_the_named_encoding(lines_of):
    assert lines_of(TEXT.encode("utf-32"), encoding="cp1252") == LINES


def test_unicode_line_breaks_stay_inside_lines(lines_of):
    line = "a\x85b\u2028c\x0cd\x1ce"
    assert lines_of(line.encode()) == [line]


def test_a_path_can_go_on_into_an_archive(tmp_path):
    (tmp_path / "all.zip").write_bytes(zipped({"a.txt": "one", "b/c.gz": gzip.compress(b"two")}))
    assert list(read_lines(tmp_path / "all.zip/b/c.gz")) == ["two"]
    with pytest.raises(InputError, match="Cannot read"):
        list(read_lines(tmp_path / "all.zip/d.txt"))


def test_cut_off_utf16_is_refused(lines_of):
    with pytest.raises(InputError, match="cut off, or is not utf-16"):
        lines_of(TEXT.encode("utf-16")[:-1])


@pytest.mark.parametrize("packer", PACKERS)
def test_compression_is_told_from_the_content(lines_of, packer):
    assert lines_of(PACKERS[packer](TEXT.encode())) == LINES


def test_plain_text_under_a_compressed_name_is_read(lines_of):
    assert lines_of(b"a word\n", name="text.bz2") == ["a word"]


@pytest.mark.parametrize("packer", PACKERS)
def test_a_cut_off_archive_is_refused(lines_of, packer):
    with pytest.raises(InputError, match=r"text\.txt is damaged or cut off"):
        lines_of(PACKERS[packer](TEXT.encode())[:-12])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.txt": "a", "b.txt": "b"}), "several files: 'a.txt', 'b.txt'"),
        (zipped({}), "empty archive"),
        (zipped({"[Content_Types].xml": "", "xl/workbook.xml": ""}), "spreadsheet"),
        (b"\x28\xb5\x2f\xfd" + bytes(20), "damaged"),
        (b"\x89PNG" + bytes(range(256)), "not a text file"),
    ],
    ids=["several", "empty", "xlsx", "zstd", "binary"],
)
def test_other_kinds_of_file_are_named(lines_of, content, message):
    with pytest.raises(InputError, match=message):
        lines_of(content)


def test_undecodable_bytes_name_their_line_and_the_remedy(lines_of):
    content = b"plain\r\n" * 200_000 + "café\n".encode("cp1252")
    with pytest.raises(InputError, match=r"line 200001: .*\\xe9.*--encoding"):
        lines_of(content)
    assert lines_of(content, encoding="cp1252")[-1] == "café"


def test_undecodable_bytes_can_be_counted_instead(lines_of, caplog):
    assert lines_of(b"caf\xe9\nok\n\xc3", errors="replace") == ["caf\ufffd", "ok", "\ufffd"]
    assert "2 characters could not be read as utf-8" in caplog.text


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(lines_of, encoding):
    with pytest.raises(SettingsError, match="not a text encoding"):
        lines_of(b"text", encoding=encoding)


def test_a_line_past_the_limit_is_refused(lines_of):
    megabytes = gzip.compress(b"a" * 1_000_000) * (MAX_LINE_LENGTH // 1_000_000 + 1)
    with pytest.raises(InputError, match="line 2: the line is over the limit"):
        lines_of(gzip.compress(b"short\n") + megabytes)


@pytest.mark.parametrize("name", ["missing.txt", "."])
def test_what_cannot_be_opened_is_an_input_error(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        list(read_lines(tmp_path / name))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("words", [["кот", "пёс"], ["一个", "猫"], ["ਪਾਣੀ", "cat"]])
def test_unmarked_utf16_needs_its_encoding_named_in_any_script(lines_of, words, encoding):
    content = "\n".join(words).encode(encoding)
    with pytest.raises(InputError, match="--encoding"):
        lines_of(content)
    assert lines_of(content, encoding=encoding) == words


def test_text_may_begin_as_bzip2_does(lines_of):
    assert lines_of(b"BZh9 is a word\n") == ["BZh9 is a word"]


def test_a_readme_in_an_archive_is_skipped_with_a_notice(tmp_path, caplog):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("README.md", "about")
        archive.writestr("text.txt", "words")
    assert list(read_lines(tmp_path / "corpus.zip")) == ["words"]
    assert "'README.md'" in caplog.text


def test_a_short_text_may_have_stray_control_characters(lines_of):
    assert lines_of(b"one\x01two\n\x1a") == ["one\x01two", "\x1a"]
