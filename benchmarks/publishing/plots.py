"""The plot of Contextual Rare Words."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from ..experiments.comparison import ON_CRW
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
    # Without these, the file would change at every run.
    with matplotlib.rc_context({"svg.hashsalt": "crw", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
