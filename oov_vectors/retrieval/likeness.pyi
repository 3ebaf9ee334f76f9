from collections.abc import Iterable
from typing import NamedTuple

from .._util.arrays import Ints

class Likeness(NamedTuple):
    """Counts of characters. Each field has shape ``(n_pairs,)``.

    :param edits: Insertions, deletions, substitutions and swaps between the two.
    :param common: The length of their longest common subsequence.
    """

    query_length: Ints
    relative_length: Ints
    edits: Ints
    common: Ints
    prefix: Ints
    suffix: Ints

def compare(queries: Iterable[str], relatives: Iterable[str]) -> Likeness: ...
