"""Markdown for the book's pages."""

import re
from collections.abc import Iterable, Mapping

from lupi.evaluation.evidence import typeset


def table(rows: Iterable[Mapping[str, object]]) -> str:
    """Return a Markdown table whose header is the first row's keys."""
    rows = list(rows)
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    return "\n".join(f"| {' | '.join(map(_cell, line))} |" for line in lines)


def _cell(value: object) -> str:
    # A bar, as in P(y | x), would end the cell. Those that `plain` escaped are left alone.
    return re.sub(r"(?<!\\)\|", r"\\|", str(value))


def plain(text: str) -> str:
    """Escape text, such as a path or a server's answer, so that Markdown shows it as it is."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def points(accuracy: float) -> str:
    """Return a difference of accuracies in percentage points."""
    return typeset(100 * accuracy, ".1f")
