"""The report as a self-contained page."""

from collections.abc import Mapping
from typing import Any


def render_report(report: Mapping[str, Any]) -> str:
    optional = dict.fromkeys(("by_contexts", "examples", "memory", "graph", "training"))
    return _render("report.html.jinja", **{**optional, **report})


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
