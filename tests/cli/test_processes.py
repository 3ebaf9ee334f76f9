"""What ``learn`` leaves to the system: the folder's access, and no process or temporary file."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

import oov_vectors
from oov_vectors_cli import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")

# Says when the workers have answered, and then waits to be ended.
LEARN_SLOWLY = """
import signal, time
from oov_vectors.corpus import batches, documents
from oov_vectors_cli import main

def map_slowly(*arguments, ordered_map=documents.ordered_map, **options):
    for _ in ordered_map(*arguments, **options):
        print("reading", flush=True)
        while True:
            time.sleep(0.05)
    yield

batches._BATCH_SIZE, documents.ordered_map = 1000, map_slowly
signal.signal(signal.SIGHUP, signal.SIG_DFL)
main("learn model --corpus notes.txt --tokenised --workers 2".split())
"""


@pytest.fixture(autouse=True)
def _notes(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.txt").write_text("\n".join(map(" ".join, toy.corpus[:300])))


def test_a_private_folder_stays_private_and_its_owners(imputer, tmp_path):
    oov_vectors.export(imputer, folder := tmp_path / "model")
    owner = (os.getuid() or 2000, os.getgid() or 3000)
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o700 if path.is_dir() else 0o600)
        os.chown(path, *owner)
    handler = signal.getsignal(signal.SIGTERM)
    with pytest.raises(SystemExit, match="0"):
        main(["learn", "model", "--corpus", "notes.txt", "--workers", "1"])
    found = [path.stat() for path in [folder, *folder.rglob("*")]]
    assert {(s.st_mode & 0o777, s.st_uid, s.st_gid) for s in found} == {
        (0o700, *owner),
        (0o600, *owner),
    }
    assert signal.getsignal(signal.SIGTERM) == handler


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_command_that_is_ended_leaves_no_worker_and_no_words(model_folder, tmp_path, name):
    shutil.copytree(model_folder, "model")
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, "-c", LEARN_SLOWLY],
        env=os.environ | {"TMPDIR": str(scratch)},
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as command:
        try:
            assert command.stdout.readline() == b"reading\n"
            assert any(scratch.iterdir())
            command.send_signal(number := signal.Signals[name])
            command.communicate(timeout=20)  # the workers hold its stdout until they end
        finally:
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGKILL)
    assert not any(scratch.iterdir())
    if name != "SIGKILL":
        assert command.returncode == 128 + number
        assert not list(tmp_path.glob(".*"))
