"""The test of SubAtt's paper: a one-way ANOVA over seeds, and Tukey's HSD for each pair."""

from collections.abc import Mapping, Sequence
from itertools import permutations
from statistics import fmean, stdev

from scipy.stats import f_oneway, tukey_hsd

LEVEL = 0.05
HEADER = ("ANOVA's p", f"Tukey's HSD, p < {LEVEL}")


def spreads(groups: Sequence[Sequence[float]]) -> list[str]:
    """Each group's mean and standard deviation, with the highest mean in bold."""
    best = max(map(fmean, groups))
    formats = ("**{:.1f}** ± {:.1f}" if fmean(g) == best else "{:.1f} ± {:.1f}" for g in groups)
    return [text.format(fmean(g), stdev(g)) for text, g in zip(formats, groups, strict=True)]


def significance(groups: Mapping[str, Sequence[float]]) -> list[str]:
    """The cells under ``HEADER``: the p-value, and which groups beat which."""
    names, pairs = list(groups), tukey_hsd(*groups.values())
    beaten: dict[str, list[str]] = {}
    for one, other in permutations(range(len(names)), 2):
        if pairs.statistic[one, other] > 0 and pairs.pvalue[one, other] < LEVEL:
            beaten.setdefault(names[one], []).append(names[other])
    winners: dict[str, list[str]] = {}
    for name, losers in beaten.items():
        winners.setdefault(", ".join(losers), []).append(name)
    found = "; ".join(f"{', '.join(better)} > {worse}" for worse, better in winners.items())
    p_value = f_oneway(*groups.values()).pvalue
    return ["< 0.001" if p_value < 0.001 else f"{p_value:.3f}", found or "No pair"]
