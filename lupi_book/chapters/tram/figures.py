"""TRAM and TRAM zeros."""

import matplotlib.pyplot as plt

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset
from lupi_book.chapters.tram import claims
from lupi_book.chapters.tram.arms import LOOKS
from lupi_book.runs.scores import Scores
from lupi_book.shared.sine import figures as sine
from lupi_book.shared.sine.leads import ARMS, ROWS
from lupi_book.site import plots
from lupi_book.site.text import table

OWN_RUNS = [
    sine.own_curves("tram", {"seeds": 5, "epochs": [10, 20, 30, 50, 100, 200]}),
    sine.own_penalties("tram-penalty", {"seeds": 8, "epochs": [20]}),
]
OTHER_METHODS = ["dropout", "dropout_shuffled", "auxiliary", "auxiliary_shuffled"]
PLACEBO_OF = {
    "tram": "tram_shuffled",
    "dropout": "dropout_shuffled",
    "auxiliary": "auxiliary_shuffled",
    "marginalised": None,
    "pi_head_at_0": "pi_head_at_0_shuffled",
    "uncorrupted": None,
}


def draw_heads(rows: Dataset, x: Array, deployed: Array, at_0: Array, at_1: Array) -> None:
    figure, ax = plt.subplots(figsize=(7.5, 3.7))
    ax.scatter(rows.X[:600], rows.y[:600], s=5, color="0.75")
    sine.draw_truth(ax, "regression")
    ax.plot(x, deployed, color=LOOKS["tram"].colour, label="no-PI head")
    colour = LOOKS["pi_head_at_0"].colour
    ax.plot(x, at_0, color=colour, label="PI head at z = 0")
    ax.plot(x, at_1, "-.", color=colour, label="PI head at z = 1")
    ax.set(xlabel="x", ylabel="y")
    plots.legend(figure, columns=5)
    plt.show()


def draw_fits(curves: Scores) -> None:
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.5))
    for ax, epochs in zip(axes, claims.PUBLISHED, strict=True):
        sine.draw_truth(ax, "regression")
        sine.draw_fits(ax, curves.where(epochs=epochs).table, ARMS)
        ax.set(title=f"{epochs} epochs", xlabel="x")
    axes[0].set_ylabel("y")
    plots.legend(figure, columns=5)
    plt.show()


def beside_published(curves: Scores) -> str:
    return table(
        {
            "Epochs": epochs,
            **{
                LOOKS[arm].label: f"{curves.mean(arm, epochs=epochs)} ({value:.3f})"
                for arm, value in zip(ARMS, published, strict=True)
            },
        }
        for epochs, published in claims.PUBLISHED.items()
    )


def draw_epochs_and_rows(curves: Scores, final: Scores) -> None:
    arms = [*ARMS, "tram_shuffled", "uncorrupted"]
    figure, axes = plt.subplots(1, 2, sharey=True, figsize=(7.5, 3.9))
    sine.draw_errors(axes[0], curves, "epochs", arms)
    sine.draw_errors(axes[1], final, "n", arms)
    axes[0].set(title="Convergence", ylabel=sine.ERROR)
    axes[1].set_title("Sample efficiency")
    plots.legend(figure, columns=3)
    plt.show()


def draw_penalties(penalised: Scores, by_penalty: Scores) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.5, 3.9))
    for arm in ["no_pi", "tram"]:
        for penalty, line in [(claims.RELEASED_PENALTY, "-"), (claims.WEAK_PENALTY, ":")]:
            at_penalty = penalised.where(n=ROWS, penalty=penalty)
            errors = {e: at_penalty.mean(arm, epochs=e) for e in range(0, 101, 10)}
            label = f"{LOOKS[arm].label}, κ = {penalty}"
            plots.curve(left, LOOKS[arm], errors, label=label, linestyle=line, markersize=3)
    left.set(xlabel="epochs", ylabel=sine.ERROR)
    sine.draw_leads(right, by_penalty)
    right.set_ylabel("lead over no-PI")
    plots.legend(figure)
    plt.show()


def error_parts(final: Scores) -> str:
    return table(
        {"Rows": f"{n:,}", **sine.error_parts(final.where(n=n).table, arm)}
        for n in [2500, 10_000]
        for arm in ["no_pi", "tram"]
    )


def draw_family(curves: Scores) -> None:
    figure, axes = plt.subplots(1, 2, figsize=(7.5, 4.2))
    sine.draw_errors(axes[0], curves, "epochs", ["no_pi", *OTHER_METHODS])
    heads = ["marginalised", "pi_head_at_0", "pi_head_at_0_shuffled"]
    sine.draw_errors(axes[1], curves, "epochs", ["no_pi", *heads])
    axes[0].set(title="Other ways to train the features", ylabel=sine.ERROR)
    axes[1].set(title="Ways to use the PI head", ylim=(-0.008, 0.2))
    plots.legend(figure, columns=3)
    plt.show()


def family(done: Scores) -> str:
    return table(
        {
            "After 200 epochs": LOOKS[arm].label,
            "Error": f"{done.mean(arm):.4f}",
            "Minus no-PI": f"{done.gain(arm, 'no_pi'):+.4f}",
            "Minus its placebo": f"{done.gain(arm, placebo):+.4f}" if placebo else "",
        }
        for arm, placebo in PLACEBO_OF.items()
    )
