from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import oov_vectors
from oov_vectors._util.wording import counted, listed
from oov_vectors.errors import SettingsError

from . import options
from .output import say

_N_SHOWN = 5
Out = Annotated[
    Path | None, Option(metavar="DIR", help="Write a new folder, and leave DIR as it is.")
]


def learn(
    context: Context,
    folder: options.ModelFolder,
    *,
    corpus: options.Corpus = None,
    terms: options.Terms,
    out: Out = None,
    rows: options.RowOptions,
    reading: options.CorpusOptions,
    encoding: options.ListEncoding = None,
    trust_pickle: options.TrustPickle = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Remember more documents or a glossary, without refitting, and update the exports."""
    if not (corpus or terms.glossary or terms.words):
        raise SettingsError("There is nothing to learn. Give --corpus PATH or --glossary FILE.")
    from oov_vectors.updating import update

    glossary, text = terms.read(encoding), reading.open(corpus, encoding)
    before, after = update(
        folder,
        oov_vectors.load,
        lambda imputer: imputer.learn(text, glossary=glossary, min_count=rows.min_count),
        out=out,
        overwrite=overwrite,
        trust_pickle=trust_pickle,
        **rows.typed(context),
    )
    _say_changes(out or folder, before, after)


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
    from oov_vectors.memory.forgetting import Names
    from oov_vectors.updating import update

    names = [*(named or []), *options.read_words(words, encoding)]
    before, after = update(
        folder,
        oov_vectors.load,
        lambda imputer: imputer.forget(names if names or words else None),
        out=out,
        overwrite=overwrite,
        trust_pickle=trust_pickle,
    )
    gone = _lacking(before, after)
    n_gone = counted(len(gone), "word")
    say(f"{out or folder} has forgotten {n_gone}, and remembers {len(after.terms):,}.")
    if names and gone:
        say(f"  Forgotten: {listed(gone, len(gone))}")
    if alike := list(filter(Names(names, after.lexicon).spans_in, after.terms)):
        say(f"  Kept, since they only contain the letters: {listed(alike, len(alike))}")


def _say_changes(folder: Path, before: "oov_vectors.Imputer", after: "oov_vectors.Imputer") -> None:
    new, old, terms = _lacking(after, before), before.terms, after.terms.items()
    say(f"{folder} remembers {counted(len(terms), 'word')}, {len(new):,} of them new.")

    def with_new(field: str) -> list[str]:
        values = ((word, getattr(term, field)) for word, term in terms)
        return [w for w, value in values if value and value != getattr(old.get(w), field, None)]

    changes = {
        "added": new,
        "dropped": _lacking(before, after),
        "newly defined": with_new("definition"),
        "newly read as typos": with_new("correction"),
    }
    for change, words in changes.items():
        say(f"  {len(words):,} {change}: {listed(words[:_N_SHOWN])}".removesuffix(": "))


def _lacking(imputer: "oov_vectors.Imputer", other: "oov_vectors.Imputer") -> list[str]:
    """The words that only the first remembers, commonest first."""
    return [word for word in imputer.terms if word not in other.terms]
