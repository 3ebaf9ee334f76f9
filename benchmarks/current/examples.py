"""What the README's programs print, on the real table."""

import io
from contextlib import chdir, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from ..jobs import Figures, Job
from ..pages import EXAMPLE, ROOT
from ..workspace import Workspace


def run_examples(workspace: Workspace) -> Figures:
    """:returns: By program, its output. They share their variables."""
    outputs, variables = {}, {}
    with TemporaryDirectory(dir=workspace.folder) as folder, chdir(folder):
        for file in workspace.table("full").parent.glob("full.*"):  # gensim's side file too
            Path(file.name.replace("full", "table")).symlink_to(file)
        Path("abstracts.jsonl.gz").symlink_to(workspace.documents("biomedicine"))
        for program in EXAMPLE.findall((ROOT / "README.md").read_text("utf-8")):
            with redirect_stdout(io.StringIO()) as output:
                exec(program.replace('"en_core_web_lg"', repr(workspace.source)), variables)
            outputs[program] = output.getvalue()
    return outputs


JOBS = [Job("examples", run_examples, ("tables",))]
