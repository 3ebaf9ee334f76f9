"""A field's documents, the terms that its annotators marked, and which of them are asked about."""

import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

from oov_vectors.io.files import read_lines
from oov_vectors.tables.read import read_table

from ..workspace import Workspace

MIN_USES = 3
# A word stands alone or ends in a number, as IL-6 does. Parts of longer compounds do not count.
_WORD = re.compile(r"(?<![\w-])[A-Za-z][A-Za-z0-9]*(?:-\d+)?(?![\w-])")


def bare(term: str) -> str:
    """Without case, punctuation or a plural's ending."""
    return "".join(filter(str.isalnum, term.lower())).removesuffix("s")


class Field:
    """Models get ``table`` and ``texts``. All else is the answers."""

    def __init__(self, name: str, workspace: Workspace) -> None:
        self._folder, self._dev = workspace.data / "domains" / name, workspace.dev
        self.full, self.table = (read_table(workspace.table(n)) for n in ("full", "fields"))
        self.mean = self.full.vectors.mean(0)
        documents = [json.loads(line) for line in read_lines(workspace.documents(name))]
        self.texts = [document["text"] for document in documents]
        self._titles = [document["title"] for document in documents]

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(_WORD.findall("\n".join(self.texts)))

    @cached_property
    def queries(self) -> dict[int, str]:
        """This split's titles, by their texts' numbers."""
        return {n: title for n, title in enumerate(self._titles) if title and self._in_split(title)}

    @cached_property
    def kinds(self) -> dict[str, str]:
        """The kind that each term is most often marked as."""
        mentions = defaultdict(Counter)
        for term, kind, _, count in self._marked:
            mentions[term][kind] += int(count)
        return {term: max(kinds, key=kinds.__getitem__) for term, kinds in mentions.items()}

    @cached_property
    def concepts(self) -> dict[str, set[str]]:
        """What each term is a name of, where the annotators said."""
        named = defaultdict(set)
        for term, _, concept, _ in self._marked:
            if concept:
                named[term].add(concept)
        return dict(named)

    def new(self, words: Iterable[str]) -> list[str]:
        """Those of this split that the documents use steadily, and that the table lacks."""
        steady = (w for w in words if len(w) > 2 and self.counts[w] >= MIN_USES)
        lacking = (w for w in steady if w.lower() not in self.table and bare(w) not in self.table)
        return sorted(filter(self._in_split, lacking))

    @cached_property
    def _marked(self) -> list[list[str]]:
        _, *lines = read_lines(self._folder / "terms.tsv.gz")
        return [line.split("\t") for line in lines]

    def _in_split(self, text: str) -> bool:
        return zlib.crc32(f"field {text.lower()}".encode()) % 2 == self._dev
