import json
import re
from types import SimpleNamespace

import pytest

import oov_vectors
from benchmarks import current, studies
from benchmarks.jobs import Results
from benchmarks.pages import BLOCK, Part, ranked, table
from benchmarks.studies.significance import significance

each_part = pytest.mark.parametrize(
    "part", [current.PART, studies.PART], ids=["current", "studies"]
)


@each_part
def test_the_pages_show_the_saved_results(part):
    for page in part.pages:
        text = page.read_text("utf-8")
        assert part.filled(text) == (text, set())


@each_part
def test_every_job_has_a_result_of_the_test_split_and_every_result_a_job(part):
    splits = {job: record["split"] for job, record in part.results.records().items()}
    assert splits == {job.name: "test" for job in part.jobs}


@each_part
def test_every_table_is_on_a_page(part):
    shown = {block[2] for page in part.pages for block in BLOCK.finditer(page.read_text("utf-8"))}
    assert shown == set(part.tables)


def test_the_current_results_are_of_this_version_and_a_clean_tree():
    records = current.PART.results.records()
    assert records
    for job, record in records.items():
        assert record["versions"]["oov-vectors"] == oov_vectors.__version__, job
        assert re.fullmatch("[0-9a-f]+", record["commit"]), job  # and not "-dirty"


def test_a_partial_run_fills_what_it_can_and_names_the_rest(tmp_path):
    def done(results):
        return results["examples"]["print(1, 2)\n"].strip()

    def undone(results):
        return results["lost"]

    (tmp_path / "examples.json").write_text(json.dumps({"figures": {"print(1, 2)\n": "1 2\n"}}))
    part = Part([SimpleNamespace(TABLES=[done, undone])], Results(tmp_path), [])
    page = (
        "<!-- table: done -->\n{}\n<!-- end -->\n<!-- table: undone -->\nkept\n<!-- end -->\n"
        "```python\nprint(1, 2)\n# {}\n```\n```python\nimport json\n```\n"
    )
    assert part.filled(page.format("old", "a\n# b")) == (page.format("1 2", "1 2"), {"lost"})
    assert part.filled("```python\nprint(3)\n# 3\n```")[1] == {"examples"}


def test_ties_for_the_best_are_all_marked():
    rows = ranked({"a": [0.51, None], "b": [0.49, -0.01], "c": [0.1, -3]})
    assert table(["", "x", "y"], rows).splitlines()[2:] == [
        "| a | **0.5** |  |",
        "| b | **0.5** | **0.0** |",
        "| c | 0.1 | -3.0 |",
    ]


def test_only_gaps_beyond_the_seeds_spread_are_significant():
    # Between the groups the mean square is 100, and within them 1; F(2, 6) = 100 has p = 2.5e-5.
    groups = {"low": [0, 1, 2], "high": [10, 11, 12], "level": [10, 11, 12]}
    assert significance(groups) == ["< 0.001", "high, level > low"]
    # With two groups both tests are Student's: t = 1.225 on four degrees of freedom.
    assert significance({"a": [0, 1, 2], "b": [1, 2, 3]}) == ["0.288", "No pair"]
