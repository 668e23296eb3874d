"""What a build may delete, and what a failed one leaves."""

import os
import shutil

import pytest

from lupi.cli import main
from lupi.errors import LupiError
from lupi_book.contents import SOURCES
from lupi_book.site import build as build_module
from lupi_book.site.folder import LAST_BOOK, MARKER, fresh_scratch, publish


def put(path, content=b"mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def files(folder):
    paths = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture
def out(tmp_path):
    """The folder of an earlier build."""
    put(tmp_path / "out" / MARKER, b"")
    for name in ("html/index.html", "html/_downloads/old.whl", "source/_toc.yml"):
        put(tmp_path / "out" / name, b"old")
    return tmp_path / "out"


@pytest.fixture
def sources(tmp_path):
    put(tmp_path / "clone" / "book" / "index.md", b"# Front\n[A dead link](nowhere.md)\n")
    put(tmp_path / "clone" / "_toc.yml", b"{format: jb-book, root: book/index}")
    shutil.copy(SOURCES / "_config.yml", tmp_path / "clone")
    return tmp_path / "clone"


def test_a_new_book_keeps_what_was_added_to_publish_the_last(out, sources):
    for name in ("notes.txt", "html/CNAME", "html/.git/HEAD"):
        put(out / name)
    with fresh_scratch(out, sources) as source:
        assert list(source.iterdir()) == []
        put(source / "built" / "index.html", b"new")
        publish(source / "built", out)
    assert files(out / "html") == {"index.html": b"new", "CNAME": b"mine", ".git/HEAD": b"mine"}
    assert {path.name for path in out.glob("[!.]*")} == {"html", "source", "notes.txt"}
    assert not (out / LAST_BOOK).exists()


@pytest.mark.slow
def test_failed_typesetting_keeps_the_last_book(out, sources, monkeypatch):
    before = files(out / "html")
    monkeypatch.setattr(build_module, "scripts", lambda sources: [])
    monkeypatch.setattr(build_module, "write_generated", lambda target, statuses, folder: None)
    with pytest.raises(LupiError, match=r"(?s)Jupyter Book failed.*nowhere\.md"):
        build_module.build(out, "check", "cpu", "https://github.com/OWNER/NAME", sources)
    assert files(out / "html") == before


def test_a_failed_swap_puts_the_last_book_back(out):
    before = files(out)
    with pytest.raises(FileNotFoundError):
        publish(out / "never built", out)
    assert files(out) == before


def test_the_next_build_restores_a_book_that_a_kill_left_aside(out, sources):
    before = files(out / "html")
    (out / "html").rename(out / LAST_BOOK)
    with fresh_scratch(out, sources):
        assert files(out / "html") == before


def test_two_builds_do_not_share_a_folder(out, sources):
    with fresh_scratch(out, sources) as source:
        put(source / "page.md")
        with pytest.raises(LupiError, match="Another process"), fresh_scratch(out, sources):
            pass
        assert files(source) == {"page.md": b"mine"}


@pytest.mark.parametrize(
    ("folder", "message"),
    [(".", "not the book's"), ("book", "not the book's"), ("book/new", "is built from")],
)
def test_the_sources_is_no_place_for_the_book(folder, message, sources):
    before = files(sources)
    with pytest.raises(LupiError, match=message):
        build_module.build(sources / folder, "check", "cpu", sources=sources)
    assert files(sources) == before


def test_a_folder_of_other_files_is_refused(tmp_path, capsys):
    put(tmp_path / "source" / "thesis.tex")
    assert main(["book", "--out", str(tmp_path)]) == 1
    assert "not the book's" in capsys.readouterr().err
    assert files(tmp_path) == {"source/thesis.tex": b"mine"}


def test_a_build_never_deletes_the_folder_that_it_reads_or_runs_in(out, sources, monkeypatch):
    inside = shutil.copytree(sources, out / "source" / "clone")
    before = files(out)
    with pytest.raises(LupiError, match="and with it"):
        build_module.build(out, "check", "cpu", sources=inside)
    monkeypatch.chdir(out / "html")
    with pytest.raises(LupiError, match="and with it"):
        build_module.build(out, "full", "cpu", sources=sources)
    assert files(out) == before


@pytest.mark.skipif(os.name != "posix", reason="links need a privilege on Windows")
@pytest.mark.parametrize("name", ["html", "source"])
def test_a_link_to_another_folder_is_refused(name, out, sources, tmp_path):
    site = (out / name).rename(tmp_path / "site")
    (out / name).symlink_to(site)
    before = files(site)
    with pytest.raises(LupiError, match="which is a link"):
        build_module.build(out, "check", "cpu", sources=sources)
    assert files(site) == before
