from collections.abc import Sequence

from .._util.arrays import Ints
from ..retrieval.postings import Postings

N_CANDIDATES: int

def find_candidates(
    forms: Sequence[str], limits: Ints, known: tuple[str, ...], deletions: Postings
) -> Ints: ...
