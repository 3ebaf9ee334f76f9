"""Real misspellings that are put right, and right words that are changed."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.resources import files

import numpy as np

import oov_vectors
from oov_vectors.io.files import read_lines
from oov_vectors.tables.read import read_table

from ..jobs import Figures, Job, Results
from ..material import Material
from ..pages import NAMES, table
from ..workspace import Workspace

N_NEWS_SENTENCES = 1500
MIN_USES = 5
SYSTEMS = {"neighbours": NAMES["neighbours"], "fusion": NAMES["fusion"], "symspell": "SymSpell"}
_ROWS = {
    "new": "Put right: Wikipedia's misspellings that the table lacks",
    "in_table": "Those that are keys of the table",
    "birkbeck": "Birkbeck's that it lacks",
    "follows": "Of Birkbeck's corrections, nearest to the word's vector",
    "news": "Changed: words of news",
    "edited": "Known words of abstracts",
    "rare": "Rare words",
}


def symspell() -> Callable[..., list[str]]:
    """With its own English dictionary and defaults. It is spared words with capitals."""
    from symspellpy import SymSpell, Verbosity

    speller = SymSpell()
    speller.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)
    look_up = partial(speller.lookup, verbosity=Verbosity.TOP, include_unknown=True)
    return lambda words, contexts=None: [look_up(w)[0].term if w.islower() else w for w in words]


def measure(system: str, workspace: Workspace) -> Figures:
    material, full = Material(workspace), read_table(workspace.table("full"))
    imputer = oov_vectors.load(workspace.model("corpus" if system == "fusion" else "documents"))
    imputer = imputer if system == "fusion" else imputer.forget()
    correct = symspell() if system == "symspell" else imputer.correct

    def share_right(pairs: dict[str, str], *, are_keys: bool) -> float:
        typos = [
            typo for typo, word in pairs.items() if word in full and (typo in full) == are_keys
        ]
        return np.equal(correct(typos), [pairs[typo] for typo in typos]).mean()

    def share_changed(words: list[str], contexts: object = None) -> float:
        return np.not_equal(correct(words, contexts), words).mean()

    texts = [[t.word for t in s] for s in material.tagged("test", "ner/conll2003")]
    news = [(w, [text]) for text in texts[:N_NEWS_SENTENCES] for w in text if w.isalpha()]
    abstracts = " ".join(read_lines(workspace.documents("biomedicine")))
    counts = Counter(re.findall(r"\b[a-z]+\b", abstracts))
    edited = (word for word, count in counts.items() if count >= MIN_USES and word in full)
    rare = sorted({pair.first for pair in material.similarity_sets["rareword"]})
    birkbeck = {t: w for t, w in material.misspellings("birkbeck").items() if (t + w).isalpha()}
    figures = {
        "new": share_right(material.corrections, are_keys=False),
        "in_table": share_right(material.corrections, are_keys=True),
        "birkbeck": share_right(birkbeck, are_keys=False),
        "news": share_changed(*map(list, zip(*news, strict=True))),
        "edited": share_changed(list(filter(material.is_in_split, edited))),
        "rare": share_changed(list(filter(material.is_in_split, rare))),
    }
    if system != "symspell":
        typos = [typo for typo, word in birkbeck.items() if word in full and typo not in full]
        answers = zip(typos, correct(typos), imputer.nearest(typos, topn=1), strict=True)
        figures["follows"] = np.mean([c == near[0][0].lower() for t, c, near in answers if c != t])
    return figures


def corrections(results: Results) -> str:
    found = [results[f"spelling/{system}"] for system in SYSTEMS]
    rows = [[title, *(f.get(key) and 100 * f[key] for f in found)] for key, title in _ROWS.items()]
    return table(["%", *SYSTEMS.values()], rows, 2)


_NEEDS = ("tables", "costs/corpus", "costs/documents")
JOBS = [Job(f"spelling/{system}", partial(measure, system), _NEEDS) for system in SYSTEMS]
TABLES = (corrections,)
