"""Tables of SubAtt in its paper's setting."""

from operator import itemgetter

from ..experiments import ablations
from ..experiments.subatt_paper import RIVALS
from . import papers
from .markdown import ranked, table
from .results import Results


def subatt_as_published(results: Results) -> str:
    titles = {"paper": "`subatt`, paper preset", "subatt": "`subatt`, fast preset"}
    rows = {}
    for name in ("paper", *RIVALS):
        form, context, crw = itemgetter("form", "context", "crw")(results[f"subatt-paper/{name}"])
        scores = [form, context["1"], context["8"], crw["0"], crw["1"], crw["8"], crw["128"]]
        rows[titles.get(name, name)] = scores
    published = [None] * 4 + list(itemgetter(0, 3, -1)(papers.SUBATT_CRW["whole"]))
    header = ["System", "Spelling", "1 sentence", "8", "CRW, 0", "1", "8", "128"]
    return table(header, [*ranked(rows, 3), ["*SubAtt, as published*", *published]], 3)


def subatt_ablations(results: Results) -> str:
    titles, rows = ("SubAtt", "No Att", "No Pre", "No Pre No Att"), {}
    for title, name in zip(titles, ablations.SUBATT, strict=True):
        context, crw = itemgetter("context", "crw")(results[f"ablations/subatt/{name}"])
        published = itemgetter(0, -1)(papers.SUBATT_CRW[name])
        rows[title] = [context["0"], context["1"], context["8"], crw["1"], crw["128"], *published]
    header = ["0 sentences", "1", "8", "CRW, 1", "CRW, 128", "Published, 1", "Published, 128"]
    return table(["", *header], ranked(rows, 3), 3)


TABLES = (subatt_as_published, subatt_ablations)
