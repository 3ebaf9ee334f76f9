from ..._util.arrays import Floats
from ...queries import Queries
from .spelling import Reading

def postprocess(
    estimates: Floats, reading: Reading, topics: Floats | None, queries: Queries, model: object
) -> Floats: ...
