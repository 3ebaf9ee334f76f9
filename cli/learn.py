"""``oov-vectors learn`` and ``forget``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from oov_vectors._util.limits import DEFAULT_MIN_COUNT
from oov_vectors._util.wording import counted
from oov_vectors.errors import SettingsError

from . import options
from .output import say

Out = Annotated[
    Path | None, Option(metavar="DIR", help="Write a new folder, and leave DIR as it is.")
]


def learn(
    folder: options.ModelFolder,
    *,
    corpus: options.Corpus = None,
    terms: options.Terms,
    out: Out = None,
    min_count: options.MinCount = DEFAULT_MIN_COUNT,
    min_confidence: options.MinConfidence = 0.0,
    correct_typos: options.CorrectTypos = True,
    reading: options.CorpusOptions,
    encoding: options.ListEncoding = None,
    trust_pickle: options.TrustPickle = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Remember more documents or a glossary, without refitting, and update the exports."""
    if not (corpus or terms.glossary or terms.words):
        raise SettingsError("There is nothing to learn. Give --corpus PATH or --glossary FILE.")
    from oov_vectors.updating import update

    listed, text = terms.read(encoding), reading.open(corpus, encoding)
    before, after = update(
        folder,
        lambda imputer: imputer.learn(text, glossary=listed, min_count=min_count),
        out=out,
        overwrite=overwrite,
        trust_pickle=trust_pickle,
        min_confidence=min_confidence,
        correct_typos=correct_typos,
    )
    n_new = sum(word not in before.terms for word in after.terms)
    say(f"{out or folder} remembers {counted(len(after.terms), 'word')}, {n_new:,} of them new.")


def forget(
    folder: options.ModelFolder,
    named: Annotated[list[str] | None, Argument(metavar="[WORD]...")] = None,
    words: Annotated[
        Path | None, Option(metavar="FILE", help="Words to forget, one on each line.")
    ] = None,
    out: Out = None,
    encoding: options.ListEncoding = None,
    trust_pickle: options.TrustPickle = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Take words out of the memory and every export; with none named, the whole memory."""
    from oov_vectors.memory.forgetting import mentioning
    from oov_vectors.updating import update

    listed = [*(named or []), *options.read_words(words, encoding)]
    before, after = update(
        folder,
        lambda imputer: imputer.forget(listed or None),
        out=out,
        overwrite=overwrite,
        trust_pickle=trust_pickle,
        is_forgotten=mentioning(listed) if listed else lambda _: True,
    )
    n_gone = counted(len(before.terms) - len(after.terms), "word")
    say(f"{out or folder} has forgotten {n_gone}, and remembers {len(after.terms):,}.")
