"""Leads on the three small tables. A lead is how much lower a test error is."""

import pandas as pd

from lupi.evaluation.evidence import Interval, typeset
from lupi_book.runs.scores import Scores

TASKS = ("ionosphere", "ring", "wine")
IN_ORDER = "on Ionosphere, Ring and Wine"


def over_sizes(table: pd.DataFrame) -> Scores:
    """Return each seed's mean error over the training sizes: the area under its learning curve."""
    runs = [column for column in ("task", "kernel", "seed", "arm") if column in table]
    return Scores(table.groupby(runs)[["error"]].mean().reset_index(), "error")


def listed(leads: list[Interval]) -> str:
    return ", ".join(typeset(lead.mean, "+.3f") for lead in leads)
