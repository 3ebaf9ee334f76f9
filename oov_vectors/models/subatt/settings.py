"""Settings of SubAtt."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from ...settings import Decay, Settings, fixed, setting


@dataclass(frozen=True, kw_only=True)
class SubAttSettings(Settings):
    """docs/settings.md describes those that are not fixed.

    :param counted_sentences: As for fusion.
    """

    paper: ClassVar[Mapping[str, object]] = {
        "contexts_per_word": 1000,
        "pretraining": "cosine",
        "longest": 5,
        "min_count": 4,
        "token_layers": 2,
        "context_layers": 8,
        "subword_layers": 8,
        "inner_width": 0,
        "max_heads": 10,
        "start_as_mean": False,
        "weigh_tokens": False,
        "joint_width": 0,
        "even_length": False,
        "frequency_damping": 0.0,
        "reach": 25,
        "max_contexts": 64,
        "favour_few_contexts": False,
        "min_occurrences": 100,
        "subword_dropout": 0.7,
        "residual_dropout": 0.3,
        "dropout": 0.1,
        "epochs": 30,
        "patience": None,
        "batch_size": 64,
        "learning_rate": 1e-4,
        "decay": "plateau",
    }

    pretraining: Literal["ridge", "cosine", "none"] = "ridge"
    shortest: int = fixed(3)
    longest: int = setting(6, low=1, high=12)
    min_count: int = setting(2, low=1)
    token_layers: int = setting(1)
    context_layers: int = setting(1)
    subword_layers: int = setting(1)
    inner_width: int = setting(64)
    max_heads: int = setting(4, low=1)
    start_as_mean: bool = True
    weigh_tokens: bool = True
    joint_width: int = setting(768)
    even_length: bool = True
    frequency_damping: float = setting(0.15, high=1)
    reach: int = setting(12, low=1, high=25)
    max_contexts: int = setting(16, low=1, high=1000)
    favour_few_contexts: bool = True
    counted_sentences: int = fixed(8)
    min_occurrences: int = setting(3, low=1)
    subword_dropout: float = setting(0.0, high=0.99)
    residual_dropout: float = setting(0.0, high=0.99)
    dropout: float = setting(0.0, high=0.99)
    epochs: int | None = setting(None, low=1)
    patience: int | None = setting(3, low=1)
    batch_size: int = setting(64, low=2)
    learning_rate: float = setting(0.002)
    pretraining_rate: float = setting(0.01)
    decay: Decay = "linear"
