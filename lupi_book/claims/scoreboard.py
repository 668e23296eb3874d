"""Every chapter's claims, judged."""

from pathlib import Path

from lupi_book.claims.claim import Claim
from lupi_book.contents import CHAPTERS, declared, has
from lupi_book.runs.results import read_result


def claims_of(chapter: str) -> tuple[Claim, ...]:
    return tuple(declared(chapter, "claims", "CLAIMS")) if has(chapter, "claims") else ()


def scoreboard(folder: Path | None = None, chapter: str | None = None) -> list[dict[str, str]]:
    """Judge every claim, or one chapter's, from the records or from the results in `folder`."""
    chosen = [(name, c) for name in CHAPTERS if chapter in (None, name) for c in claims_of(name)]
    tables = {study: read_result(study, folder).table for study in {c.study for _, c in chosen}}
    entries = []
    for name, claim in chosen:
        verdict, measured = claim.judged(tables[claim.study])
        entries.append(
            {
                "id": claim.id,
                "source": claim.source,
                "quote": claim.quote,
                "statement": claim.statement,
                "published": claim.published,
                "measured": measured,
                "verdict": verdict.value,
                "rule": claim.rule,
                "departure": claim.departure,
                "study": claim.study,
                "chapter": name,
            }
        )
    return entries
