"""Settings of the fusion model."""

from dataclasses import dataclass

from ...settings import fixed, setting
from ..rules.settings import SpellingSettings


@dataclass(frozen=True, kw_only=True)
class FusionSettings(SpellingSettings):
    """docs/settings.md describes those that are not fixed.

    :param n_relatives: With ``n_pieces``, the known words and n-grams consulted for each word.
    :param topic_weight: Of the sentences' topic, in a word whose spelling says nothing; a fit with
        a corpus lowers it. With 0 the topic does not choose among corrections either.
    :param counted_sentences: The most that the network is told of, though it reads them all. In
        training only common words have more, so it would take a rare word for a common one.
    :param joined_odds: Multiplies the odds that a word is several run together.
    """

    n_relatives: int = fixed(22)
    n_pieces: int = fixed(14)
    max_pieces: int = setting(120_000, low=1)
    hidden_width: int = setting(320, low=1)
    typo_odds: float = setting(5.0, high=1e6)
    topic_weight: float = fixed(1.0)
    counted_sentences: int = fixed(8)
    joined_odds: float = fixed(1.0)
    bag_weight: float = setting(0.35)
    frequency_damping: float = setting(0.4, high=1)
    stretch: float = setting(0.45)
    adapt: bool = True
    epochs: int | None = setting(None, low=1)
    context_epochs: int | None = setting(None, low=1)
    batch_size: int = setting(256, low=2)
    learning_rate: float = setting(0.004)
