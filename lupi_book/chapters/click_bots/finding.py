"""What the chapter gives to the front page."""

from collections.abc import Iterator
from pathlib import Path

from lupi_book.chapters.click_bots import claims
from lupi_book.shared.sine.head_start import head_start
from lupi_book.site.overview import Gain


def gains(folder: Path | None) -> Iterator[Gain]:
    yield head_start("click-bots", "bots", claims.RELEASED_PENALTY, claims.WEAK_PENALTY, folder)
