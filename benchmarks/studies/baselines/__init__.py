"""The rivals in GRM's and SubAtt's papers. ../baselines.md has the departures.

They answer queries as the package's models do, but are neither saved nor explained.
"""

from .attentive_mimicking import AttentiveMimicking
from .bos import Bos
from .hice import Hice, Hice8
from .love import Love
from .untrained import ALaCarte, Zeros

_KINDS = (Zeros, Bos, Love, ALaCarte, AttentiveMimicking, Hice, Hice8)
BASELINES = {kind.name: kind for kind in _KINDS}
