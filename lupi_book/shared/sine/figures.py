"""The own runs, the panels and the table that the two chapters on the corrupted sine wave share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lupi.evaluation.evidence import Interval, interval
from lupi_book.runs.scores import Scores
from lupi_book.shared.sharing_arms import SHARING_LOOKS
from lupi_book.shared.sine import truth
from lupi_book.shared.sine.training import DRAWN_COLUMNS, DRAWN_X, TEST_X
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import Axis, OwnRun

FLOOR: dict[str, Any] = {"color": "0.35", "linestyle": ":", "linewidth": 1.4, "zorder": 3}
ERROR = "error against the clean function"
# So that a reader's `sizes` and `seeds` apply to the curves, which the record treats apart.
SMALL = {"sizes": [2500], "curve_size": None, "curve_seeds": None}


def own_curves(study: str, small: Mapping[str, Any]) -> OwnRun:
    """Follow the error through training, with a panel for each task and size."""
    arms = only(SHARING_LOOKS, "no_pi", "tram", "tram_zeros", "pi_head_at_0")
    # With a z of less than full quality, those rows are not all uncorrupted.
    arms["uncorrupted"] = SHARING_LOOKS["uncorrupted"]._replace(
        label="no-PI on the rows with z = 0"
    )
    return OwnRun(
        study=study,
        small={**SMALL, "arms": ["no_pi", "tram", "tram_zeros", "uncorrupted"], **small},
        shows="Squared error against the clean function, through training. Lower is better. "
        "The dots are geometric means, and the table has ordinary ones.",
        column="mse",
        measure="error",
        arms=arms,
        contrast=("no_pi", "tram"),
        against=Axis("epochs", "epochs"),
        panels="case",
        panel_title=_title,
        rows=lambda rows: _with_cases(rows, "task", "n"),
        summary=_geometric,
        log_measure=True,
        digits=4,
    )


def own_penalties(study: str, small: Mapping[str, Any]) -> OwnRun:
    """Set the error against the head's penalty, with a panel for each task, size and epoch."""
    arms = ["no_pi", "tram", "tram_zeros"]
    return OwnRun(
        study=study,
        small={**SMALL, "arms": arms, **small},
        shows="Squared error against the clean function, for each penalty of the refitted head.",
        column="mse",
        measure="error",
        arms=only(SHARING_LOOKS, *arms),
        contrast=("no_pi", "tram"),
        against=Axis("penalty", "penalty"),
        panels="case",
        panel_title=_title,
        rows=lambda rows: _with_cases(rows.dropna(subset="penalty"), "task", "n", "epochs"),
        digits=4,
    )


def _geometric(errors: "pd.Series[float]") -> Interval:
    # With few seeds an ordinary interval reaches below 0, which a log scale cannot show.
    logs = interval(np.log(errors))
    return Interval(*np.exp([logs.mean, logs.low, logs.high]))


def _with_cases(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    # Padded, so that the panels sort by number.
    values = rows[list(columns)].itertuples(index=False)
    return rows.assign(case=[" ".join(f"{value:>7}" for value in case) for case in values])


def _title(case: str) -> str:
    task, n, *epochs = case.split()
    bot = [] if task == "regression" else [task_name(task)]
    # With an epoch, the title has no room for more.
    where = f"n={n}, epoch {epochs[0]}" if epochs else f"{int(n):,} rows"
    return ", ".join([*bot, where])


def task_name(task: str) -> str:
    return task.replace("bernoulli", "Bernoulli")


def draw_truth(ax: Axes, task: str) -> None:
    """Draw the clean function and the mean of y given x."""
    clean = truth.clean(task, TEST_X)
    ax.plot(TEST_X, clean, color="0.8", linewidth=4, label="clean function", zorder=1)
    ax.plot(TEST_X, truth.conditional_mean(task, TEST_X), label="E[y | x]", **FLOOR)


def draw_fits(ax: Axes, rows: pd.DataFrame, arms: Iterable[str]) -> None:
    """Draw each arm's fitted function, averaged over the seeds in `rows`."""
    for arm in arms:
        arm_rows = rows[rows["arm"] == arm]
        fit = {
            x: interval(arm_rows[column]) for x, column in zip(DRAWN_X, DRAWN_COLUMNS, strict=True)
        }
        plots.curve(ax, SHARING_LOOKS[arm], fit, marker="")


def draw_errors(ax: Axes, scores: Scores, axis: str, arms: Iterable[str]) -> None:
    """Draw each arm's error along "epochs" or "n", and the error of the exact mean of y."""
    values = sorted(scores.table[axis].unique())
    for arm in arms:
        errors = {value: scores.mean(arm, **{axis: value}) for value in values}
        plots.curve(ax, SHARING_LOOKS[arm], errors, markersize=3)
    floor = truth.error_floor(scores.table["task"].iloc[0])
    ax.axhline(floor, label="error of E[y | x]", **FLOOR)
    if axis == "n":
        plots.log_axis(ax, [100, 1000, 10_000], "training rows n")
    else:
        ax.set_xlabel("epochs")


def draw_leads(ax: Axes, early: Scores) -> None:
    """Draw the lead of each form of TRAM over no-PI, against the penalty of the refitted head."""
    penalties = sorted(early.table["penalty"].dropna().unique())
    for arm in ("tram_zeros", "tram_shuffled", "tram"):
        plots.curve(
            ax, SHARING_LOOKS[arm], {p: early.gain("no_pi", arm, penalty=p) for p in penalties}
        )
    ax.axhline(0, color=SHARING_LOOKS["no_pi"].colour, linewidth=1)
    plots.log_axis(ax, penalties, "penalty of the head")


def error_parts(rows: pd.DataFrame, arm: str) -> dict[str, str]:
    """Split an arm's error into the closed form, its distance from E[y | x], and the cross term."""
    floor = truth.error_floor(rows["task"].iloc[0])
    error, distance = (Scores(rows, column).of(arm) for column in ("mse", "mse_to_mean"))
    return {
        "Model": SHARING_LOOKS[arm].label,
        "Error": f"{interval(error):.4f}",
        "Closed form": f"{floor:.4f}",
        "Distance": f"{distance.mean():.4f}",
        "Cross term": f"{interval(error - floor - distance):+.4f}",
    }
