"""Learning with privileged information."""

import matplotlib.pyplot as plt

from lupi_book.chapters.introduction.arms import LOOKS
from lupi_book.chapters.introduction.studies.three_teachers import TEACHERS
from lupi_book.runs.scores import Scores
from lupi_book.site import plots
from lupi_book.site.looks import Look, only
from lupi_book.site.own_run import Axis, OwnRun

NAMES = list(TEACHERS)
LOOKS = {
    **only(LOOKS, "no_pi", "student", "shuffled"),
    # Two of the three teachers see x as well as z.
    "teacher": LOOKS["teacher"]._replace(label="teacher"),
    "ceiling": Look("ceiling", "0.5", ":"),
}
OWN_RUNS = [
    OwnRun(
        study="three-teachers",
        small={"seeds": 10},
        shows="Test accuracy against the number of labelled training rows, for each teacher.",
        column="accuracy",
        measure="test accuracy",
        arms=LOOKS,
        contrast=("student", "no_pi"),
        against=Axis("n", "labelled rows"),
        # By number, so that the panels come in the chapter's order.
        rows=lambda table: table.assign(teacher=table["sees"].map(NAMES.index)),
        panels="teacher",
        panel_title=NAMES.__getitem__,
    )
]


def draw_curves(curves: Scores, ceiling: float) -> None:
    sizes = sorted(curves.table["n"].unique())
    figure, axes = plt.subplots(1, len(NAMES), sharey=True)
    for ax, sees in zip(axes, NAMES, strict=True):
        for arm in ("teacher", "student", "no_pi"):
            means = {n: curves.mean(arm, sees=sees, n=n) for n in sizes}
            plots.curve(ax, LOOKS[arm], means, label=LOOKS[arm].label)
        label, colour, line = LOOKS["ceiling"]
        ax.axhline(ceiling, color=colour, linestyle=line, label=label)
        ax.set_title(sees)
        plots.log_axis(ax, sizes, "training rows n")
    axes[0].set_ylabel("test accuracy")
    plots.legend(figure)
    plt.show()
