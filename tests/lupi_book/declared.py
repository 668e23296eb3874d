"""What `chapters/test_NAME.py` declares for the tests that go over all chapters.

- `MADE_UP`: for each claim, changes to its record that meet its rule, fail it, and explain it.
- `BREAKAGES`: ways to break the chapter's own code, by name.
- `NOTICED_BY`: the breakages that each check of its studies, or a unit test, must notice.
"""

from importlib import import_module

from lupi_book.contents import CHAPTERS


def from_every_chapter(name):
    modules = (import_module(f"tests.lupi_book.chapters.test_{chapter}") for chapter in CHAPTERS)
    pairs = [pair for module in modules for pair in getattr(module, name, {}).items()]
    assert len(dict(pairs)) == len(pairs), f"Two chapters have one key in {name}."
    return dict(pairs)
