import json
import os
import subprocess

import pytest

import oov_vectors
from benchmarks import runner
from benchmarks.jobs import Job
from benchmarks.provenance import commit
from benchmarks.workspace import Workspace


def succeed(workspace):
    return {"process": os.getpid(), "third": 1 / 3}


def fail_until_mended(workspace):
    return {"text": (workspace.folder / "mended").read_text()}


JOBS = [
    Job("first", succeed, seed=7),
    Job("later/flaky", fail_until_mended, needs=("first",)),
    Job("later/last", succeed, needs=("later/flaky",), alone=True),
]


@pytest.fixture
def workspace(tmp_path):
    return Workspace({}, tmp_path, tmp_path)


def test_a_broken_run_goes_on_from_its_last_finished_job(workspace):
    def run():
        return runner.run(runner.select(JOBS, ["*"], workspace), workspace, n_workers=2)

    assert run() == ["later/flaky", "later/last"]
    first = workspace.result("first").read_text()
    (workspace.folder / "mended").write_text("yes")
    assert run() == []
    assert workspace.result("first").read_text() == first

    record = json.loads(first)
    assert (record["figures"]["third"], record["seed"], record["split"]) == (0.33333, 7, "test")
    assert record["versions"]["torch"]
    assert record["versions"]["oov-vectors"] == oov_vectors.__version__
    assert record["hardware"]["cores"] == os.cpu_count()


def test_a_job_comes_after_those_that_it_needs(workspace):
    assert runner.select(JOBS, ["later/last"], workspace) == JOBS
    assert runner.select(JOBS, ["*/flaky"], workspace) == JOBS[:2]


def test_an_unknown_job_is_refused_with_the_groups(workspace):
    with pytest.raises(SystemExit, match="The groups are first, later"):
        runner.select(JOBS, ["late"], workspace)


def test_a_result_is_of_the_last_commit_that_changed_the_code(tmp_path):
    def add(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
        before = commit(tmp_path)
        git = ["git", "-C", tmp_path, "-c", "user.name=A", "-c", "user.email=a@example.org"]
        subprocess.run([*git, "add", name], check=True)
        subprocess.run([*git, "commit", "--quiet", "--message", name], check=True)
        return before, commit(tmp_path)

    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    _, first = add("code.py")
    assert add("README.md") == add("benchmarks/results/job.json") == (first, first)
    dirty, second = add("more.py")
    assert dirty == f"{first}-dirty"
    assert second not in (first, dirty)
