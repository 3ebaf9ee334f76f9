"""An imputer as a config, some arrays and a table, which is how it is both saved and pickled."""

from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from typing import Any, Self

from .._util.arrays import Arrays, under_prefix, with_prefix
from ..models import model_class
from ..models.calibration import Calibration
from ..models.protocol import Model
from ..models.rules.speller import Speller
from ..tables.lexicon import Lexicon
from ..tables.table import Table
from .formats import FORMAT, migrated, require_readable


@dataclass(frozen=True, eq=False)
class Parts:
    """All that an imputer is made of."""

    lexicon: Lexicon
    model: Model[Any]
    calibration: Calibration
    lang: str
    report: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.lexicon, self.model)

    def config(self) -> dict[str, Any]:
        settings = asdict(self.model.settings)
        return {
            "format": FORMAT,
            "model": self.model.name,
            "lang": self.lang,
            "settings": settings,
            "report": self.report,
        }

    def to_arrays(self) -> Arrays:
        return (
            with_prefix("lexicon", self.lexicon.to_arrays())
            | with_prefix("model", self.model.to_arrays())
            | with_prefix("calibration", self.calibration.to_arrays())
        )

    @classmethod
    def assemble(cls, config: dict[str, Any], arrays: Arrays, table: Table) -> Self:
        """Pickles name this method, so it keeps its name and its arguments."""
        require_readable(config, "This imputer")
        config, arrays = migrated(config, arrays)
        lexicon = Lexicon.from_arrays(under_prefix("lexicon", arrays), table)
        kind = model_class(config["model"])
        # Each is looked up, since a default may have changed since the model was fitted.
        saved = {spec.name: config["settings"][spec.name] for spec in fields(kind.settings_class)}
        settings = kind.settings_class.of("fast", config["settings"] | saved)
        model = kind.from_arrays(under_prefix("model", arrays), settings, lexicon)
        calibration = Calibration.from_arrays(under_prefix("calibration", arrays))
        return cls(lexicon, model, calibration, config["lang"], config.get("report", {}))

    def __reduce__(self) -> tuple[Any, ...]:
        # Networks and indexes refer to the table, and pickle would copy it for each.
        table = self.lexicon.table
        plain = Table(table.keys, table.vectors, table.key_rows, table.counts, table.lang)
        return self.assemble, (self.config(), self.to_arrays(), plain)
