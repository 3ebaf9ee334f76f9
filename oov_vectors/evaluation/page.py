"""``report.html``: one page that needs no other file, no script and no network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 400, 12, 212


@dataclass(frozen=True)
class LinePlot:
    """Named lines of (x, y) points, and where they fall in the template's SVG."""

    lines: Mapping[str, Sequence[tuple[float, float]]]
    x_label: str
    y_label: str

    def ticks(self, axis: int) -> list[float]:
        """Round numbers that span the values on an axis."""
        values = [point[axis] for line in self.lines.values() for point in line]
        low, high = min(values), max(max(values), min(values) + 1e-3)
        magnitude = 10 ** np.floor(np.log10((high - low) / 5))
        step = next(m * magnitude for m in (1, 2, 5, 10) if m * magnitude >= (high - low) / 5)
        first, last = int(np.floor(low / step)), int(np.ceil(high / step))
        return [round(float(n * step), 6) for n in range(first, last + 1)]

    def x(self, value: float) -> float:
        return self._place(value, 0, (_LEFT, _RIGHT))

    def y(self, value: float) -> float:
        return self._place(value, 1, (_BOTTOM, _TOP))

    def _place(self, value: float, axis: int, ends: tuple[int, int]) -> float:
        ticks = self.ticks(axis)
        return round(float(np.interp(value, (ticks[0], ticks[-1]), ends)), 1)


def render_report(report: Mapping[str, Any]) -> str:
    return _render(
        "report.html.jinja",
        **{"by_kind": [], "examples": None, "unknown_words": [], "graph": None, **report},
        context_plot=_context_plot(report.get("by_contexts", [])),
        calibration_plot=_calibration_plot(report["calibration"]),
        loss_plots=[_loss_plot(stage) for stage in report["training"]],
    )


def render_graph(graph: Mapping[str, Any]) -> str:
    """A model's ``word_graph``, as SVG."""
    return _render("graph.svg.jinja", graph=graph)


def _render(template: str, /, **values: Any) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(template).render(values)


def _context_plot(rows: list[dict[str, Any]]) -> LinePlot | None:
    names = rows[0]["cosine"] if rows else ()
    lines = {name: [(row["contexts"], row["cosine"][name]) for row in rows] for name in names}
    return LinePlot(lines, "sentences given", "cosine") if lines else None


def _calibration_plot(groups: list[dict[str, float]]) -> LinePlot:
    lines = {
        "measured": [(group["claimed"], group["real"]) for group in groups],
        "if perfect": [(group["claimed"], group["claimed"]) for group in groups],
    }
    return LinePlot(lines, "confidence", "real cosine")


def _loss_plot(stage: dict[str, Any]) -> LinePlot:
    losses, n_epochs = stage["losses"], len(stage["validation"])
    points = [(n_epochs * n / len(losses), loss) for n, loss in enumerate(losses, 1)]
    return LinePlot({stage["stage"]: points}, "passes over the words", "loss")
