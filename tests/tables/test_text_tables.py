import gzip

import numpy as np
import pytest

from oov_vectors._util.limits import MAX_KEY_LENGTH, MAX_WIDTH
from oov_vectors.errors import SettingsError, TableError
from oov_vectors.tables.read import read_table

ROWS = "the 0.5 -1.25 3e-2\ncafé 1.5 2.5 -0.75\ndog 0.25 0.125 4.0\n"
KEYS = ["the", "café", "dog"]
VECTORS = np.array([[0.5, -1.25, 0.03], [1.5, 2.5, -0.75], [0.25, 0.125, 4]], np.float32)

SAVED_AS = {
    "plain": str.encode,
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "tab after one key": lambda text: text.replace("dog ", "dog\t").encode(),
    "repeated spaces": lambda text: text.replace(" ", "   ").encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "indented": lambda text: text.replace("\n", "\n  ").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "decimal commas": lambda text: text.replace(".", ",").encode(),
    "commas": lambda text: text.replace(" ", ",").encode(),
    "commas and spaces": lambda text: text.replace(" ", ", ").encode(),
    "final commas": lambda text: text.replace(" ", ",").replace("\n", ",\n").encode(),
    "semicolons": lambda text: text.replace(" ", ";").replace(".", ",").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def table_of(tmp_path):
    def read(content, **options):
        (tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / "table", **options)

    return read


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("variant", SAVED_AS)
def test_every_way_of_saving_gives_the_same_table(table_of, header, variant):
    table = table_of(SAVED_AS[variant](header + ROWS))
    assert table.keys == KEYS
    np.testing.assert_array_equal(table.vectors, VECTORS, strict=True)
    assert table.counts is None


@pytest.mark.parametrize("header", ["", "3 3\n"])
@pytest.mark.parametrize("replaced", ["the", "dog"])
@pytest.mark.parametrize(
    "key",
    ["New York", ". . .", "route 66", "a\xa0b", "\xa0", "\x85", " ", "7", "-1.5", "nan", "#", '"'],
)
def test_unusual_keys_are_kept(table_of, header, replaced, key):
    table = table_of(header + ROWS.replace(replaced, key))
    assert table.keys == [key if old == replaced else old for old in KEYS]
    np.testing.assert_array_equal(table.vectors, VECTORS)


def test_a_csv_may_have_a_space_for_a_key(table_of):
    assert table_of(ROWS.replace(" ", ",").replace("dog", " ")).keys == ["the", "café", " "]


def test_a_key_that_ends_in_a_decimal_needs_a_tab(table_of):
    with pytest.raises(TableError, match=r"line 3: found 4 values instead of 3.*with a tab"):
        table_of(ROWS.replace("dog", "web 2.0"))
    assert table_of(ROWS.replace("dog ", "web 2.0\t")).keys[2] == "web 2.0"


@pytest.mark.parametrize(
    ("text", "options", "keys"),
    [
        ("2024 7\na 0.5\nb 1.5\n", {}, ["2024", "a", "b"]),
        ("2 1\na 0.5\nb 1.5\n", {}, ["a", "b"]),
        ("2 1\na 0.5\nb 1.5\n", {"table_format": "glove"}, ["2", "a", "b"]),
    ],
)
def test_one_column_tables_say_how_their_first_line_was_taken(
    table_of, caplog, text, options, keys
):
    assert table_of(text, **options).keys == keys
    assert ("taking the first line" in caplog.text) == (not options)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4 3\n" + ROWS, "line 4: the header promises 4 rows, but the file ends after 3"),
        ("2 3\n" + ROWS, "line 4: the header promises 2 rows, but more follow"),
        ("3 4\n" + ROWS, "line 2: found 3 values instead of 4"),
        ("3 2\n" + ROWS, "line 2: found 3 values instead of 2"),
        ("9 1\na 0.5\nb 1.5\n", "--table-format glove"),
        (ROWS + "cat 0.5", "line 4: found 1 value instead of 3"),
        (ROWS + "7 0.5 0.5\n", "line 4: found 2 values instead of 3"),
        (ROWS + "cat 1 2 3 4\n", "line 4: found 4 values instead of 3"),
        (ROWS + "cat\tnote\t1.5\t2.5\t3.5\n", "line 4: found 4 values instead of 3"),
        (ROWS + "cat 0.5 n/a 0.5\n", "line 4: the value 'n/a' is not a number"),
        (ROWS + "cat 0,5 0,5 0,5\n", "line 4: the value '0,5' has a decimal comma"),
        ((ROWS + "cat 0.5").replace(" ", ","), "line 4: 2 columns, where most lines have 4"),
        ((ROWS + "cat 1 x 2").replace(" ", ","), "line 4: the value 'x' is not a number"),
        ((ROWS + '"cat 1 2 3').replace(" ", ","), "line 4: this is not valid CSV"),
        ("4 3\n" + ROWS + "cat -0.25 1.5 2.5 3.5\n", "line 5: found 4 values instead of 3"),
        ("3 3\n" + ROWS + "<unk> 1 2 3\ncat 1 2 3\n", "the header promises 3 rows"),
        ("0.5 1.5 2.5\n-0.5 0.25 1.0\n" * 2, "a matrix that has no words"),
        ("<html>\n<p>Not found</p>\n", "a row is a word and then numbers"),
        (ROWS.encode("cp1252"), "line 2: .*--encoding"),
        ("", "is empty"),
        ("0 3\n", "has no vectors"),
        ("999999999999 300\n" + ROWS, "more than this machine's memory"),
        (f"1 {MAX_WIDTH + 1}\n" + ROWS, "outside the limit"),
        ("a" + " 1" * (MAX_WIDTH + 1), "outside the limit"),
        (ROWS + "a" * (MAX_KEY_LENGTH + 1) + " 1 2 3\n", "line 4: the key is over the limit"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_faults_are_named_in_one_line_with_the_file(table_of, tmp_path, text, message):
    with pytest.raises(TableError, match=message) as refusal:
        table_of(text)
    assert str(refusal.value).startswith(str(tmp_path / "table"))
    assert "\n" not in str(refusal.value)


def test_a_legacy_encoding_is_read_when_named(table_of):
    assert table_of(ROWS.encode("cp1252"), encoding="cp1252").keys == KEYS


def test_long_tables_keep_every_row_and_every_line_number(table_of):
    vectors = np.arange(3000 * 50, dtype=np.float32).reshape(3000, 50) + 0.5
    keys = [f"a phrase{n}" if n % 700 == 0 else f"word{n}" for n in range(3000)]
    lines = [
        " ".join([key, *map(str, row)]) for key, row in zip(keys, vectors.tolist(), strict=True)
    ]
    table = table_of("\n".join(lines))
    assert table.keys == keys
    np.testing.assert_array_equal(table.vectors, vectors)
    lines[2500] += " 0.5"
    with pytest.raises(TableError, match="line 2501: found 51 values"):
        table_of("\n".join(lines))


def test_duplicate_zero_and_nan_rows_are_counted(table_of, caplog):
    table = table_of("7 3\n" + ROWS + "the 9 9 9\npad 0 0 0\nbad nan 1 1\nhuge 1 inf 1\n")
    assert table.keys == [*KEYS, "pad", "bad", "huge"]
    np.testing.assert_array_equal(table.lookup(KEYS), VECTORS)
    assert "1 row with a duplicate key" in caplog.text
    assert "1 key with a row of zeros" in caplog.text
    assert "2 keys with a row of NaN or infinity" in caplog.text


def test_keys_that_are_all_numbers_are_pointed_out(table_of, caplog):
    assert table_of("7 1.5 2.5\n12 0.25 1.0\n").keys == ["7", "12"]
    assert "only numbers for keys" in caplog.text


@pytest.mark.parametrize("header", ["", "999999999999 3\n"])
def test_a_limit_stops_before_later_faults(table_of, header):
    assert table_of(header + ROWS + "cut 0.", limit=2).keys == KEYS[:2]


@pytest.mark.parametrize("options", [{"limit": 0}, {"table_format": "csv"}, {"encoding": "runes"}])
def test_bad_options_are_refused(table_of, options):
    with pytest.raises(SettingsError):
        table_of(ROWS, **options)


@pytest.mark.parametrize("replaced", KEYS)
def test_a_header_tells_a_version_number_from_a_value(table_of, replaced):
    table = table_of("3 3\n" + ROWS.replace(replaced, "Web 2.0"))
    assert table.keys == ["Web 2.0" if key == replaced else key for key in KEYS]
    np.testing.assert_array_equal(table.vectors, VECTORS)


def test_gloves_header_does_not_count_its_last_row(table_of):
    assert table_of("3 3\n" + ROWS + "<unk> 0.5 0.5 0.5\n").keys == [*KEYS, "<unk>"]


def test_a_key_cut_in_mid_character_is_left_out(table_of, caplog):
    table = table_of(f"3 3\n{ROWS}".encode().replace("café".encode(), ("語" * 40).encode()[:98]))
    assert table.keys == ["the", "dog"]
    np.testing.assert_array_equal(table.vectors, VECTORS[::2])
    assert "1 row whose key is cut off in mid-character" in caplog.text


def test_unmarked_utf16_needs_its_encoding_named(tmp_path):
    (path := tmp_path / "table.txt").write_bytes("2 2\nкот 1 2\ncat 3 4\n".encode("utf-16-be"))
    with pytest.raises(TableError, match="--encoding"):
        read_table(path)
    assert read_table(path, encoding="utf-16-be").keys == ["кот", "cat"]


def test_a_sheets_numbers_may_have_typographic_signs_and_full_width_digits(tmp_path):
    (path := tmp_path / "table.csv").write_text("word,x,y\na,０．５,−1\nb,２,−0.25\n", "utf-8")
    table = read_table(path)
    assert (table.keys, table.vectors.tolist()) == (["a", "b"], [[0.5, -1], [2, -0.25]])
