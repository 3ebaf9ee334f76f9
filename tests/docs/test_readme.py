"""The README's examples, run on a toy pipeline in the place of the one that they name."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from pages import code_blocks, read_page

from oov_vectors.tables.spacy import write_pipeline
from oov_vectors.tables.table import Table
from oov_vectors_cli import main

ENGLISH = ["insulin", "mimetic", "drug", "lowered", "blood", "sugar"]


def blocks(language):
    found = code_blocks(read_page("README.md"), language)
    assert found
    return [block.replace("en_core_web_lg", "toy_pipeline") for block in found]


def outline(output):
    """What does not depend on the table: the labels, and where words and numbers stand."""
    return re.sub(r"\d\.\d+", "0.0", re.sub(r"(?<=[:,] )\S+(?= \d)|(?<=')\w+(?=')", "word", output))


@pytest.fixture
def _inputs(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = np.concatenate([toy.table.vectors, toy.table.vectors[-len(ENGLISH) :] + 0.1])
    write_pipeline(Table.of([*toy.table.keys, *ENGLISH], rows), Path("toy_pipeline"))
    Path("wikipedia").mkdir()
    Path("wikipedia/part.txt").write_text("\n".join(map(" ".join, toy.corpus)))
    Path("new-words.txt").write_text("insulinomimetic\n")


@pytest.mark.usefixtures("_inputs")
def test_the_examples_run_and_print_what_is_shown(capsys):
    for block in blocks("console"):
        for command, shown in re.findall(r"\$ oov-vectors (.*)\n((?:[^$].*\n)*)", block):
            with pytest.raises(SystemExit, match=r"^0$"):
                main(shlex.split(command))
            printed = capsys.readouterr().out
            assert not shown or outline(printed) == outline(shown)
    for block in blocks("python"):
        exec(block, {})
        shown = "".join(re.findall(r"^# (.*\n)", block, re.MULTILINE))
        assert outline(capsys.readouterr().out) == outline(shown)
