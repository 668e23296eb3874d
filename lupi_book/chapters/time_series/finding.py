"""What the chapter gives to the front page."""

import pandas as pd

from lupi_book.chapters.time_series import claims
from lupi_book.site.findings import Finding
from lupi_book.site.text import points


def _text(table: pd.DataFrame) -> str:
    few, _ = claims.few_and_many(table[table["horizon"] < 23])
    chain, today = ((few[arm] - few["no_pi"]).mean() for arm in ("lupts", "today"))
    return (
        "**With few rows, privileged time series often beat least squares, and a model without z "
        f"beats both.** For air pollution, the hours between x and y add {points(chain)} points of "
        "R² at two horizons of three, and lose at the third. A line through today's value alone "
        f"adds {points(today)} at those two."
    )


FINDINGS = [
    Finding(
        _text,
        ["lupts-cities"],
        "Air pollution in five cities",
        "Karlsson et al. proved the gain for linear systems, and we confirm that; the controls are "
        "ours.",
    ),
]
