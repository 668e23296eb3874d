"""The book's folder: `source` is scratch space, and `html` is only ever swapped whole."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lupi.errors import LupiError
from lupi_book.runs.lock import exclusive_lock
from lupi_book.site.wheel import PACKAGES

MARKER = ".lupi-book"
LAST_BOOK = ".last-html"


@contextmanager
def fresh_scratch(out: Path, sources: Path) -> Iterator[Path]:
    """Lock `out` for one build, and yield its empty `source` folder."""
    _check(out, sources)
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
    with exclusive_lock(out, "book"):
        _restore_or_discard_last(out)  # a build may have been killed in the middle of `publish`
        scratch = out / "source"
        if scratch.exists():
            shutil.rmtree(scratch)
        scratch.mkdir()
        yield scratch


def publish(built: Path, out: Path) -> None:
    """Move `built` to `out`/html.

    A rename cannot replace a folder that holds files, so the last book is moved away first.
    """
    try:
        if (out / "html").exists():
            (out / "html").rename(out / LAST_BOOK)
        built.rename(out / "html")
    finally:
        _restore_or_discard_last(out)


def _restore_or_discard_last(out: Path) -> None:
    """Put the last book back if no other has taken its place, and else discard it."""
    html, last = out / "html", out / LAST_BOOK
    if not last.exists():
        return
    if not html.exists():
        last.rename(html)
        return
    # People add a CNAME or a .git to publish the book. Sphinx's own folders start with "_".
    for added in list(last.glob("[!_]*")):
        if not (html / added.name).exists():
            added.rename(html / added.name)
    shutil.rmtree(last)


def _check(out: Path, sources: Path) -> None:
    if out.exists() and any(out.iterdir()) and not (out / MARKER).exists():
        raise LupiError(f"{out} holds files that are not the book's. Choose an empty --out folder.")
    inputs = [sources / "book", sources / "notebooks", *PACKAGES]
    for folder in inputs:
        if _within(out, folder):
            raise LupiError(f"The book is built from {folder}. Choose an --out folder outside it.")
    for replaced in (out / "source", out / "html"):
        if replaced.is_symlink():
            raise LupiError(f"The build replaces {replaced}, which is a link. Link {out} instead.")
        # A full run writes its results into the working folder.
        for folder in (*inputs, Path.cwd()):
            if _within(folder, replaced):
                raise LupiError(f"The build replaces {replaced}, and with it {folder}.")


def _within(path: Path, folder: Path) -> bool:
    # Compare the files and not their names, which may differ in case on macOS.
    places = (path.resolve(), *path.resolve().parents)
    return folder.exists() and any(place.exists() and place.samefile(folder) for place in places)
