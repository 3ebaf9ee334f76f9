"""The rivals in GRM's and SubAtt's papers. studies/baselines.md has the departures.

They answer queries as the package's models do, but are neither saved nor explained.
"""

from .a_la_carte import ALaCarte
from .attentive_mimicking import AttentiveMimicking
from .bos import Bos
from .hice import Hice, Hice8
from .kvq import KvqFh
from .love import Love
from .mimick import Mimick
from .untrained import NearestSpelling, Zeros

BASELINES = {
    kind.name: kind
    for kind in (
        Zeros,
        NearestSpelling,
        Mimick,
        Bos,
        KvqFh,
        Love,
        ALaCarte,
        AttentiveMimicking,
        Hice,
        Hice8,
    )
}
