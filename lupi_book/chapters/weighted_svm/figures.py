"""Weighted SVMs."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.evaluation.evidence import Interval
from lupi_book.chapters.weighted_svm.arms import LOOKS
from lupi_book.chapters.weighted_svm.claims import FLAG_TASKS
from lupi_book.runs.scores import Scores
from lupi_book.shared.svm.figures import ROWS, by_task_and_kernel
from lupi_book.shared.svm.tables import NAMES
from lupi_book.site import plots
from lupi_book.site.looks import BLUE, PINK, Look, only
from lupi_book.site.own_run import Axis, OwnRun
from lupi_book.site.text import table


def _largest_differences(rows: pd.DataFrame) -> pd.DataFrame:
    """Take logarithms before the mean, or the intervals would reach below 0."""
    runs = by_task_and_kernel(rows).groupby(["case", "gamma", "arm", "seed"])
    largest = runs["w_difference"].max().clip(lower=np.finfo(float).eps)
    return largest.map(np.log10).reset_index()


OWN_RUNS = [
    OwnRun(
        study="weighted-svm",
        # The finer SVM is not drawn, so it need not be tuned.
        small={"tasks": ["wine", "wine-flags"], "sizes": [20, 60], "seeds": 5, "fine_costs": [1]},
        shows="Test error against the number of training rows. Only a task that has flags for "
        "easy and hard rows has costs by flag.",
        column="error",
        measure="test error",
        arms=only(LOOKS, "svm", "margin", "margin_shuffled", "flags", "flags_shuffled"),
        contrast=("svm", "margin"),
        against=ROWS,
        panels="task",
        panel_title=NAMES.__getitem__,
    ),
    OwnRun(
        study="learnt-weights",
        small={"tasks": ["outliers-20"], "sizes": [20, 40], "seeds": 5},
        shows="Test error with costs that a teacher has learnt, against the number of training "
        "rows.",
        column="error",
        measure="test error",
        arms=only(LOOKS, "svm", "svm_plus", "weights", "weights_shuffled", "weights_self"),
        contrast=("svm", "weights"),
        against=ROWS,
        panels="task",
        panel_title=lambda task: NAMES.get(task, task.replace("-", " at distance ")),
    ),
    OwnRun(
        study="svm-equivalence",
        small={"tasks": ["wine"], "kernels": ["rbf"], "seeds": 5},
        shows="The largest difference between the decision values of SVM+ and of a weighted SVM, "
        "the intercept aside, over the test rows and the values of C. At −6 it is one millionth.",
        column="w_difference",
        measure="log₁₀ of the difference",
        arms={
            "multipliers": Look("costs α + β", BLUE),
            "multipliers_shuffled": Look("the same costs, shuffled", PINK, "--"),
        },
        against=Axis("gamma", "γ"),
        panels="case",
        rows=_largest_differences,
    ),
]


def draw_outliers(errors: Mapping[int, Mapping[str, Interval]]) -> None:
    _, axes = plt.subplots(1, len(errors), sharey=True, sharex=True, figsize=(7.5, 3.2))
    plots.forests(
        axes, {f"Distance {far}": arms for far, arms in errors.items()}, "test error", LOOKS
    )
    plt.show()


def draw_costs(push: Array, costs: Mapping[str, Array]) -> None:
    _, axes = plt.subplots(1, len(costs), sharex=True)
    for ax, (arm, row_costs) in zip(axes, costs.items(), strict=True):
        ax.scatter(push, row_costs, s=16, c=LOOKS[arm].colour, lw=0)
        ax.axhline(1, color="0.3", linestyle=":")
        ax.set(title=LOOKS[arm].label, xlabel="push toward the wrong class")
        ax.set_ylabel("cost $c_i$")
    plt.show()


def flags_table(few: Scores, areas: Scores) -> str:
    return table(
        {
            "Lead of costs by flag over": LOOKS[arm].label,
            **{
                f"{NAMES[task]}, {sizes}": f"{scores.gain(arm, 'flags', task=task):+.3f}"
                for task in FLAG_TASKS
                for sizes, scores in {"few rows": few, "all sizes": areas}.items()
            },
        }
        for arm in ["svm", "svm_fine", "flags_shuffled", "svm_plus"]
    )


def draw_margin_leads(areas: Scores) -> None:
    figure, ax = plt.subplots(figsize=(7.5, 3.3))
    for offset, arm, fill in [(-0.12, "margin", "full"), (0.12, "margin_shuffled", "none")]:
        leads = [areas.gain("svm", arm, task=task) for task in NAMES]
        ax.errorbar(
            [lead.mean for lead in leads],
            np.arange(len(leads)) + offset,
            xerr=[lead.high - lead.mean for lead in leads],
            fmt="o",
            ms=6,
            fillstyle=fill,
            color=LOOKS[arm].colour,
            label=LOOKS[arm].label,
        )
    ax.axvline(0, color="0.3")
    ax.set_yticks(range(len(NAMES)), NAMES.values())
    ax.set(ylim=(len(NAMES) - 0.5, -0.5), xlabel="lead over the SVM")
    plots.legend(figure)
    plt.show()
