"""Settings of GRM."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Literal

from ...settings import Decay, Settings, setting


@dataclass(frozen=True, kw_only=True)
class GrmSettings(Settings):
    """docs/settings.md describes each."""

    paper: ClassVar[Mapping[str, object]] = {
        "n_pieces": 21_257,
        "piece_vectors": "skipgram",
        "piece_width": 0,
        "attention_dropout": 0.6,
        "dropout": 0.1,
        "by_likeness": False,
        "state_width": 0,
        "cosine_weight": 0.0,
        "learning_rate": 0.001,
        "related_positives": 0.7,
        "synonym_positives": 0.2,
        "self_positives": 0.2,
        "epochs": 5,
        "accumulate": 4,
        "decay": "constant",
    }

    n_pieces: int = setting(40_000, low=1)
    piece_vectors: Literal["means", "skipgram", "both"] = "means"
    piece_width: int = setting(100, high=1000)
    n_related: int = setting(10, high=1000)
    by_likeness: bool = True
    state_width: int = setting(96)
    attention_dropout: float = setting(0.0, high=0.99)
    dropout: float = setting(0.0, high=0.99)
    cosine_weight: float = setting(20.0)
    related_positives: float = setting(0.0)
    synonym_positives: float = setting(0.02)
    self_positives: float = setting(1.0, low=1e-9)
    epochs: int | None = setting(None, low=1)
    batch_size: int = setting(256, low=2)
    accumulate: int = setting(1, low=1)
    learning_rate: float = setting(0.008)
    decay: Decay = "linear"
    readout: bool = True
    mask: bool = True
    self_attention: bool = True
    position_embeddings: bool = True
    augmentation: bool = True

    @property
    def reads_text(self) -> bool:
        return self.piece_vectors != "means"
