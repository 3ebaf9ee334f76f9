import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from toy import QUICK_SETTINGS

import oov_vectors


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
@pytest.mark.parametrize(
    ("name", "stages"), [("grm", ["graph"]), ("fusion", ["spelling", "context"])]
)
def test_two_processes_split_the_work_agree_and_one_writes(
    keyed_vectors, toy, tmp_path, name, stages
):
    keyed_vectors.save_word2vec_format(str(tmp_path / "table.txt"))
    (tmp_path / "corpus.txt").write_text("\n".join(map(" ".join, toy.corpus)))
    settings = QUICK_SETTINGS[name] | {"epochs": 1} | ({"context_epochs": 1} if stages[1:] else {})
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    launch = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    fit = f"fit table.txt --model {name} --corpus corpus.txt --tokenised --config settings.json"
    worker = Path(__file__).with_name("torchrun_worker.py")
    result = subprocess.run(
        [
            sys.executable,
            *launch.split(),
            worker,
            *fit.split(),
            "--device=cpu",
            "--no-spacy",
            "--out=model",
        ],
        cwd=tmp_path,
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert result.returncode == 0, result.stderr
    assert "broadcast_buffers" not in result.stderr
    for stage in stages:
        first, second = (torch.load(tmp_path / f"{stage}-{rank}.pt") for rank in (0, 1))
        assert sorted(first["seen"] + second["seen"]) == list(range(first["of"]))
        assert len(second["seen"]) > 0.45 * first["of"]
        torch.testing.assert_close(first["weights"], second["weights"], atol=0, rtol=0)
    assert result.stdout.count("Wrote model") == 1
    assert oov_vectors.load(tmp_path / "model").impute(toy.unseen).any()
