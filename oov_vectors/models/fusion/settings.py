"""Settings of the fusion model."""

from dataclasses import dataclass

from ...settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class AttentionSettings(Settings):
    """Those that need no training. docs/settings.md describes them all."""

    max_pieces: int = setting(120_000, low=1)
    min_length: float = setting(1.25)
    bag_weight: float = setting(0.35)
    frequency_damping: float = setting(0.4, high=1)
    stretch: float = setting(0.45)
    adapt: bool = True


@dataclass(frozen=True, kw_only=True)
class FusionSettings(AttentionSettings):
    hidden_width: int = setting(320, low=1)
    epochs: int | None = setting(None, low=1)
    context_epochs: int | None = setting(None, low=1)
    batch_size: int = setting(256, low=2)
    learning_rate: float = setting(0.004)
