"""The chapters and their studies, found from `_toc.yml`.

The chapter `notebooks/NAME.py` has the package `lupi_book.chapters.NAME`, which holds:

- in `__init__.py`, `STUDIES`, from each study's name to its subject, and any `EXTRAS` of lupi's
  that the notebook needs. It imports nothing, so that `lupi --help` is quick;
- in `studies/`, a module for each with its `STUDY`, and in `records/` their results;
- in `arms.py`, `ARMS`, by study, and `LOOKS`;
- in `figures.py`, `OWN_RUNS`, and what the notebook draws;
- if it judges published claims, `CLAIMS` in `claims.py`;
- if it adds to the front page, `FINDINGS` or `gains(folder)` in `finding.py`.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import yaml

from lupi.errors import look_up, needing

if TYPE_CHECKING:
    from lupi_book.runs.study import Study

PACKAGE = Path(__file__).parent
# The book's sources lie inside the package in a wheel, and beside it in a clone.
BUNDLED = PACKAGE / "_sources"
SOURCES = BUNDLED if BUNDLED.is_dir() else PACKAGE.parent


def scripts(sources: Path = SOURCES) -> list[Path]:
    """Return the chapters' notebooks, in the book's order."""
    parts = yaml.safe_load((sources / "_toc.yml").read_bytes())["parts"]
    files = [entry["file"] for part in parts for entry in part["chapters"]]
    return [sources / f"{file}.py" for file in files if file.startswith("notebooks/")]


def declared(chapter: str, module: str, name: str, default: Any = ()) -> Any:
    """Return a name from one of a chapter's modules, or from its package if `module` is ""."""
    package = f"{__package__}.chapters.{chapter}"
    path = f"{package}.{module}" if module else package
    is_there = find_spec(package) and find_spec(path)
    return getattr(import_module(path), name, default) if is_there else default


CHAPTERS = [script.stem for script in scripts()]
CHAPTER_OF = {study: name for name in CHAPTERS for study in declared(name, "", "STUDIES")}
STUDIES: dict[str, str] = {s: declared(name, "", "STUDIES")[s] for s, name in CHAPTER_OF.items()}


def load_study(name: str) -> "Study[Any]":
    """Return the study called `name`, one of `STUDIES`."""
    module = f"{__package__}.chapters.{CHAPTER_OF[name]}.studies.{name.replace('-', '_')}"
    with needing("torch"):
        return cast("Study[Any]", import_module(module).STUDY)


def records_of(study: str) -> Path:
    """Return the folder that holds the study's record."""
    return PACKAGE / "chapters" / CHAPTER_OF[look_up(study, STUDIES, "study")] / "records"
