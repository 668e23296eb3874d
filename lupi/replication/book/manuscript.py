"""The book's sources, which lie beside the package in a clone and inside it in a wheel."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from lupi.errors import LupiError

PACKAGE = Path(__file__).parents[2]
BUNDLED = PACKAGE / "_manuscript"
MANUSCRIPT = BUNDLED if BUNDLED.is_dir() else PACKAGE.parent
TOP_LEVEL_FILES = (
    "_config.yml",
    "_toc.yml",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    "LICENSE-BOOK",
)


def chapters(manuscript: Path = MANUSCRIPT) -> list[Path]:
    """Return the chapters' scripts, in the order of the table of contents."""
    parts = yaml.safe_load((manuscript / "_toc.yml").read_bytes())["parts"]
    files = [entry["file"] for part in parts for entry in part["chapters"]]
    return [manuscript / f"{file}.py" for file in files if file.startswith("notebooks/")]


def build_wheel(folder: Path) -> Path:
    """Pack the lupi that is running, with no network, and return the wheel."""
    with tempfile.TemporaryDirectory() as clone:
        shutil.copytree(PACKAGE, Path(clone, "lupi"), ignore=shutil.ignore_patterns(BUNDLED.name))
        for name in ("book", "notebooks"):
            shutil.copytree(MANUSCRIPT / name, Path(clone, name))
        for name in TOP_LEVEL_FILES:
            shutil.copy(MANUSCRIPT / name, clone)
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
