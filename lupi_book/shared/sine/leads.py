"""TRAM's lead over no-PI, as the claims of both chapters judge it. Lower errors are better."""

import pandas as pd

from lupi.evaluation.evidence import interval, typeset
from lupi_book.claims.claim import Judgement, keeps_half
from lupi_book.claims.verdicts import all_exceed, all_of, explained_by
from lupi_book.runs.scores import Scores

ROWS, EPOCHS = 2500, 200
# "No difference" is under a twentieth of the regression's converged error. As a distance from the
# mean of y given x, it is under a hundredth of that function's variance.
ERROR_MARGIN = 0.002
ARMS = ("no_pi", "tram", "tram_zeros")


def while_training(table: pd.DataFrame) -> Scores:
    """Return each run's mean error over epochs 10, 20, ..., 100."""
    return _averaged(table[(table["n"] == ROWS) & table["epochs"].between(10, 100)])


def over_sizes(table: pd.DataFrame) -> Scores:
    """Return the mean final error over the sizes, for each seed that has them all."""
    final = table[table["epochs"] == EPOCHS]
    return _averaged(final[final["seed"] <= final.groupby("n")["seed"].max().min()])


def _averaged(rows: pd.DataFrame) -> Scores:
    runs = [column for column in ("task", "penalty", "seed", "arm") if column in rows]
    return Scores(rows.groupby(runs, dropna=False)[["mse"]].mean().reset_index(), "mse")


def _leads(scores: Scores, **values: float) -> list["pd.Series[float]"]:
    tasks = [scores.where(task=task, **values) for task in scores.table["task"].unique()]
    return [task.of("no_pi") - task.of("tram") for task in tasks]


def _listed(leads: list["pd.Series[float]"]) -> str:
    if len(leads) == 1:
        return f"{interval(leads[0]):+.4f}"
    means = [lead.mean() for lead in leads]
    return f"{typeset(min(means), '+.4f')} to {typeset(max(means), '+.4f')}"


def without_refit(scores: Scores) -> Scores:
    """Keep the rows of a penalty study that score each network's own last layer."""
    return Scores(scores.table[scores.table["penalty"].isna()], scores.column)


def faster_early(released: float, weak: float, table: pd.DataFrame) -> Judgement:
    """Judge TRAM's early lead at the `released` penalty, and whether it needs that penalty."""
    early = while_training(table)
    with_released, with_weak = (_leads(early, penalty=p) for p in (released, weak))
    with_none = _leads(without_refit(early))
    halved = (
        keeps_half(lead, lead - other)
        for others in (with_weak, with_none)
        for lead, other in zip(with_released, others, strict=True)
    )
    return Judgement(
        explained_by(all_exceed(with_released, 0), all_of(*halved)),
        f"over epochs 10 to 100, a lead of {_listed(with_released)} with the released penalty on "
        f"the head, {_listed(with_weak)} with a weak one, and {_listed(with_none)} with no refit",
    )


def no_more_efficient(table: pd.DataFrame) -> Judgement:
    """Judge that TRAM's final lead, averaged over the sizes, is under the margin in every task."""
    leads, final = _leads(over_sizes(table)), Scores(table, "mse").where(epochs=EPOCHS)
    fewest = table["n"].min()
    return Judgement(
        all_exceed([-lead for lead in leads], -ERROR_MARGIN),
        f"a lead of {_listed(leads)} over all sizes, and {_listed(_leads(final, n=fewest))} with "
        f"{fewest} rows",
    )


OVER_SIZES = f"After 200 epochs and averaged over the sizes, TRAM's lead lies below {ERROR_MARGIN}"
BY_THE_PENALTY = (
    "Explained, by the penalty of the refitted head, if more than half of that lead goes both with "
    "a weak penalty and with no refit."
)
