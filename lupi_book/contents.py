"""The chapters and their studies, found from `_toc.yml`.

The chapter `notebooks/NAME.py` has the package `lupi_book.chapters.NAME`, which holds:

- in `__init__.py`, `STUDIES`, from each study's name to its subject, and any `EXTRAS` of lupi's
  that the notebook needs. It imports nothing, so that `lupi --help` is quick;
- in `studies/`, a module for each with its `STUDY`, and in `records/` their results;
- in `arms.py`, `ARMS`, by study, and `LOOKS`;
- in `figures.py`, `OWN_RUNS`, and what the notebook draws;
- if it judges published claims, `CLAIMS` in `claims.py`, and perhaps `ON_NATURAL_DATA`;
- if it adds to the front page, `FINDINGS` or `gains(folder)` in `finding.py`.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import yaml

from lupi.errors import LupiError, look_up, needing

if TYPE_CHECKING:
    from lupi_book.runs.study import Study

PACKAGE = Path(__file__).parent
# The book's sources lie inside the package in a wheel, and beside it in a clone.
BUNDLED = PACKAGE / "_sources"
SOURCES = BUNDLED if BUNDLED.is_dir() else PACKAGE.parent
REQUIRED = object()


def scripts(sources: Path = SOURCES) -> list[Path]:
    """Return the chapters' notebooks, in the book's order."""
    parts = yaml.safe_load((sources / "_toc.yml").read_bytes())["parts"]
    files = [entry["file"] for part in parts for entry in part["chapters"]]
    return [sources / f"{file}.py" for file in files if file.startswith("notebooks/")]


def has(chapter: str, module: str) -> bool:
    """Whether the chapter has one of the modules that it may do without."""
    return find_spec(f"{__package__}.chapters.{chapter}.{module}") is not None


def declared(chapter: str, module: str, name: str, default: Any = REQUIRED) -> Any:
    """Return a name from one of a chapter's modules, or from its package if `module` is ""."""
    path = f"{__package__}.chapters.{chapter}.{module}".rstrip(".")
    found = getattr(import_module(path), name, default) if find_spec(path) else default
    if found is REQUIRED:
        file = module.replace(".", "/") or "__init__"
        raise LupiError(f"lupi_book/chapters/{chapter}/{file}.py must declare {name}.")
    return found


def chapter_of(chapters: list[str]) -> dict[str, str]:
    """Return the chapter of each study."""
    found: dict[str, str] = {}
    for chapter in chapters:
        for study in declared(chapter, "", "STUDIES"):
            if found.setdefault(study, chapter) != chapter:
                raise LupiError(f"Both {found[study]} and {chapter} have a study called {study}.")
    return found


CHAPTERS = [script.stem for script in scripts()]
CHAPTER_OF = chapter_of(CHAPTERS)
STUDIES: dict[str, str] = {s: declared(name, "", "STUDIES")[s] for s, name in CHAPTER_OF.items()}


def load_study(name: str) -> "Study[Any]":
    """Return the study called `name`, one of `STUDIES`."""
    with needing("torch"):
        study = declared(CHAPTER_OF[name], f"studies.{name.replace('-', '_')}", "STUDY")
    if study.name != name:  # or it would be written over the other's results
        raise LupiError(f"The module of the study {name} names its STUDY {study.name}.")
    return cast("Study[Any]", study)


def records_of(study: str) -> Path:
    """Return the folder that holds the study's record."""
    return PACKAGE / "chapters" / CHAPTER_OF[look_up(study, STUDIES, "study")] / "records"
