"""Packing the lupi that is running, with the book's sources, for readers to download."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lupi.errors import LupiError
from lupi_book.contents import BUNDLED, PACKAGE, SOURCES

PACKAGES = (PACKAGE.with_name("lupi"), PACKAGE)
TOP_LEVEL_FILES = (
    "_config.yml",
    "_toc.yml",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    "LICENSE-BOOK",
)


def build_wheel(folder: Path) -> Path:
    """Pack the lupi that is running, with no network, and return the wheel."""
    with tempfile.TemporaryDirectory() as clone:
        for package in PACKAGES:
            shutil.copytree(
                package, Path(clone, package.name), ignore=shutil.ignore_patterns(BUNDLED.name)
            )
        for name in ("book", "notebooks"):
            shutil.copytree(SOURCES / name, Path(clone, name))
        for name in TOP_LEVEL_FILES:
            shutil.copy(SOURCES / name, clone)
        script = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
        run_python(script, Path(clone), "The wheel could not be built")
        [wheel] = Path(clone, "dist").glob("*.whl")
        return Path(shutil.copy(wheel, folder))


def run_python(script: str, folder: Path, failure: str) -> None:
    """Run a build tool in `folder`, with UTF-8 for its files and messages in any locale."""
    command = [sys.executable, "-X", "utf8", "-c", script]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace", check=False
    )
    if done.returncode:
        raise LupiError(f"{failure}:\n{done.stderr}")
