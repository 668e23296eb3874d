"""A slip in a new chapter's folder is named, and harms no other chapter."""

import sys

import pytest

from lupi.errors import LupiError
from lupi_book import chapters, contents
from lupi_book.claims.scoreboard import claims_of
from lupi_book.site.chapter import own_runs
from tests.paths import CLONE

COPIED_STUDY = "from lupi_book.chapters.theory.studies.oracle_slacks import STUDY"


@pytest.fixture
def trial(tmp_path, monkeypatch):
    monkeypatch.setattr(chapters, "__path__", [*chapters.__path__, str(tmp_path)])
    (tmp_path / "trial" / "studies").mkdir(parents=True)
    yield tmp_path / "trial"
    for name in [name for name in sys.modules if name.startswith("lupi_book.chapters.trial")]:
        del sys.modules[name]


def test_a_chapter_with_no_folder():
    with pytest.raises(LupiError, match=r"absent/__init__\.py must declare STUDIES"):
        contents.chapter_of(["absent"])


def test_a_study_with_the_name_of_another(trial):
    (trial / "__init__.py").write_text("STUDIES = {'mnist': ''}")
    with pytest.raises(LupiError, match="Both mnist and trial have a study called mnist"):
        contents.chapter_of(["mnist", "trial"])


def test_a_copied_study_that_kept_its_name(trial, monkeypatch):
    (trial / "studies" / "gain.py").write_text(COPIED_STUDY)
    monkeypatch.setitem(contents.CHAPTER_OF, "gain", "trial")
    with pytest.raises(LupiError, match="names its STUDY oracle-slacks"):
        contents.load_study("gain")


def test_a_missing_module_or_name(trial, monkeypatch):
    (trial / "claims.py").write_text("CLAIM = []")
    monkeypatch.setattr("lupi_book.site.chapter.CHAPTERS", ["trial"])
    with pytest.raises(LupiError, match=r"trial/claims\.py must declare CLAIMS"):
        claims_of("trial")
    with pytest.raises(LupiError, match=r"trial/figures\.py must declare OWN_RUNS"):
        own_runs("trial")


def test_every_folder_of_code_is_a_package():
    """import-linter passes over one that is not."""
    folders = {
        path.parent for name in ("lupi", "lupi_book") for path in (CLONE / name).rglob("*.py")
    }
    assert [folder for folder in folders if not (folder / "__init__.py").exists()] == []
