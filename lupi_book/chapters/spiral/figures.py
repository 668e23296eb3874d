"""The spiral."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from lupi.arrays import Array
from lupi.nets import Checkpoint
from lupi_book.chapters.spiral.arms import LOOKS
from lupi_book.chapters.spiral.ceiling import best_accuracy
from lupi_book.chapters.spiral.claims import PUBLISHED, RATE, STEPS
from lupi_book.runs.scores import Scores
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import Axis, OwnRun
from lupi_book.site.text import table

SMALL_WEIGHTS = ("probability", "probability_shuffled", "logit_normalised")
LARGE_WEIGHTS = ("logit", "logit_shuffled", "constant")
ARMS = ("no_pi", *SMALL_WEIGHTS, *LARGE_WEIGHTS)
COLOURS = ("#0072B2", "#E69F00", "#009E73")


def _at_the_main_rate(results: pd.DataFrame) -> pd.DataFrame:
    """The logit weights run at the setting `rate` alone, and no-PI at others too."""
    return results[results["rate"].isin(results.query("arm == 'logit'")["rate"])]


OWN_RUNS = [
    OwnRun(
        study="spiral",
        small={"seeds": 3, "steps": [200, 1000, 2000], "other_rates": [RATE]},
        shows="Test accuracy during training, for each way of weighting the rows.",
        column="accuracy",
        measure="test accuracy",
        arms=only(LOOKS, "no_pi", "probability", "logit", "logit_shuffled", "constant"),
        contrast=("logit", "no_pi"),
        against=Axis("steps", "steps", log=False),
        rows=_at_the_main_rate,
    )
]


def _scatter_classes(ax: Axes, columns: Array, y: Array, size: float = 7) -> None:
    for k, marker in enumerate("o^s"):
        ax.scatter(
            columns[y == k, 0], columns[y == k, 1], s=size, c=COLOURS[k], marker=marker, lw=0
        )


def draw_both_spaces(x: Array, z: Array, y: Array) -> None:
    _, (left, right) = plt.subplots(1, 2)
    _scatter_classes(left, x, y)
    _scatter_classes(right, z, y)
    left.set(title="regular features x", xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
    right.set(title="privileged features z", xlabel="radius r", ylabel="angle θ")
    plt.show()


def draw_weights(z: Array, weights: Mapping[str, Array]) -> None:
    figure, axes = plt.subplots(1, 2, sharey=True)
    for ax, name in zip(axes, ("probability", "logit"), strict=True):
        figure.colorbar(ax.scatter(*z.T, c=weights[name], s=8, lw=0, vmin=0, cmap="viridis"))
        ax.set(title=LOOKS[name].label, xlabel="radius r")
    axes[0].set_ylabel("angle θ")
    plt.show()


def draw_regions(
    x: Array, y: Array, students: Mapping[str, Checkpoint], accuracies: Mapping[str, float]
) -> None:
    ticks = np.linspace(-1.05, 1.05, 300)
    plane = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    _, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(6.6, 6.6))
    for ax, (name, student) in zip(axes.flat, students.items(), strict=True):
        regions = student.predict(plane).argmax(axis=1).reshape(len(ticks), -1)
        ax.pcolormesh(ticks, ticks, regions, cmap=ListedColormap(COLOURS), alpha=0.25)
        _scatter_classes(ax, x, y, size=5)
        title = f"{LOOKS[name].label}: {accuracies[name]:.2f}"
        ax.set(title=title, xlabel="$x_1$", ylabel="$x_2$", aspect="equal")
        ax.label_outer()
        ax.grid(False)
    plt.show()


def draw_arms(accuracy: Scores) -> None:
    _, ax = plt.subplots(figsize=(7.5, 3))
    plots.forest(ax, {arm: accuracy.mean(arm) for arm in ARMS}, LOOKS)
    for arm, value in PUBLISHED.items():
        plots.published(ax, LOOKS[arm], {value: ARMS.index(arm)})
    ax.axvline(best_accuracy(0.5), color="0.3", linestyle=":")
    ax.set_xlabel("test accuracy")
    plt.show()


def mean_weight(accuracy: Scores, arm: str) -> float:
    return float(accuracy.where(arm=arm).table["mean_weight"].mean())


def table_of_arms(accuracy: Scores) -> str:
    return table(
        {
            "Weights": LOOKS[arm].label,
            "Mean weight": f"{mean_weight(accuracy, arm):.2f}",
            "Accuracy": f"{accuracy.mean(arm).mean:.3f}",
            "Gain over no-PI": "" if arm == "no_pi" else f"{accuracy.gain(arm, 'no_pi'):+.3f}",
        }
        for arm in ARMS
    )


def draw_training(results: pd.DataFrame) -> None:
    scores, rates = Scores(results, "accuracy"), sorted(set(results["rate"]))
    steps = sorted(step for step in set(results["steps"]) if step >= 1000)
    figure, (left, right) = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.8))
    for arm in ("no_pi", "weak_penalty", "logit", "constant"):
        plots.curve(
            left, LOOKS[arm], {step: scores.mean(arm, rate=RATE, steps=step) for step in steps}
        )
    for arm in ("no_pi", "probability"):
        plots.curve(
            right, LOOKS[arm], {rate: scores.mean(arm, rate=rate, steps=STEPS) for rate in rates}
        )
    plots.log_axis(right, rates, "step size η")
    left.set(xlabel="steps", ylabel="test accuracy")
    plots.legend(figure, columns=3)
    plt.show()
