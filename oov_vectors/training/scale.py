"""A length for estimates whose loss ignores length."""

import math

from .._util.arrays import Floats


def fitting_scale(outputs: Floats, targets: Floats) -> float:
    """Midway between the scale with the least error and that of a typical centred row.

    At the former, estimates lie so near the table's mean that they all have the same neighbours.
    """
    power = max(float((outputs**2).sum(1).mean()), 1e-12)
    least_squares = max(float((outputs * targets).sum(1).mean()) / power, 0)
    return math.sqrt(least_squares / math.sqrt(power))
