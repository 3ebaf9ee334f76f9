"""Tables of what is learnt from a field's documents."""

from ..experiments.fields import FIELDS, TITLED
from ..jobs import Figures
from .markdown import ranked, table
from .results import Results

_SYSTEMS = {
    "memory": "`fusion`",
    "no-memory": "`fusion`, after `forget()`",
    "a-la-carte": "À la carte",
    "fasttext": "fastText, mapped",
}


def _title(field: str) -> str:
    return field.replace("-", " ").capitalize()


def field_words(results: Results) -> str:
    def scores(found: Figures) -> list[float]:
        return [found["rows"], found["kinds"], *(found["synonyms"][n] for n in ("top1", "top5"))]

    rows = []
    for field in FIELDS:
        found = {title: scores(results[f"fields/{field}/{job}"]) for job, title in _SYSTEMS.items()}
        rows += [[_title(field) * (n == 0), *row] for n, row in enumerate(ranked(found, 3))]
    return table(["Field", "System", "Rows", "Kinds", "Synonyms, top 1", "Top 5"], rows, 3)


def field_search(results: Results) -> str:
    rows = {title: [results[f"fields/{TITLED}/{job}"]["search"]] for job, title in _SYSTEMS.items()}
    bm25 = results[f"fields/{TITLED}/bm25"]
    rows |= {"BM25": [bm25["alone"]], "BM25 joined with `fusion`": [bm25["joined"]]}
    return table(["System", "Mean reciprocal rank"], ranked(rows, 3), 3)


def field_memory(results: Results) -> str:
    def column(field: str) -> dict[str, str | float]:
        fit, learnt, blank, learning = (
            results[f"fields/{field}/{job}"] for job in ("fit", "memory", "no-memory", "learning")
        )
        fifths = zip(*(learnt["calibration"][side] for side in ("claimed", "real")), strict=True)
        return {
            "Remembered words": f"{fit['terms']:,}",
            "New terms that `correct` changes": learnt["spelling"]["changed"],
            "And after `forget()`": blank["spelling"]["changed"],
            "Made-up typos of them that it mends": learnt["spelling"]["mended"],
            "Confidence's largest gap, in a fifth of Rows' words": max(
                abs(a - b) for a, b in fifths
            ),
            "Centred cosine between learning in two halves and at once": learning["halves"],
            "CPU seconds to `learn` the documents": f"{learning['learn_seconds']:.1f}",
            "To `encode` them": f"{learning['encode_seconds']:.1f}",
        }

    columns = list(map(column, FIELDS))
    rows = [[title, *(found[title] for found in columns)] for title in columns[0]]
    return table(["", *map(_title, FIELDS)], rows, 3)


TABLES = (field_words, field_search, field_memory)
