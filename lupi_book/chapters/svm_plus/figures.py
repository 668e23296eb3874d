"""SVM+."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.evaluation.evidence import Interval
from lupi.methods.svm_plus import SVMPlus
from lupi_book.chapters.svm_plus.arms import LOOKS
from lupi_book.runs.scores import Scores
from lupi_book.shared.svm.figures import ROWS, by_task_and_kernel, learning_curves
from lupi_book.shared.svm.leads import TASKS
from lupi_book.shared.svm.tables import NAMES
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import Axis, OwnRun
from lupi_book.site.text import table


def _by_task_and_cost(rows: pd.DataFrame) -> pd.DataFrame:
    """Repeat the soft margin at every γ, and the hard margin at every C too."""
    soft, hard = (rows[rows["arm"] == arm].drop(columns="gamma") for arm in ("svm", "hard_margin"))
    plus = rows.dropna(subset="gamma")
    pairs = plus[["C", "gamma"]].drop_duplicates()
    rows = pd.concat([plus, soft.merge(pairs), hard.drop(columns="C").merge(pairs, how="cross")])
    return rows.assign(case=rows["task"].map(NAMES) + rows["C"].map(", C = {:g}".format))


OWN_RUNS = [
    OwnRun(
        study="svm-plus",
        small={"tasks": ["wine"], "kernels": ["rbf"], "sizes": [20, 45, 70], "seeds": 6},
        shows="Test error against the number of training rows, for each table and kind of kernel.",
        column="error",
        measure="test error",
        arms=only(LOOKS, "hard_margin", "svm", "svm_plus", "plus_shuffled"),
        contrast=("plus_shuffled", "svm_plus"),
        against=ROWS,
        panels="case",
        rows=by_task_and_kernel,
    ),
    OwnRun(
        study="svm-plus-grid",
        small={"tasks": ["wine"], "costs": [0.1, 1], "seeds": 10},
        shows="Test error against γ, with nothing tuned. The two SVMs have no γ, and so are level.",
        column="error",
        measure="test error",
        arms=only(LOOKS, "hard_margin", "svm", "svm_plus", "plus_shuffled"),
        contrast=("plus_shuffled", "svm_plus"),
        against=Axis("gamma", "γ"),
        panels="case",
        rows=_by_task_and_cost,
    ),
    OwnRun(
        study="svm-plus-digits",
        # The finer SVM keeps as many settings as SVM+.
        small={
            "sizes": [40, 90],
            "seeds": 6,
            "widths": [1],
            "privileged_widths": [2],
            "fine_costs": [100, 40, 15, 5, 2, 0.7, 0.3, 0.1],
            "fine_widths": [0.7, 1],
        },
        shows="Test error on fives against eights, against the number of training digits.",
        column="error",
        measure="test error",
        arms=only(LOOKS, "svm", "svm_fine", "svm_plus", "plus_shuffled"),
        contrast=("plus_shuffled", "svm_plus"),
        against=ROWS,
        digits=4,
    ),
]


def draw_correcting_function(model: SVMPlus, x: Array, z: Array, y: Array) -> None:
    ticks = np.linspace(-3.2, 3.2, 120)
    plane = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    values, allowed = (
        function(plane.reshape(-1, 2)).reshape(plane.shape[:2])
        for function in (model.decision_function, model.correcting_function)
    )
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.7))
    left.contour(ticks, ticks, values, [-1, 0, 1], colors="k", linestyles=[":", "-", ":"])
    shading = right.contourf(ticks, ticks, allowed, 8, cmap="Greys", alpha=0.7)
    figure.colorbar(shading, label="slack ξ(z)")
    for sign, colour, marker in [(1, "#0072B2", "o"), (-1, "#E69F00", "^")]:
        in_class = y == sign
        look = {"c": colour, "marker": marker, "lw": 0, "label": f"y = {sign:+d}"}
        left.scatter(*x[in_class].T, s=12 + 35 * model.correcting_function(z[in_class]), **look)
        right.scatter(*z[in_class].T, s=20, **look)
    left.set(title="regular space", xlabel="$x_1$", ylabel="$x_2$")
    right.set(title="privileged space", xlabel="$z_1$", ylabel="$z_2$")
    plots.legend(figure)
    plt.show()


def leads_table(areas: Scores, controls: Sequence[str]) -> str:
    return table(
        {
            "Lead of SVM+ over": LOOKS[arm].label,
            **{NAMES[task]: f"{areas.gain(arm, 'svm_plus', task=task):+.3f}" for task in TASKS},
        }
        for arm in controls
    )


def draw_grid(grid: Scores) -> None:
    costs, gammas = [0.1, 1, 10, 100], sorted(grid.table["gamma"].dropna().unique())
    figure, axes = plt.subplots(2, 3, sharex=True, sharey="col", figsize=(7.5, 5.4))
    for row, arm in zip(axes, ["svm_plus", "plus_shuffled"], strict=True):
        for ax, task in zip(row, TASKS, strict=True):
            task_grid = grid.where(task=task)
            ax.axvspan(0.01, 10, color="0.93", zorder=0)
            for C, colour in zip(costs, plots.shades(len(costs)), strict=True):
                means = {gamma: task_grid.mean(arm, C=C, gamma=gamma) for gamma in gammas}
                plots.curve(ax, LOOKS["svm_plus"], means, color=colour, label=f"C = {C}", ms=2.5)
            plots.level(ax, LOOKS["hard_margin"], task_grid.mean("hard_margin"))
            plots.level(ax, LOOKS["svm"], task_grid.mean("svm", C=1))
            ax.set(xscale="log", xticks=[1e-6, 1e-2, 1e2])
        row[0].set_ylabel(f"test error of {LOOKS[arm].label}")
    for top, bottom, task in zip(*axes, TASKS, strict=True):
        top.set_title(NAMES[task])
        bottom.set_xlabel("γ")
    plots.legend(figure, columns=3)
    plt.show()


def draw_digits(errors: Scores, leads: Mapping[str, Interval]) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.5), width_ratios=[1.2, 1])
    learning_curves(left, errors, only(LOOKS, "svm", "plus_shuffled", "svm_plus"))
    left.set_ylabel("test error")
    plots.forests([right], {"": leads}, "lead over the SVM", LOOKS)
    plots.legend(figure)
    plt.show()
