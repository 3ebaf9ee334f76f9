"""Tables of time and memory."""

from collections import Counter

from ..experiments import growth, loading
from ..experiments.quality import MODELS
from .markdown import NAMES, table
from .results import Results


def fits(results: Results) -> str:
    titles = {name: NAMES[name] for name in MODELS} | {"fusion-nobench": "`fusion`, with no corpus"}
    found = {title: results[f"fits/{name}"] for name, title in titles.items()}
    rows = [[t, f["cpu_seconds"], f"{f['peak_gib']:.1f}", f["megabytes"]] for t, f in found.items()]
    return table(["Model", "CPU seconds", "Peak GiB", "MB beside the table"], rows, 0)


def look_ups(results: Results) -> str:
    timings, rows = results["speed/timings"], []
    for name in ("fasttext", *MODELS):
        batch, single = timings[f"batch[{name}]"], timings[f"one_word[{name}]"]
        ratio = timings["batch[fasttext]"]["seconds"] / batch["seconds"]
        speed = f"{round(batch['words'] / batch['seconds'], -2):,.0f}"
        rows.append([NAMES.get(name, "gensim's FastText"), speed, ratio, 1000 * single["seconds"]])
    return table(["", "Words a second, in a batch", "Ratio", "One word, ms"], rows, 2)


def pipelines(results: Results) -> str:
    timings, rows = results["speed/timings"], []
    for text, title in {"ewt": "Web text (EWT)", "tweets": "Tweets (ARK)"}.items():
        runs = (timings[f"pipeline[{text}-{component}]"] for component in ("without", "with"))
        plain, ours = (run["words"] / run["seconds"] for run in runs)
        rows.append([title, round(plain, -1), round(ours, -1), f"{ours / plain:.0%}"])
    return table(["Words a second", "`en_core_web_lg`", "With the component", "Kept"], rows, 0)


def start_up(results: Results) -> str:
    titles = {
        "start_up[torch]": "A new process imports torch",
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
    rows = []
    for n_rows in growth.ROWS:
        rows.append((f"The default fit, on {n_rows:,} rows", results[f"growth/rows-{n_rows}"]))
    for n_copies in growth.COPIES:
        found = results[f"growth/copies-{n_copies}"]
        rows.append((f"Reading {found['tokens'] / 1e6:.0f} million tokens", found))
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
    fits,
    look_ups,
    pipelines,
    start_up,
    shared_memory,
    growth_with_input,
    loading_speed,
    groups,
)
