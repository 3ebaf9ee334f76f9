"""Settings of the n-gram model."""

from dataclasses import dataclass

from ...settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class NgramSettings(Settings):
    """:param min_count: In how many words an n-gram must occur.
    :param penalty: The ridge regression's weight on the squared length of the n-gram vectors.
    :param iterations: Of conjugate gradients.
    """

    shortest: int = setting(3, low=1, high=12)
    longest: int = setting(6, low=1, high=12)
    min_count: int = setting(2, low=1)
    penalty: float = setting(1.0, low=1e-6)
    iterations: int = setting(8, low=1)
