from dataclasses import dataclass
from typing import Literal

from ...settings import Decay, Settings, fixed, setting


@dataclass(frozen=True, kw_only=True)
class SubAttSettings(Settings):
    """docs/settings.md describes those that are not fixed.

    :param counted_sentences: As for fusion.
    """

    contexts_per_word: int = setting(32, paper=1000, low=1, high=1000)
    pretraining: Literal["ridge", "cosine", "none"] = setting("ridge", paper="cosine")
    shortest: int = fixed(3)
    longest: int = setting(6, paper=5, low=1, high=12)
    min_count: int = setting(2, paper=4, low=1)
    token_layers: int = setting(1, paper=2)
    context_layers: int = setting(1, paper=8)
    subword_layers: int = setting(1, paper=8)
    inner_width: int = setting(64, paper=0)
    max_heads: int = setting(4, paper=10, low=1)
    start_as_mean: bool = setting(True, paper=False)
    weigh_tokens: bool = setting(True, paper=False)
    joint_width: int = setting(768, paper=0)
    even_length: bool = setting(True, paper=False)
    frequency_damping: float = setting(0.15, paper=0.0, high=1)
    reach: int = setting(12, paper=25, low=1, high=25)
    max_contexts: int = setting(16, paper=64, low=1, high=1000)
    favour_few_contexts: bool = setting(True, paper=False)
    counted_sentences: int = fixed(8)
    min_occurrences: int = setting(3, paper=100, low=1)
    subword_dropout: float = setting(0.0, paper=0.7, high=0.99)
    residual_dropout: float = setting(0.0, paper=0.3, high=0.99)
    dropout: float = setting(0.0, paper=0.1, high=0.99)
    epochs: int | None = setting(None, paper=30, low=1)
    patience: int | None = setting(3, paper=None, low=1)
    batch_size: int = setting(64, low=2)
    learning_rate: float = setting(0.002, paper=1e-4)
    pretraining_rate: float = setting(0.01)
    decay: Decay = setting("linear", paper="plateau")
