"""The pictures in the studies."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from oov_vectors.evaluation.report import render_graph

from ..experiments.comparison import ON_CRW
from ..experiments.grm_paper import PAIRS, RIVALS
from . import papers
from .markdown import NAMES
from .results import Results

_PANELS = {"common": "Same-stem words in the table", "common-nostems": "Same-stem words removed"}
_MARKERS = "osD^vP"


def plot_crw(results: Results, path: Path) -> None:
    figure, counts = Figure((9, 4.4), layout="constrained"), papers.CRW_COUNTS
    panels = figure.subplots(1, len(_PANELS), sharey=True)
    for axes, (table, title) in zip(panels, _PANELS.items(), strict=True):
        for name, marker in zip(ON_CRW, _MARKERS, strict=True):
            found = results[f"comparison/{table}/{name}"]["crw"]
            scores = [found[str(count)] for count in counts]
            axes.plot(counts, scores, marker=marker, markersize=4, label=NAMES[name].strip("`"))
        axes.set(title=title, xlabel="Sentences", xscale="log")
        axes.set_xticks(counts, map(str, counts))
        axes.minorticks_off()
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Spearman's ρ")
    panels[1].plot(counts, papers.SUBATT_CRW["whole"], "k--", label="SubAtt, as published")
    figure.legend(*panels[1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    _save(figure, path)


def plot_pairs(results: Results, path: Path) -> None:
    """GRM's picture of analogies: parallel arrows mean a regular offset."""
    figure, names = Figure((9, 6), layout="constrained"), ("zeros", "grm", *RIVALS)
    for axes, name in zip(figure.subplots(2, 2).flat, names, strict=True):
        points = results[f"grm-paper/seen/{name}"]["pairs"]
        for number, (pair, *ends) in enumerate(zip(PAIRS, points[::2], points[1::2], strict=True)):
            colour = f"C{number}"
            axes.plot(*zip(*ends, strict=True), ".", color=colour)
            axes.annotate("", ends[1], ends[0], arrowprops={"arrowstyle": "->", "color": colour})
            for word, point in zip(pair.split(), ends, strict=True):
                axes.annotate(word, point, (3, 3), textcoords="offset points", color=colour)
        title = "The table's own rows" if name == "zeros" else NAMES[name].strip("`")
        axes.set(title=title, xticks=[], yticks=[])
        axes.margins(0.15)
    _save(figure, path)


def plot_graph(results: Results, path: Path) -> None:
    path.write_text(render_graph(results["grm-paper/graph"]) + "\n", "utf-8")


def _save(figure: Figure, path: Path) -> None:
    # Without these, the file would change at every run.
    with matplotlib.rc_context({"svg.hashsalt": "crw", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


PLOTS = {"crw.svg": plot_crw, "pairs.svg": plot_pairs, "graph.svg": plot_graph}
