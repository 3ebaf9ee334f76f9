"""One text gives one result, wherever it is read and however its files are cut."""

import gzip
import json
import os
import warnings
from concurrent.futures import ThreadPoolExecutor

import dask
import numpy as np
import pytest
from dask.distributed import Client, LocalCluster

from oov_vectors._util import progress
from oov_vectors.corpus import batches
from oov_vectors.corpus.documents import Corpus
from oov_vectors.errors import InputError, SettingsError, WorkerError
from oov_vectors.tables.lexicon import Lexicon

LOCAL = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
    "silence_logs": 100,
}
IN_THREADS = LOCAL | {"processes": False, "protocol": "tcp"}


@pytest.fixture(autouse=True)
def _small_batches(monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_SIZE", 3000)


@pytest.fixture(scope="module")
def lines(toy):
    return [" ".join([*tokens, f"rare{n % 200}"]) for n, tokens in enumerate(toy.corpus[:400])]


@pytest.fixture
def file(lines, tmp_path):
    (path := tmp_path / "whole.txt").write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **LOCAL) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def mapped(read, source, **options):
    """Tokenised, so that no worker spends seconds on importing spaCy."""
    return list(Corpus(source, tokenised=True, **options).map(read, lang="en", label="Reading"))


def test_the_sample_depends_on_neither_workers_nor_files(toy, lines, file, client, tmp_path):
    def sampled(source, **options):
        corpus = Corpus(source, tokenised=True, **options)
        sample = corpus.sample(Lexicon.of(toy.table), lang="en", per_word=3)
        windows = sample.contexts(np.arange(len(sample.counts))).windows
        return sample.counts.tolist(), windows.tolist()

    expected = sampled(file)
    assert sum(expected[0]) > len(expected[1]) > 500
    (folder := tmp_path / "cut").mkdir()
    (folder / "a.txt").write_text("\n".join(lines[:7]))
    (folder / "b.gz").write_bytes(gzip.compress("\r\n\r\n".join(lines[7:333]).encode()))
    (folder / "c.jsonl").write_text("\n".join(json.dumps({"text": line}) for line in lines[333:]))
    assert sampled(folder, workers=2) == expected
    assert sampled(iter(lines), client=client) == expected
    assert sampled(file, client=client.scheduler.address) == expected


def test_the_memory_depends_on_neither_workers_nor_batches(imputer, file, client, monkeypatch):
    def learnt(**options):
        return imputer.learn(Corpus(file, tokenised=True, **options)).predictor.vocabulary.terms

    spread = [learnt(workers=2), learnt(client=client)]
    monkeypatch.setattr(batches, "_BATCH_SIZE", 10**9)
    expected = learnt()
    assert expected.counts[expected.number("rare7")] == 2
    for terms in spread:
        assert (terms.words, terms.counts.tolist()) == (expected.words, expected.counts.tolist())
        np.testing.assert_allclose(terms.vectors, expected.vectors, atol=2e-3)


def test_processes_start_only_on_request_and_for_enough_text(file):
    large = np.arange(1_000_000)  # which is mapped, not copied

    def read(_):
        return os.getpid(), large[-1]

    here = (os.getpid(), 999_999)
    assert set(mapped(read, file)) == set(mapped(read, ["short text"], workers=2)) == {here}
    assert all(pid != here[0] and last == here[1] for pid, last in mapped(read, file, workers=2))


def test_a_process_that_dies_is_an_error(file):
    with pytest.raises(WorkerError, match=r"died.*--workers"):
        mapped(lambda _: os._exit(1), file, workers=2)


def test_a_workers_complaint_reaches_the_caller(client):
    def complain(part):
        raise InputError(f"{part.texts[0]} is unusable")

    with pytest.raises(InputError, match="a text is unusable"):
        mapped(complain, ["a text"], client=client)


def test_a_cluster_repeats_the_work_of_a_worker_that_dies(lines, file, client, tmp_path):
    (fuse := tmp_path / "fuse").touch()

    def read(part):
        if lines[200] in part.texts and fuse.exists():
            fuse.unlink()
            os._exit(1)
        return part.texts

    assert [text for texts in mapped(read, file, client=client) for text in texts] == lines
    assert not fuse.exists()


def test_a_cluster_outlives_every_worker_that_had_the_function(lines, file):
    large = np.arange(1_500_000)  # more than Dask likes in one task
    with (
        LocalCluster(n_workers=1, **IN_THREADS) as cluster,
        Client(cluster, set_as_default=False) as client,
        warnings.catch_warnings(action="error", category=UserWarning),
    ):
        corpus = Corpus(file, tokenised=True, client=client)
        parts = corpus.map(lambda part: (part.texts, large[-1]), lang="en", label="Reading")
        first = next(parts)
        [worker] = cluster.workers.values()
        cluster.scale(2)
        client.sync(worker.close)
        assert [text for texts, _ in (first, *parts) for text in texts] == lines


def test_an_adaptive_cluster_is_given_a_reason_to_start_a_worker(lines, file):
    with (
        ThreadPoolExecutor() as pool,
        LocalCluster(n_workers=0, **IN_THREADS) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        cluster.adapt(minimum=0, maximum=1, interval="20ms", wait_count=1000)
        reading = pool.submit(mapped, lambda part: len(part.texts), file, client=client)
        assert sum(reading.result(timeout=30)) == len(lines)


def test_a_scheduler_that_has_gone_is_named(file):
    with LocalCluster(n_workers=0, **LOCAL) as cluster:
        address = cluster.scheduler_address
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "100ms"}),
        pytest.raises(SettingsError, match=f"No Dask scheduler answers at {address}"),
    ):
        mapped(len, file, client=address)


def test_the_source_is_read_only_a_little_ahead(lines):
    source = iter(lines * 10)
    corpus = Corpus(source, tokenised=True, workers=2)
    next(corpus.map(lambda _: None, lang="en", label="Reading"))
    assert len(list(source)) > 9 * len(lines)


def test_progress_says_how_long_is_left(lines, capsys, monkeypatch):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0)
    mapped(id, lines, progress=True)
    *shown, last = capsys.readouterr().err.splitlines()
    shares = [int(line.split()[1].rstrip("%,")) for line in shown]
    assert shares == sorted(shares)
    assert shares[0] < 20 < shares[-1] == 100
    assert shown[0].endswith("s left")
    assert last.startswith("Reading: done")
