"""The README's examples, run on a toy pipeline in the place of the one that they name."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from pages import code_blocks, read_page

from oov_vectors.tables.spacy import write_pipeline
from oov_vectors.tables.table import Table
from oov_vectors_cli import main

DEFINITION = "mitogen-activated protein kinase"
ENGLISH = ["headphones", "kombucha", "MAP", "sofa", "patients", "took", *DEFINITION.split()]
ABSTRACT = f"Patients took sorafenib, and the {DEFINITION} (MAPK) is a map."


def blocks(language):
    found = code_blocks(read_page("README.md"), language)
    assert found
    return [block.replace("en_core_web_lg", "toy_pipeline") for block in found]


def outline(output):
    """What does not depend on the table: the labels, and where words and numbers stand."""
    output = re.sub(r"(?m)^(  \d[\w, ]+): '.*", r"\1", output)  # a list of as many words as changed
    neighbour = r"(?<=[:,] )\S+(?= -?\d\.\d)|(?<=')[^', ]+(?=')"
    return re.sub(r"-?\d+([.,]\d+)*", "0", re.sub(neighbour, "word", output))


@pytest.fixture
def _inputs(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.concatenate([toy.table.vectors, toy.table.vectors[-len(ENGLISH) :] + 0.1])
    write_pipeline(Table.of([*toy.table.keys, *ENGLISH], rows), Path("toy_pipeline"))
    texts = [ABSTRACT] * 5 + [" ".join(tokens) for tokens in toy.corpus[:200]]
    Path("abstracts.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))


def run(command):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(shlex.split(command))


@pytest.mark.usefixtures("_inputs")
def test_the_examples_run_and_print_what_is_shown(capsys):
    [fit] = re.findall(r"^oov-vectors (.*)", "".join(blocks("sh")), re.MULTILINE)
    run(f"{fit} --epochs 1")
    capsys.readouterr()
    for block in blocks("console"):
        for command, shown in re.findall(r"\$ oov-vectors (.*)\n((?:[^$].*\n)*)", block):
            run(command)
            assert outline(capsys.readouterr().out) == outline(shown)
    for block in blocks("python"):
        exec(block, {})
        shown = "".join(re.findall(r"^# (.*\n)", block, re.MULTILINE))
        assert outline(capsys.readouterr().out) == outline(shown)
