from ..._util.arrays import Floats
from ...queries import Queries
from .model import Analysis, Fusion

def temper(estimates: Floats, analysis: Analysis, queries: Queries, model: Fusion) -> Floats: ...
