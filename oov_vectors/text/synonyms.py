"""Sets of synonyms, from the user's file or from WordNet."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path

from .files import read_lines

logger = logging.getLogger(__name__)

_SEPARATOR = re.compile(r"[\t,;]")


def synonym_sets(path: Path | None, lang: str) -> Iterable[list[str]]:
    """The file's lines if there is one, else WordNet's synsets, else nothing and a notice."""
    if path is not None:
        return [_entries(line) for line in read_lines(path, option=None)]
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


def _entries(line: str) -> list[str]:
    entries = _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split()
    return [entry.strip() for entry in entries]
