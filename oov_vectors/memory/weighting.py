"""How much a word counts in a text, by the user's documents, or else by the table."""

from collections import Counter

import numpy as np

from .._util.arrays import Floats, Ints
from .._util.rows import group_sums
from ..tables.lexicon import Lexicon
from ..text.forms import caseless
from .counting import Counts

TABLE_DOCUMENTS = 50  # what the table's idea of a document counts for, beside real ones
_REPEATS = 0.7  # the power of a word's count in a text
_NUMBER = 0.5  # the weight of one that the table lacks, which is never counted and so seems rare
_COMMON_RANK = 20  # such a word is in half of all documents


class Rarity:
    """Inverse document frequencies, which rest on a word's rank until there are documents."""

    def __init__(self, lexicon: Lexicon, usage: Counts) -> None:
        self._lexicon, self._n_documents = lexicon, usage.n_documents
        self._documents = Counter[str]()
        for spelling, count in usage.documents.items():
            self._documents[caseless(spelling)] += count

    def of(self, words: list[str]) -> Floats:
        """Shape ``(n_words,)``."""
        ids, n_documents = self._lexicon.find(words), self._n_documents
        by_rank = _COMMON_RANK / (_COMMON_RANK + np.where(ids < 0, len(self._lexicon), ids))
        # Words under min_count are not kept, so none is taken for rarer than that.
        seen = np.minimum([self._documents.get(caseless(word), 1) for word in words], n_documents)
        shares = (seen + TABLE_DOCUMENTS * by_rank) / (n_documents + TABLE_DOCUMENTS)
        is_number = (ids < 0) & np.array([not any(map(str.isalpha, word)) for word in words], bool)
        return np.asarray(np.log(1.01 / shares) * np.where(is_number, _NUMBER, 1), np.float32)


def weighted_sums(
    rows: Floats, idf: Floats, words: Ints, counts: Ints, texts: Ints, n_texts: int
) -> Floats:
    """Each text's rows, weighed by their rarity and, less than in full, their counts.

    :param words: The row of each text's distinct words. Shape ``(n_pairs,)``, like the next two.
    """
    return group_sums(
        rows, texts, n_texts, (idf[words] * counts**_REPEATS).astype(np.float32), words
    )
