"""What a failed write leaves behind, and whose files a run may replace."""

import os
import shutil
import stat
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

from lupi.cli import main
from lupi.storage import write_atomically
from lupi_book.runs.results import Result, read_result, write_result
from tests.paths import STORED

SMALL = ["seeds=1", "sizes=50", "epochs=1", "test_rows=50", "c_grid=1"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes or limits")


@contextmanager
def no_file_beyond(size):
    """Have the system fail a write part of the way, as on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def shown(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.is_file()}


def run(folder, *more):
    return main(["run", "synthetic", "--out", str(folder), "--set", *SMALL, *more])


@pytest.fixture
def report(tmp_path):
    (tmp_path / "report.html").write_bytes(b"old")
    return tmp_path / "report.html"


@pytest.fixture
def finished(tmp_path):
    return shutil.copytree(STORED / "finished", tmp_path / "finished")


def test_a_failed_write_keeps_the_file_and_leaves_no_draft(report):
    with pytest.raises(OSError, match=r"report\.html"), no_file_beyond(100):
        write_atomically(report, bytes(1000))
    assert list(report.parent.iterdir()) == [report]
    assert report.read_bytes() == b"old"


@posix
def test_a_link_stays_a_link_and_a_private_file_private(report):
    link = report.with_name("link.html")
    link.symlink_to(report.name)
    report.chmod(0o600)
    write_atomically(link, b"new")
    assert link.is_symlink() and report.read_bytes() == b"new"
    assert stat.S_IMODE(report.stat().st_mode) == 0o600


def test_a_read_only_file_is_refused(report):
    report.chmod(0o444)
    if os.access(report, os.W_OK):
        pytest.skip("root may write any file")
    with pytest.raises(PermissionError, match="read-only"):
        write_atomically(report, b"new")
    assert report.read_bytes() == b"old"


@posix
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(pipe, b"new")
        assert reader.read() == b"new"
    assert pipe.is_fifo()


@posix
@pytest.mark.parametrize(("mode", "kept"), [("ab", b"old"), ("wb", b"")])
def test_a_file_that_takes_the_standard_output_keeps_all_of_it(mode, kept, report):
    script = (
        "from lupi.storage import *; "
        "print('summary'); write_atomically(Path('/dev/stdout'), b'page')"
    )
    with report.open(mode) as stdout:
        subprocess.run([sys.executable, "-c", script], stdout=stdout, check=True)
    assert report.read_bytes() == kept + b"summary\npage"


@pytest.mark.parametrize(("rows", "note"), [(1000, ""), (1, "long" * 1000)], ids=["csv", "json"])
def test_a_full_disk_keeps_both_files_of_the_last_result(rows, note, finished):
    before, new = shown(finished), Result(pd.DataFrame({"n": range(rows)}), {"note": note})
    with pytest.raises(OSError, match="synthetic"), no_file_beyond(1000):
        write_result("synthetic", finished, new)
    assert shown(finished) == before
    assert len(read_result("synthetic", finished).table) == 22


@pytest.mark.parametrize("had_one", [True, False])
def test_a_run_cut_off_between_its_two_files_has_a_result(had_one, finished, monkeypatch):
    folder, rename = finished if had_one else finished / "new", Path.replace

    def cut_off(path, target):
        if target.name == "synthetic.json":
            raise KeyboardInterrupt
        return rename(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", cut_off)
        assert run(folder, "--replace") == 130
    assert read_result("synthetic", folder).provenance["settings"]["sizes"] == [50]
    assert run(folder, "--replace") == 0
    left = {path.name for path in folder.iterdir() if path.suffix != ".lock"}
    assert left == {"synthetic.csv", "synthetic.json"}


@pytest.mark.parametrize("name", ["synthetic.csv", "synthetic.json"])
def test_replace_spares_a_file_that_only_has_a_results_name(name, tmp_path, capsys):
    (tmp_path / name).write_bytes(b"mine")
    assert run(tmp_path, "--replace") == 1
    assert f"{name} is not part of a result" in capsys.readouterr().err
    assert shown(tmp_path) == {name: b"mine"}


def test_a_run_spares_what_others_put_among_its_batches(tmp_path):
    (partial := tmp_path / "synthetic.partial").mkdir()
    (partial / "notes.txt").write_bytes(b"mine")
    assert run(tmp_path) == 0
    assert shown(partial) == {"notes.txt": b"mine"}


@posix
def test_replace_spares_a_result_that_the_folder_links_to(finished, tmp_path):
    before = shown(finished)
    for name in before:
        (tmp_path / name).symlink_to(finished / name)
    assert run(tmp_path, "--replace") == 0
    assert shown(finished) == before != shown(tmp_path)
