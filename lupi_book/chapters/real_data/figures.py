"""Real data."""

from collections.abc import Iterator

import matplotlib.pyplot as plt
import pandas as pd

from lupi.evaluation.evidence import Interval
from lupi_book.chapters.real_data.arms import LOOKS
from lupi_book.chapters.real_data.claims import ARMS, LOGGED, METRIC, PUBLISHED, final
from lupi_book.runs.scores import Scores
from lupi_book.shared.real_tables import NAMES
from lupi_book.site import plots
from lupi_book.site.own_run import OwnRun
from lupi_book.site.text import table

TASKS = ("heart", "neo", "smoker")
UNITS = {"accuracy": "accuracy, %", "normalised_auc": "2·AUC − 1, %"}
RIVALS = ("majority", "no_pi", "student", "tram", "boosting", "teacher", "boosting_xz")
HEADS = ("tram_linear_head", "tram_deep_head")
# This study's teacher sees x as well as z.
LOOKS = LOOKS | {"teacher": LOOKS["teacher_xz"]}

OWN_RUNS = [
    OwnRun(
        study="real-data",
        small={
            "tasks": ["smoker"],
            "rows": 10_000,
            "seeds": 5,
            "steps": 200,
            "batch_size": 256,
            "width": 64,
            "score_every": 1000,
            "later_arms": ["student", "self", "boosting"],
        },
        shows="How well each finished model ranks the test rows, from 0 (by chance) to 1. Fewer "
        "training rows, fewer steps or narrower networks move the scores by themselves, so compare "
        "each model with the no-PI of its own side.",
        column="normalised_auc",
        measure="2·AUC − 1",
        arms={
            arm: LOOKS[arm]
            for arm in ("no_pi", "student", "self", "tram", "tram_zeros", "boosting", "teacher")
        },
        contrast=("student", "no_pi"),
        panels="task",
        # The name's count of rows may not be the reader's.
        panel_title=lambda task: NAMES[task].partition(" (")[0],
        rows=lambda results: results[results["test_rows"] == "all"],
    )
]


def in_points(results: pd.DataFrame) -> pd.DataFrame:
    return results.assign(**{column: 100 * results[column] for column in UNITS})


def gain(
    shown: pd.DataFrame, task: str, arm: str, column: str | None = None, over: str = "no_pi"
) -> Interval:
    """Return the gain of a finished model; by default, in the paper's metric for the task."""
    return final(shown, task, column).gain(arm, over)


def auc(results: pd.DataFrame, task: str, arm: str) -> float:
    return (1 + final(results, task, "normalised_auc").mean(arm).mean) / 2


def draw_training(shown: pd.DataFrame) -> None:
    figure, axes = plt.subplots(2, 3, sharex=True, figsize=(7.5, 5.6))
    for pair, task in zip(axes.T, TASKS, strict=True):
        for ax, column in zip(pair, [METRIC[task], "loss"], strict=True):
            curves = Scores(shown, column).where(task=task, test_rows="curve")
            steps = sorted(set(curves.table["steps"]))[1:]
            for arm in ("teacher", "self", "tram_zeros", "tram", "student", "no_pi"):
                means = {step: curves.mean(arm, steps=step) for step in steps}
                look = {"teacher": "teacher_xz", "student": "student_xz"}.get(arm, arm)
                plots.curve(ax, LOOKS[look], means, marker=None, linewidth=1.2)
            settled = curves.table.query("steps >= 200").groupby(["arm", "steps"])[column].mean()
            low, high = settled.min(), settled.max()
            ax.set_ylim(low - (high - low) / 6, high + (high - low) / 6)
            ax.set_ylabel(UNITS.get(column, "cross-entropy"))
        pair[0].set_title(_title(task))
        pair[1].set_xlabel("steps")
    plots.legend(figure, columns=3)
    plt.show()


def draw_rivals(shown: pd.DataFrame) -> None:
    _, axes = plt.subplots(1, 3, sharey=True, figsize=(7.5, 3.3))
    for ax, task in zip(axes, TASKS, strict=True):
        scores = final(shown, task)
        plots.forest(
            ax, {arm.replace("teacher", "teacher_xz"): scores.mean(arm) for arm in RIVALS}, LOOKS
        )
        ax.axvline(scores.mean("no_pi").mean, color="0.3", linestyle=":", linewidth=1)
        ax.set(title=_title(task), xlabel=UNITS[METRIC[task]])
        majority, lowest, *_, highest = sorted(scores.mean(arm).mean for arm in RIVALS)
        if lowest - majority > 5:
            ax.set_xlim(lowest - 3, highest + 1)
            ax.text(lowest - 2.9, 0, f"← {majority:.0f}", va="center")
    plt.show()


def draw_heads(shown: pd.DataFrame) -> None:
    smoker, arms = final(shown, "smoker"), ("no_pi", "tram_zeros", "tram", *HEADS, "through_z")
    _, ax = plt.subplots(figsize=(7.5, 2.8))
    plots.forest(ax, {arm: smoker.mean(arm) for arm in arms}, LOOKS)
    ax.set_xlabel(UNITS["accuracy"])
    plt.show()


def beside_published(results: pd.DataFrame) -> str:
    return table(line for task in (*TASKS, "repeat-buyers") for line in _lines(results, task))


def largest_gaps(results: pd.DataFrame) -> list[float]:
    """Return how far our metric and our loss lie from the logs, on the two whole tables."""
    return [
        max(
            abs(final(results, task, column).mean(arm).mean - logged)
            for task in ("heart", "neo")
            for arm, logged in zip(ARMS, LOGGED[task][part], strict=True)
        )
        for part, column in enumerate((None, "loss"))
    ]


def table_of_gains(shown: pd.DataFrame) -> str:
    return table(
        {
            "Gain over no-PI, points": LOOKS[arm].label,
            **{NAMES[task]: f"{gain(shown, task, arm):+.2f}" for task in TASKS},
        }
        for arm in ("student", "self", "tram", "tram_zeros", "teacher")
    )


def table_of_splits(results: pd.DataFrame) -> str:
    apart = final(results, "neo-apart", "accuracy")
    return table(
        {
            "NASA-NEO": LOOKS[arm].label,
            "AUC": f"{auc(results, 'neo', arm):.4f}",
            "AUC, asteroids apart": f"{auc(results, 'neo-apart', arm):.4f}",
            "Accuracy, asteroids apart": f"{100 * apart.mean(arm).mean:.2f}",
        }
        for arm in RIVALS
    )


def _title(task: str) -> str:
    return NAMES[task].replace(" (", "\n(")


def _lines(results: pd.DataFrame, task: str) -> Iterator[dict[str, str]]:
    parts = [("Metric", METRIC[task], 100, ".2f"), ("Loss", "loss", 1, ".4f")]
    for position, arm in enumerate(ARMS):
        line = {"Table": "" if position else NAMES[task], "Model": LOOKS[arm].label}
        for part, (name, column, scale, spec) in enumerate(parts):
            ours = "not run"
            if task in TASKS:
                ours = f"{scale * final(results, task, column).mean(arm).mean:{spec}}"
            paper, logs = (scale * row[task][part][position] for row in (PUBLISHED, LOGGED))
            line[f"{name}, ours"] = ours
            line[f"{name}, published (logs)"] = f"{paper:{spec}} ({logs:{spec}})"
        yield line
