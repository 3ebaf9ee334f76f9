"""The words that people really bring: names, jargon, hashtags, phrases and misspellings."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import combinations
from statistics import fmean

import numpy as np

import oov_vectors
from oov_vectors._util.arrays import Floats, unit
from oov_vectors.evaluation.tasks import score_similarity
from oov_vectors.tables.read import read_table
from oov_vectors_spacy.labelled.rows import Layout
from oov_vectors_spacy.labelled.tagged import Tagged, read_tagged

from ..jobs import Figures, Job
from ..material import Material
from ..workspace import Workspace

N_COMMON = 50_000
N_FUNCTION_WORDS = 100
N_NEWS_SENTENCES = 1500
MISTAKEN = 0.9
TYPICAL_RANKS = range(5000, 150_000)
KINDS = ("PER", "LOC", "ORG", "Chemical", "Disease", "GENE")
STYLES = {
    "camel_case": ("hashtags", lambda words: "#" + "".join(words)),
    "lower_case": ("hashtags", lambda words: "#" + "".join(words).lower()),
    "spaces": ("terms", " ".join),
    "snake_case": ("terms", "_".join),
}

Mentions = dict[str, list[str]]
"""Words, each with the first sentence that it is found in."""
Corrector = Callable[[list[str], list[list[list[str]]] | None], list[str]]


class Wild:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._material = workspace, Material(workspace)
        self.imputer = oov_vectors.load(workspace.model("fusion-source"))
        self.full = read_table(workspace.table("full"))
        self._mean = self.full.vectors.mean(0)

    def names(self) -> Figures:
        """The share of new names that get a common word's vector."""
        mentions: Mentions = {}
        for word, _, sentence in self._entity_words("test", "ner/conll2003", "ner/wnut17"):
            if word.isalpha() and word[0].isupper() and self._is_new(word):
                mentions.setdefault(word, sentence)
        cosines = (self._to_common(self._vectors(mentions, n)).max(1) for n in (0, 1))
        return {"words": len(mentions), "mistaken": [np.mean(c > MISTAKEN) for c in cosines]}

    def kinds(self) -> Figures:
        """Whether new words lie nearest to their own kind's typical word, and apart from others."""
        folders = ("ner/conll2003", "ner/bc5cdr", "ner/bc2gm")
        known, new = defaultdict(set), defaultdict(dict)
        for word, kind, _ in self._entity_words("train", *folders):
            if self.full.index.get(word.lower(), 0) in TYPICAL_RANKS:
                known[kind].add(word.lower())
        for word, kind, sentence in self._entity_words("test", *folders):
            if self._is_new(word):
                new[kind].setdefault(word, sentence)
        rows = [self.full.lookup(known[kind]) for kind in KINDS]
        typical = np.array([unit(group - self._mean).mean(0) for group in rows])
        typical = unit(typical - typical.mean(0))
        figures = {"alike_known": _likeness(rows), "accuracy": [], "alike": []}
        for n_sentences in (0, 1):
            groups = [self._vectors(new[kind], n_sentences) for kind in KINDS]
            chosen = (((group - self._mean) @ typical.T).argmax(1) for group in groups)
            figures["accuracy"].append(fmean(np.mean(c == n) for n, c in enumerate(chosen)))
            figures["alike"].append(_likeness(groups))
        return figures

    def joined(self) -> Figures:
        """The share of content words that are among the ten common words nearest to the whole."""
        figures, rank = {}, self.full.index
        for style, (source, write) in STYLES.items():
            phrases = [p for p in getattr(self, source) if all(self._is_common(w) for w in p)]
            nearest = self._to_common(self.imputer.impute(map(write, phrases))).argpartition(-10)[
                :, -10:
            ]
            ranks = ([rank[word.lower()] for word in phrase] for phrase in phrases)
            pairs = zip(ranks, nearest, strict=True)
            figures[style] = fmean(
                n in near for ns, near in pairs for n in ns if n >= N_FUNCTION_WORDS
            )
        return figures

    def stretched(self) -> float:
        """How often the common word nearest to one like *huuuungry* is the plain one."""
        rng, plain = random.Random(0), {}
        for word in self.full.keys[N_FUNCTION_WORDS:5000]:
            if word.isalpha() and len(word) > 3 and self._is_in_split(word):
                letter = rng.choice(list(re.finditer("[aeiouy]|.$", word)))
                long = word[: letter.end()] + letter[0] * rng.randint(2, 7) + word[letter.end() :]
                if self._is_new(long):
                    plain[long] = self.full.index[word]
        return np.mean(
            self._to_common(self.imputer.impute(plain)).argmax(1) == list(plain.values())
        )

    def corrections(self, correct: Corrector) -> Figures:
        """The share of misspellings that are put right, and of right words that are changed."""
        typos = {t: w for t, w in self._material.corrections.items() if w in self.full}
        is_right = np.equal(correct(list(typos), None), list(typos.values()))
        is_new = np.array([self._is_new(typo) for typo in typos])
        sentences = self._sentences("test", "ner/conll2003")[:N_NEWS_SENTENCES]
        texts = [[token.word for token in sentence] for sentence in sentences]
        news, contexts = zip(
            *((w, [text]) for text in texts for w in text if w.isalpha()), strict=True
        )
        pairs = self._material.similarity_sets["rareword"]
        rare = sorted(filter(self._is_in_split, {pair.first for pair in pairs}))
        abstracts = self._sentences("test", "ner/bc2gm", "ner/bc5cdr")
        plain = {t.word for s in abstracts for t in s if t.word.isalpha() and t.word.islower()}
        jargon = sorted(filter(self._is_new, plain))
        return {
            "new": is_right[is_new].mean(),
            "in_table": is_right[~is_new].mean(),
            "news_changed": np.not_equal(correct(list(news), list(contexts)), news).mean(),
            "rare_changed": np.not_equal(correct(rare, None), rare).mean(),
            "jargon_changed": np.not_equal(correct(jargon, None), jargon).mean(),
        }

    @cached_property
    def hashtags(self) -> list[list[str]]:
        folders = ("ner/wnut17", "pos/ark", "pos/ritter")
        tokens = {
            t.word
            for split in ("train", "dev", "test")
            for s in self._sentences(split, *folders)
            for t in s
        }
        tags = sorted(token[1:] for token in tokens if re.fullmatch("#([A-Z][a-z]+){2,5}", token))
        return [re.findall("[A-Z][a-z]+", tag) for tag in tags if self._is_in_split(tag)]

    @cached_property
    def terms(self) -> list[tuple[str, ...]]:
        """Diseases and chemicals of two to four words, from sentences that name only one."""
        terms = set()
        for sentence in self._sentences("test", "ner/ncbi-disease", "ner/bc5cdr"):
            if sum(token.tag.startswith("B") for token in sentence) == 1:
                terms.add(tuple(token.word.lower() for token in sentence if token.tag != "O"))
        return sorted(term for term in terms if 2 <= len(term) <= 4 and "".join(term).isalpha())

    @cached_property
    def _common(self) -> Floats:
        return unit(self.full.vectors[:N_COMMON] - self._mean)

    def _to_common(self, vectors: Floats) -> Floats:
        return unit(vectors - self._mean) @ self._common.T

    def _vectors(self, mentions: Mentions, n_sentences: int) -> Floats:
        return self.imputer.impute(mentions, [[s] * n_sentences for s in mentions.values()])

    def _is_new(self, word: str) -> bool:
        cases = (word, word.lower(), word.title(), word.upper())
        return word.lower() not in self.full and not any(case in self.imputer for case in cases)

    def _is_common(self, word: str) -> bool:
        return self.full.index.get(word.lower(), N_COMMON) < N_COMMON

    def _is_in_split(self, word: str) -> bool:
        return zlib.crc32(word.lower().encode()) % 2 == self._workspace.dev

    def _sentences(self, split: str, *folders: str) -> list[list[Tagged]]:
        paths = (self._workspace.labelled(folder, split) for folder in folders)
        return [sentence for path in paths for sentence in read_tagged(path, Layout())]

    def _entity_words(self, split: str, *folders: str) -> Iterator[tuple[str, str, list[str]]]:
        for sentence in self._sentences(split, *folders):
            for word, tag, *_ in sentence:
                if tag != "O" and len(word) > 3 and word[0].isalpha():
                    yield word, tag[2:], [token.word for token in sentence]


def _likeness(groups: list[Floats]) -> float:
    """The mean cosine between members of different groups."""
    return fmean(a @ b for a, b in combinations([unit(group).mean(0) for group in groups], 2))


def with_fusion(workspace: Workspace) -> Figures:
    wild = Wild(workspace)
    card660 = score_similarity(wild.imputer, Material(workspace).card660, impute_all=False)
    return {
        "names": wild.names(),
        "kinds": wild.kinds(),
        "joined": wild.joined(),
        "stretched": wild.stretched(),
        "corrections": wild.corrections(wild.imputer.correct),
        "card660": card660["spearman"],
    }


def with_symspell(workspace: Workspace) -> Figures:
    """With its own English dictionary and defaults. It is spared words with capitals."""
    from importlib.resources import files

    from symspellpy import SymSpell, Verbosity

    speller = SymSpell()
    speller.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)
    look_up = partial(speller.lookup, verbosity=Verbosity.TOP, include_unknown=True)

    def correct(words: list[str], contexts: object) -> list[str]:
        return [look_up(word)[0].term if word.islower() else word for word in words]

    return {"corrections": Wild(workspace).corrections(correct)}


_NEEDS = ("fits/fusion-source",)
JOBS = [Job("wild/fusion", with_fusion, _NEEDS), Job("wild/symspell", with_symspell, _NEEDS)]
