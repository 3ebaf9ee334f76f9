"""Tables of GRM in its paper's setting."""

from operator import itemgetter, sub

from ..jobs import Results
from ..pages import NAMES, Cell, as_toml, ranked, table
from . import papers
from .comparison import SETS, on_sets
from .grm import ABLATIONS, RIVALS, SEEDS, STEPS, TAGGED
from .significance import HEADER, significance, spreads

_SYSTEMS = ("grm", *RIVALS)
_STEPS = {
    "no-synonyms": "Drawing no synonyms, as in the authors' code",
    "more-updates": "Four times the updates, as a larger table gives",
    "better-table": "A better table: `en_core_web_lg`'s commonest 100,000 rows",
}
_summary = itemgetter("mean", "google")


def grm_seen(results: Results) -> str:
    def scores(name: str) -> list[float]:
        return on_sets(results[f"grm-paper/seen/{name}"]["as_published"])

    own = ["*The table, or else zeros*", *scores("zeros")]
    published = [[f"*{name}, as published*", *row] for name, row in papers.GRM_SIMILARITY.items()]
    ours = ranked({name: scores(name) for name in _SYSTEMS})
    return table(["System", *SETS], [*ours, own, *published])


def grm_held_out(results: Results) -> str:
    rows = {n: on_sets(results[f"grm-paper/held-out/{n}"]["held_out"]) for n in _SYSTEMS}
    return table(["System", *SETS], ranked(rows))


def grm_every_word(results: Results) -> str:
    def scores(name: str) -> list[float]:
        entities, tags = itemgetter(*TAGGED)(results[f"grm-paper/seen/{name}"])
        return [entities["entity_f1"], tags["accuracy"]]

    rows = ranked({name: scores(name) for name in _SYSTEMS})
    for row, name in zip(rows, _SYSTEMS, strict=True):
        title = "GRM" if name == "grm" else NAMES[name]
        row += [f"*{score:.1f}*" for score in papers.GRM_EVERY_WORD[title]]
    own = ["*The table, or else zeros*", *scores("zeros"), None, None]
    header = ["System", "CoNLL-2003, F1", "ARK, accuracy", "*Published: CoNLL*", "*ARK*"]
    return table(header, [*rows, own])


def _change(title: str, scores: tuple[float, ...], before: tuple[float, ...]) -> list[Cell]:
    changes = (f"{change:+z.1f}" for change in map(sub, scores, before))
    return [title, *(cell for pair in zip(scores, changes, strict=True) for cell in pair)]


def _changes(title: str, start: tuple[float, ...], rows: list[list[Cell]]) -> str:
    first = ["The paper preset here", start[0], None, start[1], None]
    return table([title, "Six similarity sets", "Change", "Google", "Change"], [first, *rows])


def grm_gap(results: Results) -> str:
    start = before = _summary(results["grm-paper/seen/grm"]["as_published"])
    rows = []
    for name in STEPS:
        scores = _summary(results[f"grm-paper/causes/{name}"]["as_published"])
        rows.append(_change(_STEPS[name], scores, before))
        before = scores
    rows.append(_change("*As published*", papers.GRM_SIMILARITY["GRM"][-2:], before))
    return _changes("Each step keeps the ones above", start, rows)


def grm_leaks(results: Results) -> str:
    seen = results["grm-paper/seen/grm"]
    means, held_out = results["grm-paper/causes/piece-means"], results["grm-paper/held-out/grm"]
    runs = {
        "The word's own row hidden": seen["own_row_hidden"],
        "Piece vectors that are means of words": means["as_published"],
        "The words held out of the table and the pieces": held_out["held_out"],
    }
    start = _summary(seen["as_published"])
    rows = [_change(title, _summary(found), start) for title, found in runs.items()]
    return _changes("One change at a time", start, rows)


def grm_ablations(results: Results) -> str:
    columns = []
    for protocol, measure in (
        ("as_published", "mean"),
        ("as_published", "google"),
        ("own_row_hidden", "mean"),
    ):
        runs = {
            name: [results[f"grm-paper/ablations/{name}/{s}"][protocol][measure] for s in SEEDS]
            for name in ABLATIONS
        }
        columns.append([*spreads(list(runs.values())), significance(runs)[0]])
    titles = [as_toml(changes) or "None (δ = 10)" for changes in ABLATIONS.values()]
    header = ["Change", "Six similarity sets", "Google", "Six sets, own row hidden"]
    return table(header, zip([*titles, HEADER[0]], *columns, strict=True))


TABLES = (grm_seen, grm_held_out, grm_every_word, grm_gap, grm_leaks, grm_ablations)
