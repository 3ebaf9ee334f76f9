"""Comments in a tagged file, where tokens can begin with ``#`` too."""

import re

from oov_vectors.io import delimited
from oov_vectors.io.delimited import BLANKS, Line, Row

from .columns import ENTITY_TAG, NUMBER

_METADATA = re.compile(r"# \S+ = ")
_HASHTAG = re.compile(r"#\w+")


def without_comments(lines: list[Line], tokens: list[Row], separator: str) -> list[Line]:
    """:param tokens: The rows that do not begin with ``#``, which show what a token's is like."""
    width = delimited.usual_width(tokens)
    columns = [set(column) for column in zip(*(row.fields for row in tokens[1:]), strict=False)]
    is_numbered = width > 2 and bool(columns) and all(map(NUMBER.fullmatch, columns[0]))
    tags = {row.fields[-1] for row in tokens}

    def is_comment(text: str) -> bool:
        if is_numbered or _METADATA.match(text):
            return True
        fields = delimited.trimmed(delimited.cut(text, separator))
        is_spaced = " " in text.rstrip(BLANKS)
        if len(fields) != width:  # unless it is a hashtag's row that has lost a field
            return is_spaced or not (_HASHTAG.fullmatch(fields[0]) and fields[-1] in (*tags, text))
        if fields[-1] in tags:
            return False
        if separator != " ":
            return "=" in fields[0] or " " in fields[0] or (fields[0] == "#" and is_spaced)
        return _is_remark(fields, columns)

    return [line for line in lines if not (line.text.startswith("#") and is_comment(line.text))]


def _is_remark(fields: list[str], columns: list[set[str]]) -> bool:
    """Whether a line such as ``# sentence 1`` has words that no token has in those columns."""
    strange = [f for f, seen in zip(fields[1:], columns[1:], strict=False) if f not in seen]
    if fields[-1].isdecimal() and strange == fields[1:]:
        return True
    is_prose = any(field != field.upper() and not ENTITY_TAG.fullmatch(field) for field in strange)
    return is_prose and not fields[0].strip("#")
