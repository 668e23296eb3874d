"""When it does help."""

from collections.abc import Callable, Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from lupi.evaluation.evidence import Interval, interval, typeset
from lupi_book.chapters.when_it_helps.arms import LOOKS
from lupi_book.chapters.when_it_helps.gains import (
    ORDINARY,
    OTHER_TEACHERS,
    WITHOUT_Z,
    labels_to_match,
    largest_gain,
    over_best,
    over_twin,
    placebo_over_twin,
)
from lupi_book.runs.scores import Scores
from lupi_book.shared.pools import NAMES
from lupi_book.site import plots
from lupi_book.site.looks import BLACK, BLUE, PINK, RED, SKY, Look, only
from lupi_book.site.own_run import Axis, OwnRun
from lupi_book.site.text import table

Maps = Mapping[str, Scores]
REAL = ["abalone", "breast-cancer", "smoker", "heart"]
MANY = 2000  # the record's most unlabelled rows
LABELLED = Axis("n", "labelled rows")


def gains_over_twin(results: pd.DataFrame) -> pd.DataFrame:
    """Keep the arms with the most unlabelled rows, and the student with the fewest as well."""
    taught = results[results["arm"].isin(["shuffled", "self"]) | results["quality"].eq(1)]
    students = taught[taught["arm"] == "student"]
    rows = pd.concat(
        [
            taught[taught["m"] == students["m"].max()],
            students[students["m"] == students["m"].min()].assign(arm="student_fewest"),
        ]
    )
    keys = ["task", "seed", "n"]
    twins = results.loc[results["arm"] == "no_pi", [*keys, "auc"]]
    rows = pd.concat([rows[rows["arm"] != "no_pi"], twins.assign(arm="no_pi")])
    rows = rows.merge(students[keys].drop_duplicates()).merge(twins, on=keys, suffixes=("", "_0"))
    return rows.assign(gain=100 * (rows["auc"] - rows["auc_0"]))


def with_most_components(results: pd.DataFrame) -> pd.DataFrame:
    most = results["arm"].str.extract(r"components_(\d+)")[0].astype(float).max()
    return results.replace({"arm": {f"components_{most:.0f}": "components"}})


OWN_RUNS = [
    OwnRun(
        study="gain-maps",
        small={
            "tasks": ["breast-cancer", "clean-labels"],
            "labelled": [25, 50, 100],
            "more_labelled": [100],
            "unlabelled": [0, 2000],
            "seeds": 15,
        },
        shows=(
            "The gain over the twin against the number of labelled rows. Each side shows its "
            "student with the most and with the fewest unlabelled rows that it tried, and its "
            "two placebos with the most."
        ),
        column="gain",
        measure="gain, points of AUC",
        arms={
            "student": Look("student, most unlabelled rows", BLUE),
            "student_fewest": Look("student, fewest unlabelled rows", SKY, "-."),
            **only(LOOKS, "shuffled", "self"),
            "no_pi": Look("twin", BLACK),
        },
        contrast=("student", "no_pi"),
        against=LABELLED,
        panels="task",
        panel_title=NAMES.__getitem__,
        rows=gains_over_twin,
        digits=1,
    ),
    OwnRun(
        study="gain-controls",
        small={"tasks": ["breast-cancer"], "labelled": [25, 50, 100], "seeds": 20},
        shows=(
            "Test AUC against the number of labelled rows, for two other teachers that get no "
            "unlabelled rows, and two methods that get unlabelled rows but no z. Each side shows "
            "the largest number of principal components that it tried."
        ),
        column="auc",
        measure="test AUC",
        arms={
            "student_z": Look("student of a teacher on z", BLUE),
            "shuffled_z": Look("its placebo, shuffled z", PINK, "--"),
            **only(LOOKS, "student_sparse"),
            "self_training": Look("self-training", RED),
            "components": Look("principal components", RED, "-."),
        },
        contrast=("student_z", "shuffled_z"),
        against=LABELLED,
        panels="task",
        panel_title=NAMES.__getitem__,
        rows=with_most_components,
    ),
]


def draw_maps(maps: Maps, tasks: Sequence[str], limit: float) -> None:
    """Draw three maps for each task, with colours that reach ±`limit`."""
    size = (7.5, 0.7 + 1.75 * len(tasks))
    _, axes = plt.subplots(len(tasks), 3, sharey=True, squeeze=False, figsize=size)
    for row, task in zip(axes, tasks, strict=True):
        gain_map = maps[task]
        gains = [over_twin, placebo_over_twin, over_best]
        for ax, gain in zip(row, gains, strict=True):
            _draw_map(ax, gain_map, gain, limit)
        row[0].set_ylabel(f"{NAMES[task].removesuffix(' (generated)')}\nunlabelled rows")
    titles = ["Student\nover its twin", "Better placebo\nover the twin"]
    titles.append("Student over the\nbest model of x")
    for top, bottom, title in zip(axes[0], axes[-1], titles, strict=True):
        top.set_title(title)
        bottom.set_xlabel("labelled rows")
    plt.show()


def _draw_map(ax: Axes, gain_map: Scores, gain: Callable[..., Interval], limit: float) -> None:
    labelled, unlabelled = gain_map.values("n", arm="student"), gain_map.values("m", arm="student")
    cells = [[gain(gain_map, n, m) for n in labelled] for m in unlabelled]
    means = [[cell.mean for cell in row] for row in cells]
    ax.imshow(means, cmap="RdBu", vmin=-limit, vmax=limit, origin="lower", aspect="auto")
    for y, row in enumerate(cells):
        for x, cell in enumerate(row):
            clear = (cell.low > 0 or cell.high < 0) and round(cell.mean, 1) != 0
            ax.text(
                x,
                y,
                typeset(cell.mean, ".1f"),
                color="white" if abs(cell.mean) > 0.6 * limit else "black",
                weight="bold" if clear else "normal",
                size=8,
                ha="center",
                va="center",
            )
    ax.set_xticks(range(len(labelled)), [f"{n:,.0f}" for n in labelled])
    ax.set_yticks(range(len(unlabelled)), [f"{m:,.0f}" for m in unlabelled])
    ax.grid(False)


def draw_qualities(maps: Maps) -> None:
    figure, axes = plt.subplots(2, 3, sharex=True, figsize=(7.5, 5.2))
    order = ["clean-labels", "abalone", "breast-cancer", "heart", "smoker", "smoker-numbers"]
    for ax, task in zip(axes.flat, order, strict=True):
        gain_map, twin = maps[task], maps[task].of("no_pi", n=100)
        shuffled, itself = (
            interval(gain_map.of(arm, n=100, m=MANY) - twin) for arm in ("shuffled", "self")
        )
        gains = {
            rho: over_twin(gain_map, 100, MANY, rho)
            for rho in gain_map.values("quality", arm="student")
        }
        plots.curve(ax, LOOKS["student"], {0: shuffled, **gains})
        plots.level(ax, LOOKS["best_on_x"], interval(gain_map.best_of(ORDINARY, n=100) - twin))
        plots.level(ax, LOOKS["self"], itself)
        ax.set_title(NAMES[task].replace(", ", ",\n").replace(" (", "\n("))
    for ax in axes[1]:
        ax.set_xlabel("quality ρ")
    for ax in axes[:, 0]:
        ax.set_ylabel("gain, points of AUC")
    plots.legend(figure, columns=3)
    plt.show()


def draw_codings(maps: Maps) -> None:
    figure, ax = plt.subplots(figsize=(7.5, 3))
    sizes = maps["smoker"].values("n", arm="student")
    for task, look, label in [
        ("smoker-numbers", "student", "z as 5 numbers"),
        ("smoker", "student_xz", "z as 54 one-hot columns"),
    ]:
        plots.curve(
            ax, LOOKS[look], {n: over_twin(maps[task], n, MANY) for n in sizes}, label=label
        )
    ax.axhline(0, color="black", linewidth=0.8)
    plots.log_axis(ax, sizes, "labelled rows")
    ax.set_ylabel("gain over the twin")
    plots.legend(figure)
    plt.show()


def controls_table(maps: Maps) -> str:
    def largest(task: str, arms: Sequence[str]) -> str:
        return f"{largest_gain(maps[task], arms):+.1f}"

    return table(
        {
            "Gain over the best model of x": NAMES[task],
            "Other teachers, no unlabelled rows": largest(task, OTHER_TEACHERS),
            "Unlabelled rows without z": largest(task, WITHOUT_Z),
            "Unlabelled rows with z, 25 labels": f"{over_best(maps[task], 25, MANY):+.1f}",
        }
        for task in REAL
    )


def labels_table(maps: Maps) -> str:
    return table(
        {
            "Student with the most unlabelled rows": NAMES[task],
            **{f"and {n} labels": _matched(maps[task], n) for n in (25, 50, 100, 200)},
        }
        for task in ["clean-labels", *REAL]
    )


def _matched(gain_map: Scores, n: int) -> str:
    labels = labels_to_match(gain_map, n, MANY)
    if np.isinf(labels):
        return f"over {gain_map.values('n', arm='no_pi')[-1]:,}"
    return f"{float(f'{labels:.2g}'):,.0f}"
