"""Appendix A, checked."""

from collections.abc import Mapping
from dataclasses import replace

import matplotlib.pyplot as plt
import pandas as pd

from lupi.evaluation.evidence import typeset
from lupi_book.chapters.appendix_a.arms import LOOKS
from lupi_book.runs.scores import Scores
from lupi_book.shared.linear_model import LinearModel
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import Axis, OwnRun
from lupi_book.site.text import table

AXES = {
    "n": "labelled rows n",
    "m": "unlabelled rows m",
    "dz": "columns of z",
    "v": "effect of z, ‖v‖",
}
DRAWN = ["no_pi", "student", "shuffled"]
# The rows of the chapter's three tables, by the study's name for each quantity.
LEAST_SQUARES = {"wishart": "trace of the inverse", "no_pi": "error of no-PI"}
TERMS = {
    "appendix": "kept: the appendix's formula",
    "dropped": "dropped",
    "cross": "cross term",
    "student_labelled": "their sum: the student's error",
    "no_pi": "error of no-PI",
}
UNLABELLED = {
    "no_pi": "no-PI",
    "self": "self-distillation",
    "shuffled": "student, z shuffled",
    "student": "student",
    "marginalised": "the teacher's weights of x",
}


def _along_each_axis(results: pd.DataFrame) -> pd.DataFrame:
    """Give each quantity that varies the rows in which the others have their first value."""
    moved = results[list(AXES)] != results[list(AXES)].iloc[0]
    varied = [axis for axis in AXES if moved[axis].any()] or ["v"]
    return pd.concat(
        results[~moved.drop(columns=axis).any(axis=1)].assign(axis=axis, value=results[axis])
        for axis in varied
    )


OWN_RUNS = [
    OwnRun(
        study="appendix-a",
        small={"axes": ["m", "v"], "seeds": 5},
        shows="The squared error of the fitted weights, as the quantity in each title varies. "
        "The other quantities keep their first value.",
        column="error",
        measure="error",
        arms=only(LOOKS, *DRAWN),
        contrast=("no_pi", "student"),
        against=Axis("value", "value"),
        panels="axis",
        panel_title=AXES.__getitem__,
        rows=_along_each_axis,
    )
]


def checked(model: LinearModel, scores: Scores, names: Mapping[str, str]) -> str:
    """Return a table with each quantity's formula beside its simulation."""
    return table(
        {
            "Quantity": name,
            "Formula": typeset(model.expected()[arm], ".4f"),
            "Simulation": f"{scores.mean(arm):.4f}",
        }
        for arm, name in names.items()
    )


def draw_errors(models: Mapping[LinearModel, Scores], base: LinearModel) -> None:
    ratio = (base.v / base.sigma) ** 2
    thresholds = {
        "n": base.dx + base.dz + 1 + base.dz / ratio,
        "dz": base.a * ratio / (1 + ratio),
        "v": base.threshold,
    }
    figure, axes = plt.subplots(2, 2, figsize=(7.5, 6))
    for ax, (axis, label) in zip(axes.flat, AXES.items(), strict=True):
        held = {axis: getattr(base, axis)}
        varied = {getattr(m, axis): m for m in models if replace(m, **held) == base}
        varied = dict(sorted(varied.items()))
        for arm in DRAWN:
            means = {value: models[model].mean(arm) for value, model in varied.items()}
            plots.simulated(
                ax, LOOKS[arm], means, [model.expected()[arm] for model in varied.values()]
            )
        if axis in thresholds:
            ax.axvline(thresholds[axis], color="0.5", linestyle=":", label="threshold")
        ax.set(xlabel=label, ylabel="error")
    plots.log_axis(axes[0, 0], [30, 60, 100, 200, 400], AXES["n"])
    plots.log_y(axes[0, 0])
    axes[0, 1].set_xscale("symlog", linthresh=10, linscale=0.5)
    axes[0, 1].set_xticks([0, 10, 100, 1000], ["0", "10", "100", "1,000"])
    plots.legend(figure)
    plt.show()
