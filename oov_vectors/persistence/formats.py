"""An imputer as a config and arrays."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from .._util.arrays import Arrays, nested, under_prefix
from ..errors import ModelError, logger
from ..memory.state import Memory
from ..models import restored_model
from ..models.protocol import Model
from ..prediction.calibration import Calibration
from ..prediction.predictor import Predictor
from ..prediction.remembered import Remembered
from ..tables.lexicon import Lexicon
from ..tables.ranking import UNRANKED
from ..tables.table import Table
from .upgrading import FORMAT, format_of, upgrade


@dataclass(frozen=True, eq=False, repr=False)
class Fitted:
    """What an imputer is made of.

    :ivar lang: The spaCy code of the language in which sentences are tokenised.
    :ivar report: Held-out quality, as in ``report.json``.
    :ivar _formerly: By method, the fingerprint of the earlier format that it was upgraded from.
    """

    lexicon: Lexicon
    model: Model[Any]
    calibration: Calibration
    lang: str
    report: dict[str, Any] = field(default_factory=dict)
    memory: Memory = field(kw_only=True)
    _formerly: dict[str, str] = field(default_factory=dict, kw_only=True)

    @property
    def table(self) -> Table:
        return self.lexicon.table

    @cached_property
    def predictor(self) -> Predictor:
        vocabulary = self.memory.vocabulary(self.lexicon)
        return Predictor(vocabulary, self.model, self.calibration, self.lang)

    @cached_property
    def terms(self) -> Remembered:
        """A mapping from the remembered words, commonest first, to their :class:`Term`."""
        return Remembered(self.predictor)


AnyFitted = TypeVar("AnyFitted", bound=Fitted)


def remembering(imputer: AnyFitted, memory: Memory) -> AnyFitted:
    """With another memory, which only ``encode`` depends on."""
    is_same = memory.terms is imputer.memory.terms
    formerly = {
        method: f for method, f in imputer._formerly.items() if is_same or method == "embed"
    }
    return replace(imputer, memory=memory, _formerly=formerly)


def flatten(imputer: Fitted) -> tuple[dict[str, Any], Arrays]:
    """All but the table, which is how an imputer is both saved and pickled."""
    config = {
        "format": FORMAT,
        "model": imputer.model.name,
        "lang": imputer.lang,
        "settings": asdict(imputer.model.settings),
        "report": imputer.report,
        "formerly": imputer._formerly,
    }
    parts = ("lexicon", "model", "calibration", "memory")
    return config, nested(**{name: getattr(imputer, name) for name in parts})


def restore(config: dict[str, Any], arrays: Arrays, table: Table) -> dict[str, Any]:
    """An imputer's fields, from what any release flattened."""
    require_readable(config, "This imputer")
    config, arrays = upgrade(config, arrays, table)
    lexicon = Lexicon.from_arrays(under_prefix("lexicon", arrays), table)
    if not lexicon.is_ranked:
        logger.warning(UNRANKED)
    of_model = under_prefix("model", arrays)
    return {
        "lexicon": lexicon,
        "model": restored_model(config["model"], config["settings"], of_model, lexicon),
        "calibration": Calibration.from_arrays(under_prefix("calibration", arrays)),
        "lang": config["lang"],
        "report": config["report"],
        "_formerly": config["formerly"],
        "memory": Memory.from_arrays(under_prefix("memory", arrays), table.width),
    }


def require_readable(config: dict[str, Any], what: object) -> None:
    if format_of(config) > FORMAT:
        raise ModelError(
            f"{what} is in format {config['format']}, and this version reads up to format "
            f"{FORMAT}. Upgrade oov-vectors."
        )
