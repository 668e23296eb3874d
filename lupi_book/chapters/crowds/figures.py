"""Crowds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.evaluation.evidence import Interval
from lupi_book.chapters.crowds.arms import LOOKS
from lupi_book.runs.scores import Scores
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import OwnRun
from lupi_book.site.text import table

ByTask = Mapping[str, Scores]


class Size(NamedTuple):
    items: int
    classes: int
    workers: int
    labels: int
    test_items: int


# The page must be built without the data too. A test compares these with the files.
SIZES = {
    "music": Size(700, 10, 44, 2945, 299),
    "labelme": Size(1000, 8, 59, 2547, 1186),
    "sentiment": Size(4999, 2, 203, 27_746, 5661),
}
SHOWN = ("no_pi", "tram", "tram_shuffled", "workers", "workers_shuffled", "workers_as_one")


def _own_run(study: str, small: Mapping[str, object], *arms: str) -> OwnRun:
    return OwnRun(
        study=study,
        small={"tasks": ["music"], "seeds": 6, "penalties": [0.1, 0.01], **small},
        shows="Accuracy on the gold test labels, whose own luck the bars leave out. The vote and "
        "the models of the workers are logistic regressions.",
        column="accuracy",
        measure="test accuracy",
        arms=only(LOOKS, *arms),
        contrast=("workers", "workers_as_one") if "workers" in arms else None,
        panels="task",
        rows=lambda results: results[results["chosen_by"] == "gold"],
    )


OWN_RUNS = [
    _own_run("crowds", {"steps": [100, 200, 400], "decays": [2]}, *SHOWN, "linear_vote"),
    _own_run("crowds-pooled", {}, "pooled"),
]


def in_points(value: Interval) -> Interval:
    return Interval(100 * value.mean, 100 * value.low, 100 * value.high)


def gains(scores: ByTask, arm: str, over: str) -> dict[str, Interval]:
    """Return each task's gain, in points."""
    return {task: in_points(each.gain(arm, over)) for task, each in scores.items()}


def listed(values: Mapping[str, Interval]) -> str:
    *first, last = (f"{value:.1f} on {task}" for task, value in values.items())
    return f"{', '.join(first)} and {last}"


def sizes() -> str:
    return table(
        {"": field.replace("_", " "), **{task: f"{size[at]:,}" for task, size in SIZES.items()}}
        for at, field in enumerate(Size._fields)
    )


def percentages(scores: ByTask, column: str, arms: Mapping[str, str]) -> str:
    """Return a table of means over the seeds. `arms` gives each row's title."""

    def mean(rows: pd.DataFrame) -> str:
        return f"{100 * rows[column].mean():.1f}"

    return table(
        {"": title, **{task: mean(each.where(arm=arm).table) for task, each in scores.items()}}
        for arm, title in arms.items()
    )


def draw_gains(scores: ByTask, arms: Sequence[str], over: str, label: str) -> None:
    """Draw a panel for each task, each on its own scale."""
    _, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 0.9 + 0.3 * len(arms)))
    panels = {t: {arm: in_points(s.gain(arm, over)) for arm in arms} for t, s in scores.items()}
    plots.forests(axes, panels, "", LOOKS)
    axes[1].set_xlabel(f"gain over {label}, in points")
    plt.show()


def draw_matrices(titles: Sequence[str], true: Array, found: Array) -> None:
    """Draw confusion matrices, indexed by worker, true class and label."""
    _, grid = plt.subplots(2, len(titles), sharex=True, sharey=True, figsize=(6.5, 4.4))
    for axes, matrices, kind in zip(grid, (true, found), ("true", "estimated"), strict=True):
        for ax, title, matrix in zip(axes, titles, matrices, strict=True):
            ax.imshow(matrix, cmap="Blues", vmin=0, vmax=1)
            ax.set(title=f"{title}: {kind}", xticks=range(len(matrix)), yticks=range(len(matrix)))
            ax.grid(False)
            for (row, column), chance in np.ndenumerate(matrix):
                colour = "white" if chance > 0.6 else "black"
                ax.text(column, row, f"{chance:.2f}", ha="center", va="center", color=colour)
        axes[0].set_ylabel("true class")
    for ax in grid[1]:
        ax.set_xlabel("label given")
    plt.show()
