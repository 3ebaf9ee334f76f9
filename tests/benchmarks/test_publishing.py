import json

import pytest

from benchmarks.experiments import JOBS
from benchmarks.publishing.markdown import ranked, table
from benchmarks.publishing.pages import BLOCK, TABLES, filled, pages
from benchmarks.publishing.results import Results
from benchmarks.publishing.significance import significance


@pytest.mark.parametrize("page", pages(), ids=lambda page: page.name)
def test_the_pages_show_the_saved_results(page):
    text = page.read_text("utf-8")
    assert filled(text, Results()) == text


def test_every_job_has_a_result_and_every_result_a_job():
    assert set(Results().records()) == {job.name for job in JOBS}


def test_every_table_is_on_a_page():
    shown = {name for page in pages() for name in BLOCK.findall(page.read_text("utf-8"))}
    assert shown == set(TABLES)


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


def test_the_tuning_split_is_never_published(tmp_path):
    (tmp_path / "job.json").write_text(json.dumps({"split": "dev"}))
    with pytest.raises(SystemExit, match="tuning split"):
        Results(tmp_path / "published").take_in(tmp_path)
    assert not (tmp_path / "published").exists()
