"""What the chapter gives to the front page."""

from collections.abc import Iterator
from pathlib import Path

from lupi_book.chapters.knowledge_transfer import claims
from lupi_book.chapters.knowledge_transfer.arms import LOOKS
from lupi_book.runs.results import read_result
from lupi_book.site.overview import Gain, controls


def gains(folder: Path | None) -> Iterator[Gain]:
    errors = claims.many_rows(read_result("knowledge-transfer", folder).table)
    wine = errors.where(task="wine")
    yield Gain(
        "Knowledge transfer on Wine, its best of three tables†",
        "knowledge_transfer.ipynb#on-three-tables",
        wine.of("transfer"),
        wine.of("svm"),
        controls(wine, LOOKS, *claims.CONTROLS["transfer"]),
        controls(wine, LOOKS, "svm_linear"),
    )
