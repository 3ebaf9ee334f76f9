from .arrays import Floats, Ints

class CentredRows:
    def __init__(
        self, first: Floats, second: Floats, rows: Ints, mean: Floats, scale: float
    ) -> None: ...
    def __getitem__(self, ids: Ints) -> Floats: ...

def group_sums(
    values: Floats,
    groups: Ints,
    n_groups: int,
    weights: Floats | None = None,
    members: Ints | None = None,
) -> Floats: ...
