"""Learning curves of SVMs."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from lupi_book.runs.scores import Scores
from lupi_book.shared.svm.tables import NAMES
from lupi_book.site import plots
from lupi_book.site.looks import Looks
from lupi_book.site.own_run import Axis

ROWS = Axis("n", "training rows", log=False)
KERNELS = {"rbf": "Gaussian", "linear": "linear"}


def by_task_and_kernel(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(case=rows["task"].map(NAMES) + ", " + rows["kernel"].map(KERNELS))


def draw_curves(errors: Scores, tasks: Sequence[str], arms: Looks, columns: int) -> None:
    """Draw a panel of learning curves for each task, over a legend with so many columns."""
    figure, axes = plt.subplots(1, len(tasks), figsize=(7.5, 3.6))
    for ax, task in zip(axes, tasks, strict=True):
        learning_curves(ax, errors.where(task=task), arms, marker=None)
        ax.set_title(NAMES[task])
    axes[0].set_ylabel("test error")
    plots.legend(figure, columns)
    plt.show()


def learning_curves(ax: Axes, errors: Scores, arms: Looks, **marks: Any) -> None:
    for arm, look in arms.items():
        plots.curve(ax, look, {n: errors.mean(arm, n=n) for n in errors.values("n")}, **marks)
    ax.set_xlabel("training rows n")
