"""Word similarity, analogies and Contextual Rare Words: their files, and an imputer's scores."""

import math
import re
import warnings
from collections.abc import Iterable, Sized
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import ConstantInputWarning, spearmanr

from .._util.arrays import Floats, cosines, unit
from .._util.wording import quoted
from ..errors import InputError
from ..imputer import Imputer
from ..io.compression import open_each
from ..io.delimited import SEPARATORS, Row, as_number, read_sheet
from ..io.files import numbered_lines, read_lines
from ..io.folders import is_clutter
from ..io.wordlists import NUMBERED_HEADING
from ..results import Source

_TITLE = re.compile(r'"?[#:] |:\w')
CONTEXT_COUNTS = (0, 1, 2, 4, 8, 16, 32, 64, 128)
_QUESTIONS_AT_A_TIME = 2000
_N_SHUFFLES = 3


class RatedPair(NamedTuple):
    first: str
    second: str
    rating: float


class RareWords(NamedTuple):
    """Pairs whose second word is rare, and each rare word's tokenised sentences."""

    pairs: list[RatedPair]
    sentences: dict[str, list[list[str]]]


def read_pairs(path: Path, *, encoding: str | None = None) -> list[RatedPair]:
    """Lines of two words and a rating: the first number after them, or else one before."""
    pairs: list[RatedPair] = []
    column = None
    for number, fields in _read_rows(path, 3, encoding):
        values = enumerate(map(as_number, fields))
        numbers = {n: value for n, value in values if value is not None and math.isfinite(value)}
        if column is None:  # a word may be a number too
            column = min(numbers, key=lambda n: (n < 2, n), default=2)
        words = (fields[:column] + fields[column + 1 :])[:2]
        if column not in numbers or len(words) < 2 or not all(words):
            raise InputError(
                f"{path}, line {number}: expected two words and a rating, but found "
                f"{quoted(' '.join(fields))}. Mend or delete the line."
            )
        pairs.append(RatedPair(words[0], words[1], numbers[column]))
    if len({pair.rating for pair in pairs}) < 2:
        raise InputError(f"{path} has no ratings to rank. Give lines of two words and a rating.")
    return pairs


def read_analogies(path: Path, *, encoding: str | None = None) -> list[list[str]]:
    """Lines of four words, *a* is to *b* as *c* is to *d*. A line that starts with : is a title."""
    rows = _read_rows(path, 4, encoding)
    for number, fields in rows:
        if len(fields) != 4 or not all(fields):
            raise InputError(
                f"{path}, line {number}: expected four words. Mend or delete the line."
            )
    if not rows:
        raise InputError(f"{path} has no analogies. Give lines of four words.")
    return [fields for _, fields in rows if fields != list("abcd")]


def _read_rows(path: Path, n_columns: int, encoding: str | None) -> list[Row]:
    lines = [line for line in numbered_lines(path, encoding) if not _TITLE.match(line.text)]
    is_heading, separators = NUMBERED_HEADING.fullmatch, f"{SEPARATORS} "
    sheet = read_sheet(path, lines, is_heading, n_columns, separators, multiline=False)
    return list(sheet.cells())


def read_rare_words(path: Path, *, encoding: str | None = None) -> RareWords:
    """A pairs file with ``context/WORD.txt``, or ``context.tar.gz``, beside it; or their folder."""
    if path.is_dir():
        path = min(path.glob("CRW*.txt"), default=path / "CRW-562.txt")
    pairs = read_pairs(path, encoding=encoding)
    folder, archive = path.with_name("context"), path.with_name("context.tar.gz")
    if folder.is_dir() or not archive.exists():
        texts = {
            file.stem: list(read_lines(file, encoding=encoding, errors="replace"))
            for file in folder.glob("*.txt")
            if not is_clutter(file)
        }
    else:
        texts = {
            file.stem: content.read().decode(encoding or "utf-8-sig", "replace").split("\n")
            for file, content in open_each(archive)
        }
    if missing := [pair.second for pair in pairs if pair.second not in texts]:
        raise InputError(
            f"There are no sentences for {quoted(missing[0])}. Put them in {folder}/WORD.txt."
        )
    sentences = {
        word: [line.split() for line in texts[word] if line.strip()] for _, word, _ in pairs
    }
    return RareWords(pairs, sentences)


def score_similarity(
    imputer: Imputer, pairs: list[RatedPair], *, impute_all: bool
) -> dict[str, Any]:
    """Spearman's rank correlation between the pairs' cosines and their ratings."""
    words = [word for pair in pairs for word in pair[:2]]
    vectors = _vectors(imputer, words, impute_all)
    spearman = _correlation(cosines(vectors[::2], vectors[1::2]), pairs)
    return {**_sizes(imputer, pairs, words), "spearman": spearman}


def score_analogies(
    imputer: Imputer, questions: list[list[str]], *, impute_all: bool
) -> dict[str, Any]:
    """How often b - a + c is nearest to d among the file's own words, a, b and c left aside."""
    words, numbers = np.unique(np.char.lower(questions), return_inverse=True)
    vectors = unit(_vectors(imputer, words.tolist(), impute_all))
    n_right = 0
    for part in np.array_split(numbers.reshape(-1, 4), len(questions) // _QUESTIONS_AT_A_TIME + 1):
        a, b, c, d = part.T
        scores = (vectors[b] - vectors[a] + vectors[c]) @ vectors.T
        np.put_along_axis(scores, part[:, :3], -np.inf, 1)
        n_right += int((scores.argmax(1) == d).sum())
    accuracy = round(n_right / len(questions), 4)
    return {**_sizes(imputer, questions, words.tolist()), "accuracy": accuracy}


def score_rare_words(
    imputer: Imputer,
    data: RareWords,
    *,
    partners: Floats | None = None,
    counts: Iterable[int] = CONTEXT_COUNTS,
) -> dict[str, Any]:
    """The correlation by number of sentences, without a rare word's own row or the memory.

    :param partners: Vectors of the pairs' first words, in place of the imputer's.
    """
    words, without_memory = list(data.sentences), imputer.forget()
    positions = [words.index(pair.second) for pair in data.pairs]
    if partners is None:
        partners = imputer.impute(pair.first for pair in data.pairs)
    scores: dict[int, list[float]] = {count: [] for count in counts}
    for seed in range(_N_SHUFFLES):
        rng = np.random.default_rng(seed)
        shuffled = [
            [group[n] for n in rng.permutation(len(group))] for group in data.sentences.values()
        ]
        for count, found in scores.items():
            contexts = [group[:count] for group in shuffled]
            vectors = without_memory.predict(words, contexts, ignore_known=True).vectors
            found.append(_correlation(cosines(vectors[positions], partners), data.pairs))
    by_count = {str(count): round(float(np.mean(found)), 4) for count, found in scores.items()}
    return {**_sizes(imputer, data.pairs, words), "spearman_by_contexts": by_count}


def _vectors(imputer: Imputer, words: list[str], impute_all: bool) -> Floats:
    asked = imputer.forget() if impute_all else imputer
    return asked.predict(words, ignore_known=impute_all).vectors


def _correlation(similarities: Floats, pairs: list[RatedPair]) -> float:
    with warnings.catch_warnings(action="ignore", category=ConstantInputWarning):
        spearman = spearmanr(similarities, [pair.rating for pair in pairs]).statistic
    return round(float(np.nan_to_num(spearman)), 4)


def _sizes(imputer: Imputer, items: Sized, words: list[str]) -> dict[str, int]:
    sources = imputer.predict(set(words)).sources
    n_unknown = sources.count(Source.IMPUTED) + sources.count(Source.NONE)
    return {"items": len(items), "words": len(sources), "unknown": n_unknown}
