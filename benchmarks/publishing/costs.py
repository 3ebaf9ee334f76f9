"""Tables of time and memory."""

from collections import Counter

from ..experiments import growth, loading
from ..experiments.quality import MODELS
from ..experiments.speed import OTHERS, THREADS
from ..jobs import Figures
from .markdown import NAMES, table
from .results import Results


def costs(results: Results) -> str:
    """The default model, each figure against a yardstick from the same run."""
    timings, fit = results["speed/timings"], results["fits/fusion"]

    def ratio(one: str, other: str) -> float:
        return timings[one]["seconds"] / timings[other]["seconds"]

    rows = {
        "New words a second, against gensim's FastText": ratio("batch[fasttext]", "batch[fusion]"),
        "One word's time, against FastText's": ratio("one_word[fusion]", "one_word[fasttext]"),
        "A new process loads and answers, against `import numpy`": ratio(
            "start_up[first-vector]", "start_up[numpy]"
        ),
        "The model beside the table": f"{fit['megabytes']:.0f} MB",
        "`en_core_web_lg`'s speed kept, on tweets": _kept(timings, "tweets"),
        "On web text": _kept(timings, "ewt"),
        "The `fit` command's CPU time with the corpus, against the first release's": (
            fit["cpu_seconds"] / results["fits/first-release"]["cpu_seconds"]
        ),
    }
    return table(["", "`fusion`"], rows.items(), 2)


def _kept(timings: Figures, text: str) -> str:
    plain, ours = (timings[f"pipeline[{text}-{c}]"]["seconds"] for c in ("without", "with"))
    return f"{plain / ours:.0%}"


def fits(results: Results) -> str:
    titles = {name: NAMES[name] for name in MODELS} | {"fusion-nobench": "`fusion`, with no corpus"}
    found = {title: results[f"fits/{name}"] for name, title in titles.items()}
    rows = [[t, f["cpu_seconds"], f"{f['peak_gib']:.1f}", f["megabytes"]] for t, f in found.items()]
    return table(["Model", "CPU seconds", "Peak GiB", "MB beside the table"], rows, 0)


def look_ups(results: Results) -> str:
    return _look_ups(results["speed/timings"], ["fusion"])


def other_look_ups(results: Results) -> str:
    return _look_ups(results["speed/others"], OTHERS)


def _look_ups(timings: Figures, names: list[str]) -> str:
    rows = []
    for name in ("fasttext", *names):
        batch, single = timings[f"batch[{name}]"], timings[f"one_word[{name}]"]
        rows.append([NAMES.get(name, "gensim's FastText"), _speed(batch), 1000 * single["seconds"]])
    return table(["", "Words a second, in a batch", "One word, ms"], rows, 2)


def remembered_look_ups(results: Results) -> str:
    titles = {
        "fasttext": "gensim's FastText, on the remembered words",
        "remembered": "`fusion`, on those",
        "new": "`fusion`, on other new words",
    }
    timings, rows = results["speed/remembered"], []
    for kind, title in titles.items():
        batch, single = (timings[f"memory[{kind}-{size}]"] for size in ("batch", "one"))
        rows.append([title, _speed(batch), 1000 * single["seconds"]])
    return table(["", "Words a second, in a batch", "One word, ms"], rows, 3)


def threads(results: Results) -> str:
    speeds = [_speed(results["speed/timings"][f"threads[{count}]"]) for count in THREADS]
    return table(["Threads", *map(str, THREADS)], [["Words a second", *speeds]])


def _speed(timing: Figures) -> str:
    return f"{round(timing['words'] / timing['seconds'], -2):,.0f}"


def start_up(results: Results) -> str:
    titles = {
        "start_up[numpy]": "A new process imports numpy",
        "start_up[first-vector]": "A new process loads `fusion` and imputes a word",
        "start_up[help]": "`oov-vectors --help`",
        "blank[without]": "`spacy.blank`, with the package's entry points hidden",
        "blank[with]": "`spacy.blank`",
    }
    timings = results["speed/timings"]
    return table(["", "Seconds"], [[t, timings[name]["seconds"]] for name, t in titles.items()], 3)


def shared_memory(results: Results) -> str:
    found = results["speed/memory"]
    header = ["The table", "The table, in four processes together", "All that they hold"]
    return table(header, [[f"{found[key]:,.0f} MiB" for key in ("table", "table_in_all", "all")]])


def growth_with_input(results: Results) -> str:
    rows = [(f"The default fit, on {n:,} rows", results[f"growth/rows-{n}"]) for n in growth.ROWS]
    cells = [[title, f"{found['cpu_seconds']:.0f}", found["peak_gib"]] for title, found in rows]
    return table(["", "CPU seconds", "Peak GiB"], cells, 2)


def loading_speed(results: Results) -> str:
    rows = []
    for reader, kind, n_rows in loading.RUNS:
        found = results[f"loading/{reader}-{kind}-{n_rows}"]
        rows.append(
            [f"{n_rows:,}", kind.title(), reader, f"{found['cpu_seconds']:.1f}", found["memory"]]
        )
    return table(["Rows", "Format", "Reader", "CPU seconds", "Memory"], rows, 2)


def groups(results: Results) -> str:
    n_jobs, seconds = Counter(), Counter()
    for job, record in results.records().items():
        for group in (f"`{job.split('/')[0]}`", "All"):
            n_jobs[group] += 1
            seconds[group] += record["seconds"]
    rows = [
        [group, n_jobs[group], seconds[group] / 60] for group in sorted(n_jobs, key="All".__eq__)
    ]
    return table(["Group", "Jobs", "Minutes, summed"], rows, 0)


TABLES = (
    costs,
    fits,
    look_ups,
    other_look_ups,
    remembered_look_ups,
    threads,
    start_up,
    shared_memory,
    growth_with_input,
    loading_speed,
    groups,
)
