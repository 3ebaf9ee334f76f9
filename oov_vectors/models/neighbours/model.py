"""The training-free model: ``fusion``'s attention, with the weights that the package ships."""

from dataclasses import dataclass
from typing import ClassVar, Self

from ...queries import HeldOut
from ...settings import Settings
from ...tables.lexicon import Lexicon
from ..fusion.features import FeatureIndex
from ..fusion.model import Fusion
from ..fusion.settings import AttentionSettings
from ..fusion.spelling import shipped_weights


@dataclass(eq=False)
class Neighbours(Fusion):
    name: ClassVar[str] = "neighbours"
    settings_class: ClassVar[type[Settings]] = AttentionSettings
    needs_training: ClassVar[bool] = False

    @classmethod
    def build(cls, lexicon: Lexicon, settings: AttentionSettings, validation: HeldOut) -> Self:
        index = FeatureIndex.build(lexicon, settings.max_pieces)
        return cls.of(settings, index, shipped_weights(lexicon.width)).adapted(validation)
