from ..._util.arrays import Floats, Ints
from ...queries import Queries
from ...retrieval.relatives import Relatives
from ...vocabulary import Vocabulary

N_RELATIVE_FEATURES: int
N_SPLIT_FEATURES: int
N_TAGS: int

class Columns:
    def __init__(self, vocabulary: Vocabulary) -> None: ...
    def describe(self, queries: Queries, relatives: Relatives) -> tuple[Floats, Ints, Floats]: ...
