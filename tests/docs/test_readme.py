"""The README's examples, run on a toy pipeline in the place of the one that they name.

The outputs that it shows come from the benchmarks, whose tests check them.
"""

import gzip
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from pages import code_blocks, read_page

from oov_vectors.tables.spacy import write_pipeline
from oov_vectors.tables.table import Table
from oov_vectors.tables.write import write_table
from oov_vectors_cli import main

ENGLISH = ["headphones", "kombucha", "delivery", "arrived", "yesterday", "my", "broke"]


@pytest.fixture
def _inputs(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    rows = np.float32([*rng.normal(1, 1.5, (len(ENGLISH), toy.table.width)), *toy.table.vectors])
    table = Table.of([*ENGLISH, *toy.table.keys], rows)
    write_pipeline(table, Path("toy_pipeline"))
    write_table(table, Path("table.kv"))
    texts = [*toy.corpus[:400], *(toy.sentence(0, rng, around="sorafenib") for _ in range(20))]
    lines = (json.dumps({"text": " ".join(tokens)}) for tokens in texts)
    Path("abstracts.jsonl.gz").write_bytes(gzip.compress("\n".join(lines).encode()))


@pytest.mark.usefixtures("_inputs")
def test_the_examples_do_what_is_said(toy, capsys):
    page, variables = read_page("README.md").replace("en_core_web_lg", "toy_pipeline"), {}
    [fit] = re.findall(r"^oov-vectors (.*)", page, re.MULTILINE)
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*shlex.split(fit), "--epochs", "1"])
    capsys.readouterr()
    for block in code_blocks(page, "python"):
        exec(block, variables)
    component, _, gensim, before, after = capsys.readouterr().out.splitlines()
    assert component == "True headphones"
    assert gensim.startswith("['kombucha',")
    assert before != after
    assert set(re.findall(r"\w+", after)) <= set(toy.topic_words[0])
    token = variables["nlp"]("sorafenib")[0]
    np.testing.assert_allclose(token.vector, variables["vectors"]["sorafenib"], atol=1e-5)
