"""Sets of synonyms, from the user's file or from WordNet."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ...io.delimited import (
    Row,
    find_separator,
    is_word_heading,
    numbered,
    report_header,
    split_rows,
    without_index,
)
from ...io.files import read_lines

logger = logging.getLogger(__name__)


def synonym_sets(path: Path | None, lang: str) -> Iterable[list[str]]:
    """The file's lines if there is one, else WordNet's synsets, else nothing and a notice."""
    if path is not None:
        return _read_sets(path)
    if lang != "en":
        logger.warning("WordNet is English, so GRM trains without synonyms; see --synonyms FILE.")
        return []
    try:
        from nltk.corpus import wordnet

        return [synset.lemma_names() for synset in wordnet.all_synsets()]
    except (ImportError, LookupError, OSError):
        logger.warning(
            "WordNet is not installed, so GRM trains without synonyms; get it with "
            "`pip install nltk` and `python -m nltk.downloader wordnet omw-1.4`, "
            "or use --synonyms FILE."
        )
        return []


def _read_sets(path: Path) -> list[list[str]]:
    rows: list[Row] = []
    for line in numbered(read_lines(path, option=None)):  # each may have its own separator
        rows += split_rows(path, [line], find_separator([line], 2))
    rows = without_index([row for row in rows if row.fields], n_columns=2)
    if rows and all(map(is_word_heading, rows[0].fields)):
        report_header(path, rows.pop(0))
    return [list(filter(None, row.fields)) for row in rows]
