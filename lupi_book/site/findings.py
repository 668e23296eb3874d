"""The chapters' findings, as the front page gives them. Run it for those of the README."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from myst_parser.mdit_to_docutils.base import default_slugify

from lupi_book.contents import CHAPTERS, declared
from lupi_book.runs.results import read_result

CONFIRMED = "Provodin et al.'s finding, confirmed"


class Finding(NamedTuple):
    """Its text, from the tables of `studies`; the section that shows it; and who is credited.

    The text starts with its headline, in bold.
    """

    text: Callable[..., str]
    studies: Sequence[str]
    section: str
    credit: str
    in_readme: bool = False


def by_chapter() -> list[tuple[str, Finding]]:
    return [(name, each) for name in CHAPTERS for each in declared(name, "finding", "FINDINGS", ())]


def findings(folder: Path | None = None) -> str:
    """Return them as a Markdown list, with figures from the results in `folder` or the records."""
    return "\n".join(
        _item(each, f"../notebooks/{name}.ipynb#{default_slugify(each.section)}", folder)
        for name, each in by_chapter()
    )


def for_the_readme() -> str:
    """Its reader may have no built book, so these link to the scripts."""
    chosen = [(name, each) for name, each in by_chapter() if each.in_readme]
    return "\n".join(_item(each, f"notebooks/{name}.py", None) for name, each in chosen)


def _item(finding: Finding, link: str, folder: Path | None) -> str:
    text = finding.text(*(read_result(study, folder).table for study in finding.studies))
    headline, rest = text.removeprefix("**").split("**", 1)
    return textwrap.fill(
        f"[**{headline}**]({link}){rest} *{finding.credit}*",
        100,
        initial_indent="- ",
        subsequent_indent="  ",
        break_on_hyphens=False,
    )


if __name__ == "__main__":
    print(for_the_readme())
