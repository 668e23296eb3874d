"""What the chapter gives to the front page."""

import pandas as pd

from lupi_book.chapters.crowds import claims
from lupi_book.site.findings import Finding
from lupi_book.site.text import points


def _text(table: pd.DataFrame) -> str:
    def largest(arm: str, over: str) -> float:
        return max(scores.gain(arm, over).mean for scores in claims.by_task(table).values())

    tram_gain = max(largest(arm, "no_pi") for arm in claims.TRAMS)
    over_vote, over_one = largest("workers", "linear_vote"), largest("workers", "workers_as_one")
    return (
        "**On three real crowds, we find no clear gain from knowing the worker.** Two tuned forms "
        f"of TRAM add at most {points(tram_gain)} points of accuracy, and every interval includes "
        f"0. A model of the workers beats the majority vote by up to {points(over_vote)}, but "
        f"loses at most {points(over_one)} of that when all workers are taken for one. Our models "
        "are small."
    )


FINDINGS = [
    Finding(_text, ["crowds"], "Does TRAM gain?", "Ours."),
]
