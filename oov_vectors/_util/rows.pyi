from .arrays import Floats, Ints

def centred_rows(table: Floats, rows: Ints, mean: Floats, scale: float) -> Floats: ...
def group_sums(
    values: Floats,
    groups: Ints,
    n_groups: int,
    weights: Floats | None = None,
    members: Ints | None = None,
) -> Floats: ...
