"""Click bots."""

import matplotlib.pyplot as plt

from lupi_book.chapters.click_bots.arms import LOOKS
from lupi_book.chapters.click_bots.claims import PUBLISHED
from lupi_book.runs.scores import Scores
from lupi_book.shared.sine import figures as sine
from lupi_book.shared.sine.leads import ARMS
from lupi_book.site import plots
from lupi_book.site.text import table

SMALL = {"tasks": ["deterministic"], "seeds": 5}
OWN_RUNS = [
    sine.own_curves("click-bots", {**SMALL, "epochs": [10, 20, 30, 50, 100, 200]}),
    sine.own_penalties("click-bots-penalty", {**SMALL, "epochs": [50]}),
]
NAMES = {task: sine.task_name(task) for task in PUBLISHED}


def draw_fits(errors: Scores) -> None:
    figure, axes = plt.subplots(4, 2, sharex=True, sharey=True, figsize=(7.5, 8.4))
    for pair, (task, name) in zip(axes, NAMES.items(), strict=True):
        for ax, (epochs, n) in zip(pair, [(50, 2500), (200, 10_000)], strict=True):
            sine.draw_truth(ax, task)
            sine.draw_fits(ax, errors.where(task=task, n=n, epochs=epochs).table, ARMS)
            ax.set_title(f"{name}, {epochs} epochs")
        pair[0].set_ylabel("P(y = 1)")
    for ax in axes[-1]:
        ax.set_xlabel("x")
    plots.legend(figure, columns=5)
    plt.show()


def beside_published(errors: Scores) -> str:
    return table(
        {
            "Bot": name,
            "Epochs": epochs,
            **{
                LOOKS[arm].label: f"{scores.mean(arm).mean:.3f} ({value:.3f})"
                for arm, value in zip(ARMS, PUBLISHED[task][epochs], strict=True)
            },
            "TRAM's lead": f"{scores.gain('no_pi', 'tram'):+.4f}",
        }
        for epochs in [50, 200]
        for task, name in NAMES.items()
        for scores in [errors.where(task=task, n=2500, epochs=epochs)]
    )


def draw_epochs_and_rows(errors: Scores) -> None:
    arms = [*ARMS, "tram_shuffled", "uncorrupted", "pi_head_at_0"]
    figure, axes = plt.subplots(4, 2, sharex="col", sharey=True, figsize=(7.5, 9))
    for (left, right), (task, name) in zip(axes, NAMES.items(), strict=True):
        sine.draw_errors(left, errors.where(task=task, n=2500), "epochs", arms)
        sine.draw_errors(right, errors.where(task=task, epochs=200), "n", arms)
        left.set(title=f"{name}: convergence", ylabel="error", ylim=(0, 0.08))
        right.set_title(f"{name}: sample efficiency")
    for ax in axes.flat:
        ax.label_outer()
    plots.legend(figure)
    plt.show()


def leads_over_no_pi(early: Scores) -> str:
    return table(
        {
            "Bot": name,
            **{
                f"Lead of {LOOKS[arm].label}": f"{early.gain('no_pi', arm, task=task):.4f}"
                for arm in ["tram", "tram_zeros", "tram_shuffled"]
            },
        }
        for task, name in NAMES.items()
    )


def draw_penalties(by_penalty: Scores) -> None:
    figure, axes = plt.subplots(2, 2, sharex=True, sharey=True, figsize=(7.5, 5))
    for ax, (task, name) in zip(axes.flat, NAMES.items(), strict=True):
        sine.draw_leads(ax, by_penalty.where(task=task))
        ax.set(title=name, ylabel="lead over no-PI")
        ax.label_outer()
    plots.legend(figure)
    plt.show()


def leads_of_tram(early: Scores) -> str:
    return table(
        {
            "Bot": name,
            **{
                f"Lead over {LOOKS[arm].label}": f"{early.gain(arm, 'tram', task=task):+.4f}"
                for arm in ["no_pi", "tram_zeros", "tram_shuffled"]
            },
        }
        for task, name in NAMES.items()
    )


def error_parts(largest: Scores) -> str:
    return table(
        {"Bot": name, **sine.error_parts(largest.where(task=task).table, arm)}
        for task, name in NAMES.items()
        for arm in ["no_pi", "tram"]
    )
