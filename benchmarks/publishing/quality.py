"""Tables of how good the vectors themselves are."""

from operator import itemgetter

from ..experiments.comparison import ON_CRW, SPELLERS, SYSTEMS
from ..experiments.quality import MODELS
from ..jobs import Figures
from ..material import SIMILARITY_SETS
from . import papers
from .markdown import NAMES, as_toml, ranked, table
from .results import Results

_SUITES = ["Spelling", "Top 10", "Typos", "0 sentences", "1", "8", "CRW, 1", "CRW, 128"]
SETS = ["RareWord", "MEN", "SimLex", "Rel353", "SimVerb", "MTurk", "Mean", "Google", "Card-660"]
on_sets = itemgetter(*SIMILARITY_SETS, "mean", "google", "card660")


def _on_suites(figures: Figures) -> list[float]:
    form, context, crw = itemgetter("form", "context", "crw")(figures)
    alone = [form["cosine"], form["top10"], figures["typos"]["top1"]]
    return [*alone, context["0"], context["1"], context["8"], crw["1"], crw["128"]]


def headline(results: Results) -> str:
    rows = {}
    for name in (
        "fusion",
        "subatt",
        "grm",
        "bos",
        "love",
        "attentive-mimicking",
        "nearest-spelling",
    ):
        found = results[f"comparison/common/{name}"]
        rows[name] = [found["form"]["cosine"], found["context"]["1"], found["typos"]["top1"]]
    header = ["Model", "Cosine, from spelling", "Cosine, with one sentence", "Typos corrected"]
    return table(header, ranked(rows, 3), 3)


def fasttext(results: Results) -> str:
    ours = results["fasttext/word2vec"]
    systems = {
        "word2vec, with zeros": ours["zeros"],
        "word2vec, with `fusion`": ours["fusion"],
        "fastText": results["fasttext/fasttext"],
    }
    scores = itemgetter("mean", "rareword", "card660", "typos")
    rows = ranked({name: scores(found) for name, found in systems.items()})
    for row, found in zip(rows, systems.values(), strict=True):
        row.append(found["cpu_seconds"] / 60)
    header = ["Six similarity sets", "RareWord", "Card-660", "Typos corrected, %", "CPU minutes"]
    return table(["", *header], rows)


def whole_table(results: Results) -> str:
    rows = {name: _on_suites(results[f"quality/{name}"]) for name in MODELS}
    return table(["Model", *_SUITES], ranked(rows, 3), 3)


def literal_spelling(results: Results) -> str:
    found = results["quality/fusion"]
    cosines = found["form"]["cosine"], found["literal_confidence"]["cosine"]
    return table(["", "By default", "With `correct_typos=False`"], [["`fusion`", *cosines]], 3)


def whole_table_similarity(results: Results) -> str:
    return table(SETS[:7], [on_sets(results["quality/similarity"])[:7]])


def confidence(results: Results) -> str:
    found = {name: results[f"quality/{name}"]["confidence"] for name in MODELS}
    found["`fusion`, with `correct_typos=False`"] = results["quality/fusion"]["literal_confidence"]
    rows = [[NAMES.get(name, name), f["spearman"], f["worst_tenth"]] for name, f in found.items()]
    return table(["Model", "Spearman's ρ", "Largest gap"], rows, 3)


def wild_words(results: Results) -> str:
    found = results["wild/fusion"]
    kinds, joined = found["kinds"], found["joined"]
    rows = [
        ["New names mistaken for a common word", *found["names"]["mistaken"]],
        ["New names and terms nearest to their own kind", *kinds["accuracy"]],
        [
            f"Cosine between different kinds (known words: {kinds['alike_known']:.2f})",
            *kinds["alike"],
        ],
        ["Words found in `#CamelCase`", joined["camel_case"], None],
        ["In `#lowercase`", joined["lower_case"], None],
        ["In a phrase", joined["spaces"], None],
        ["In `snake_case`", joined["snake_case"], None],
        ["Stretched words nearest to the plain one", found["stretched"], None],
        ["Card-660, lower-cased (ρ)", found["card660"], None],
    ]
    return table(["", "Alone", "With a sentence"], rows, 3)


def corrections(results: Results) -> str:
    shares = itemgetter("new", "in_table", "news_changed", "rare_changed", "jargon_changed")
    systems = {"`correct`": "wild/fusion", "SymSpell": "wild/symspell"}
    rows = [[name, *shares(results[job]["corrections"])] for name, job in systems.items()]
    header = [
        "New typos put right",
        "Misspelt keys put right",
        "News words changed",
        "Rare words changed",
        "Jargon changed",
    ]
    return table(["", *header], rows, 3)


def suites(results: Results) -> str:
    rows = {name: _on_suites(results[f"comparison/common/{name}"]) for name in SYSTEMS}
    return table(["System", *_SUITES], ranked(rows, 3), 3)


def seen_words(results: Results) -> str:
    found = {name: results[f"comparison/common/{name}"] for name in SPELLERS if name != "zeros"}
    rows = {name: on_sets(figures["all_imputed"]) for name, figures in found.items()}
    rows["`grm`, own row in sight"] = on_sets(found["grm"]["own_row_in_sight"])
    own = [
        "*The table, or else zeros*",
        *on_sets(results["comparison/common/zeros"]["unknown_imputed"]),
    ]
    return table(["System", *SETS], [*ranked(rows), own])


def held_out_words(results: Results) -> str:
    rows = {n: on_sets(results[f"comparison/common-nobench/{n}"]["all_imputed"]) for n in SPELLERS}
    return table(["System", *SETS], ranked(rows))


def crw_without_stems(results: Results) -> str:
    counts = ["0", *map(str, papers.CRW_COUNTS)]
    rows = {
        name: itemgetter(*counts)(results[f"comparison/common-nostems/{name}"]["crw"])
        for name in ON_CRW
    }
    published = ["*SubAtt, as published*", None, *papers.SUBATT_CRW["whole"]]
    return table(["Sentences", *counts], [*ranked(rows, 3), published], 3)


def training(results: Results) -> str:
    rows = []
    for name in SYSTEMS:
        found = results[f"comparison/common/{name}"]
        if stages := found["validation"].values():
            epochs = " + ".join(str(len(scores)) for scores in stages)
            rows.append([NAMES[name], as_toml(found["settings"]), epochs, found["cpu_seconds"]])
    return table(["System", "Settings changed", "Epochs begun", "CPU seconds"], rows, 0)


def bert_cosine(results: Results) -> str:
    titles = {
        "mean": "Mean of all words",
        "pieces": "Mean of the word's pieces",
        "grm": "`grm`, for two epochs",
        "fusion": "fusion",
    }
    scores = itemgetter("centred", "raw")
    rows = {title: scores(results[f"bert/cosine/{name}"]) for name, title in titles.items()}
    return table(["Method", "Centred cosine", "Raw cosine"], ranked(rows, 3), 3)


TABLES = (
    headline,
    fasttext,
    whole_table,
    literal_spelling,
    whole_table_similarity,
    confidence,
    wild_words,
    corrections,
    suites,
    seen_words,
    held_out_words,
    crw_without_stems,
    training,
    bert_cosine,
)
