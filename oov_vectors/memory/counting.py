"""How often a corpus uses each spelling, and how it defines them."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self
from zlib import crc32

import numpy as np

from .._util.arrays import Arrays, packed, unpacked
from ..corpus.parts import Part


@dataclass(eq=False)
class Counts:
    """Counts that add up over parts, processes and months.

    :param counts: The occurrences of each spelling.
    :param documents: The documents that have each spelling.
    :param definitions: How often each short form was given with each long form.
    :param checksum: Of the documents, in any order.
    """

    counts: Counter[str] = field(default_factory=Counter)
    documents: Counter[str] = field(default_factory=Counter)
    definitions: Counter[tuple[str, str]] = field(default_factory=Counter)
    n_documents: int = 0
    checksum: int = 0

    def add(self, other: Self) -> Self:
        self.counts.update(other.counts)
        self.documents.update(other.documents)
        self.definitions.update(other.definitions)
        self.n_documents += other.n_documents
        self.checksum += other.checksum
        return self

    def to_arrays(self) -> Arrays:
        spellings = list(self.counts)
        pairs = np.array([(self.counts[word], self.documents[word]) for word in spellings], int)
        return packed(
            {
                "spellings": spellings,
                "counts": pairs.reshape(-1, 2).astype(np.min_scalar_type(pairs.max(initial=0))),
                "definitions": [[*pair, count] for pair, count in self.definitions.items()],
                "n_documents": self.n_documents,
            }
        )

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        saved = unpacked(arrays)
        counts, documents = (
            Counter(dict(zip(saved["spellings"], column, strict=True)))
            for column in saved["counts"].T.tolist()
        )
        definitions = Counter({(short, long): n for short, long, n in saved["definitions"]})
        return cls(counts, documents, definitions, saved["n_documents"])

    def only(self, spellings: list[str], definitions: list[tuple[str, str]]) -> Self:
        return type(self)(
            Counter({spelling: self.counts[spelling] for spelling in spellings}),
            Counter({spelling: self.documents[spelling] for spelling in spellings}),
            Counter({pair: self.definitions[pair] for pair in definitions}),
            self.n_documents,
        )


def checksums(part: Part) -> list[int]:
    """A number below 2**32 for each document, which does not depend on how the corpus is cut."""
    return [crc32(text.encode(errors="replace")) for text in part.texts]
