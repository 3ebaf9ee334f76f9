from dataclasses import dataclass
from typing import Literal

from ...settings import Decay, Settings, setting


@dataclass(frozen=True, kw_only=True)
class GrmSettings(Settings):
    """docs/settings.md describes each."""

    n_pieces: int = setting(40_000, paper=21_257, low=1)
    piece_vectors: Literal["means", "skipgram", "both"] = setting("means", paper="skipgram")
    piece_width: int = setting(100, paper=0, high=1000)
    n_related: int = setting(10, high=1000)
    by_likeness: bool = setting(True, paper=False)
    state_width: int = setting(96, paper=0)
    attention_dropout: float = setting(0.0, paper=0.6, high=0.99)
    dropout: float = setting(0.0, paper=0.1, high=0.99)
    cosine_weight: float = setting(20.0, paper=0.0)
    related_positives: float = setting(0.0, paper=0.7)
    synonym_positives: float = setting(0.02, paper=0.2)
    self_positives: float = setting(1.0, paper=0.2, low=1e-9)
    epochs: int | None = setting(None, paper=5, low=1)
    batch_size: int = setting(256, low=2)
    accumulate: int = setting(1, paper=4, low=1)
    learning_rate: float = setting(0.008, paper=0.001)
    decay: Decay = setting("linear", paper="constant")
    readout: bool = True
    mask: bool = True
    self_attention: bool = True
    position_embeddings: bool = True
    augmentation: bool = True

    @property
    def reads_text(self) -> bool:
        return self.piece_vectors != "means"
