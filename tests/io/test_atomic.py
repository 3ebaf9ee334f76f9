import itertools
import multiprocessing
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from oov_vectors.errors import OutputError
from oov_vectors.io.atomic import require_writable, reserved, staged

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX files and signals")
IS_ROOT = sys.platform != "win32" and os.getuid() == 0

FILL_DISK = """
import resource, sys
from pathlib import Path
from oov_vectors.io.atomic import staged

resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
with staged(Path(sys.argv[1])) as draft:
    draft.write_bytes(bytes(5000))
"""


def write(target, content):
    """Write a string as a file, or a dictionary as a folder of files."""
    with staged(target) as draft:
        if isinstance(content, str):
            draft.write_text(content)
        else:
            draft.mkdir()
            for name, text in content.items():
                (draft / name).write_text(text)


def write_and_die(target, content, last_step):
    steps = itertools.count(1)

    def die_at_last_step(event, _):
        if event.startswith(("os.", "shutil.", "open")) and next(steps) == last_step:
            os._exit(9)

    sys.addaudithook(die_at_last_step)
    write(target, content)


def read(path):
    return {p.name: read(p) for p in path.iterdir()} if path.is_dir() else path.read_text()


@pytest.mark.parametrize(("old", "new"), [("old", "new"), ({"a": "old"}, {"b": "new"})])
def test_the_new_output_replaces_the_old_and_leaves_nothing_else(tmp_path, old, new):
    write(tmp_path / "deep" / "out", old)
    write(tmp_path / "deep" / "out", new)
    assert read(tmp_path) == {"deep": {"out": new}}


def test_an_interruption_keeps_the_old_output(tmp_path):
    def interrupted_write():
        with staged(tmp_path / "out") as draft:
            draft.write_text("half")
            raise KeyboardInterrupt

    write(tmp_path / "out", "old")
    with pytest.raises(KeyboardInterrupt):
        interrupted_write()
    assert read(tmp_path) == {"out": "old"}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file system that swaps folders")
def test_dying_at_any_step_leaves_one_whole_folder(tmp_path):
    old, new = {"a": "old", "b": "old"}, {"a": "new", "b": "new"}
    outcomes = []
    for step in itertools.count(1):
        target = tmp_path / str(step) / "out"
        write(target, old)
        writer = multiprocessing.get_context("fork").Process(
            target=write_and_die, args=(target, new, step)
        )
        writer.start()
        writer.join()
        if writer.exitcode != 9:
            break
        outcomes.append(read(target))
        write(target, old)  # which also clears what the dead process wrote
        assert read(target.parent) == {"out": old}
    assert all(outcome in (old, new) for outcome in outcomes)
    assert (outcomes[0], outcomes[-1]) == (old, new)


def test_a_write_in_progress_is_not_cleared_as_a_leftover(tmp_path):
    with staged(tmp_path / "first") as draft:
        draft.write_text("1")
        write(tmp_path / "second", "2")
    assert read(tmp_path) == {"first": "1", "second": "2"}


@pytest.mark.parametrize(
    ("first", "second"), [("a/b", "a/b"), ("a", "a/b/c"), ("a/b/c", "a"), ("a", "a/../a")]
)
def test_a_second_writer_is_refused_at_above_or_below_the_place(tmp_path, first, second):
    with reserved(tmp_path / first), ThreadPoolExecutor() as pool:
        pool.submit(write, tmp_path / "beside", "text").result()
        with pytest.raises(OutputError, match="Another command is writing"):
            pool.submit(write, tmp_path / second, {}).result()
    write(tmp_path / second, {})
    assert not list(tmp_path.rglob(".*"))


def test_writers_that_wait_take_turns(tmp_path):
    def add_one(_):
        with reserved(tmp_path / "count", wait=True):
            write(tmp_path / "count", str(int(read(tmp_path / "count")) + 1))

    write(tmp_path / "count", "0")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))
    assert read(tmp_path) == {"count": "20"}


@posix_only
def test_running_out_of_space_keeps_the_old_output(tmp_path):
    write(tmp_path / "out", "old")
    command = [sys.executable, "-c", FILL_DISK, tmp_path / "out"]
    assert (
        "OutputError: Cannot write"
        in subprocess.run(command, capture_output=True, text=True).stderr
    )
    assert read(tmp_path) == {"out": "old"}


@pytest.mark.parametrize(("old", "new"), [("old", {"a": "new"}), ({"a": "old"}, "new")])
def test_files_and_folders_do_not_replace_each_other(tmp_path, old, new):
    write(tmp_path / "out", old)
    with pytest.raises(OutputError, match="is an existing"):
        write(tmp_path / "out", new)
    assert read(tmp_path) == {"out": old}


@posix_only
def test_new_output_has_ordinary_permissions_and_old_ones_are_kept(tmp_path):
    (tmp_path / "plain").mkdir()
    write(tmp_path / "out", {})
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "plain").stat().st_mode
    (tmp_path / "out").chmod(0o710)
    write(tmp_path / "out", {})
    assert stat.S_IMODE((tmp_path / "out").stat().st_mode) == 0o710


def access(folder):
    found = {path.name: path.stat() for path in [folder, *folder.iterdir()]}
    return {name: (stat.S_IMODE(s.st_mode), s.st_uid, s.st_gid) for name, s in found.items()}


@posix_only
def test_each_part_keeps_its_access_and_a_new_one_is_as_private_as_any(tmp_path):
    write(out := tmp_path / "out", {"open": "old", "private": "old"})
    for number, (name, mode) in enumerate({"": 0o750, "open": 0o664, "private": 0o600}.items()):
        (out / name).chmod(mode)
        os.utime(out / name, (0, 0))
        if IS_ROOT:
            os.chown(out / name, 2000 + number, 3000 + number)
    before = access(out)
    write(out, dict.fromkeys(["open", "private", "added"], "new"))
    assert access(out) == before | {"added": before["private"]}
    assert all(path.stat().st_mtime > 0 for path in out.iterdir())


@posix_only
def test_any_account_may_open_a_lock(tmp_path):
    with reserved(tmp_path / "out"):
        assert [stat.S_IMODE(lock.stat().st_mode) for lock in tmp_path.iterdir()] == [0o666]


def write_as(account, target, dies):
    os.setuid(account)
    os.umask(0o077)
    with staged(target) as draft:
        draft.write_text(str(account))
        if dies:
            os._exit(9)


@pytest.mark.skipif(not IS_ROOT, reason="needs to act as two accounts")
def test_a_killed_writer_does_not_block_another_account():
    with TemporaryDirectory() as folder:  # others cannot reach pytest's
        write(Path(folder, "first"), "")  # nor, perhaps, the modules that this imports
        Path(folder).chmod(0o777)
        for account, dies in [(2000, True), (2001, False)]:
            writer = multiprocessing.get_context("fork").Process(
                target=write_as, args=(account, Path(folder, "out"), dies)
            )
            writer.start()
            writer.join()
        assert read(Path(folder, "out")) == "2001"


@posix_only
def test_a_link_is_written_through(tmp_path):
    write(tmp_path / "real", "old")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    write(tmp_path / "link", "new")
    assert (tmp_path / "link").is_symlink()
    assert read(tmp_path / "real") == "new"


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OutputError, match="a device or a pipe"):
        write(tmp_path / "pipe", "new")


def test_the_working_directory_is_not_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(OutputError, match="working directory"):
        require_writable(tmp_path)


def test_an_unwritable_place_is_found_without_creating_anything(tmp_path):
    write(tmp_path / "file", "text")
    require_writable(tmp_path / "new" / "out")
    with pytest.raises(OutputError, match="Cannot write"):
        require_writable(tmp_path / "file" / "out")
    assert read(tmp_path) == {"file": "text"}
