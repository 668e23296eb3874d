"""The book in one figure: for each published gain, the share that is left after its controls."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lupi.evaluation.evidence import Interval, interval, typeset
from lupi.replication.book import plots
from lupi.replication.book.text import table
from lupi.replication.claims import (
    appendix_a,
    click_bots,
    knowledge_transfer,
    sarcos,
    spiral,
    svm_plus,
    tram,
)
from lupi.replication.runs.results import read_result
from lupi.replication.runs.scores import Scores

PLACEBO, ORDINARY = "left after the best placebo", "left after the best ordinary model"
COLOURS = {PLACEBO: plots.ARMS["student"].colour, ORDINARY: plots.ARMS["best_on_x"].colour}
LOWEST_DRAWN, HIGHEST_DRAWN = -0.5, 1.1
Controls = Mapping[str, "pd.Series[float]"]


class Gain(NamedTuple):
    """Scores by seed: of a method, of what its authors compare it with, and of our controls."""

    title: str
    section: str
    method: "pd.Series[float]"
    baseline: "pd.Series[float]"
    placebos: Controls
    ordinary: Controls

    def left(self) -> dict[str, tuple[str, Interval]]:
        """Return the strongest control of each kind, and the share of the gain that it leaves.

        The baseline counts as a control, so a placebo that does harm leaves all, and not more.
        Scores and errors alike: the sign of the gain says which way is better.
        """
        gain, shares = (self.method - self.baseline).mean(), {}
        for kind, controls in {PLACEBO: self.placebos, ORDINARY: self.ordinary}.items():
            if controls:
                rivals = {"none beats the baseline": self.baseline, **controls}
                left = {name: interval((self.method - rivals[name]) / gain) for name in rivals}
                shares[kind] = min(left.items(), key=lambda item: item[1].mean)
        return shares


def gains(folder: Path | None = None) -> list[Gain]:
    """Return the gains in the book's order, from the results in `folder` or from the records."""
    return [*_distillation(folder), *_weight_sharing(folder), *_rows_and_columns(folder)]


def figure(gains: Sequence[Gain]) -> Figure:
    plots.use_style()
    drawing = Figure(figsize=(5.6, 0.9 + 0.52 * len(gains)))
    ax = drawing.subplots()
    for row, gain in enumerate(gains):
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        ax.text(LOWEST_DRAWN + 0.01, row - 0.24, gain.title, bbox=behind, zorder=4)
        left = gain.left()
        for place, (kind, colour) in enumerate(COLOURS.items()):
            y, number = row + 0.24 * place, "not tried"
            if kind in left:
                _, share = left[kind]
                ax.barh(y, share.mean, height=0.2, color=colour, label=kind)
                ax.plot([share.low, share.high], [y, y], color="black", linewidth=1)
                number = typeset(share.mean, ".0%")
            ax.text(HIGHEST_DRAWN + 0.22, y, number, ha="right", va="center", size="small")
    ax.axvline(0, color="black", linewidth=1)
    ax.set(yticks=[], ylim=(len(gains) - 0.5, -0.6), xlim=(LOWEST_DRAWN, HIGHEST_DRAWN))
    ax.set(xticks=[-0.5, 0, 0.5, 1], xlabel="share of the gain that is left")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.spines["left"].set_visible(False)
    plots.legend(drawing, columns=2)
    return drawing


def numbers(gains: Sequence[Gain]) -> str:
    """Return the figure as a table, with each strongest control and a link to the evidence."""
    lines = []
    for gain in gains:
        line = {"Gain": f"[{gain.title}](../notebooks/{gain.section})"}
        line |= {kind.capitalize(): "not tried" for kind in COLOURS}
        for kind, (name, share) in gain.left().items():
            line[kind.capitalize()] = f"{share:.0%}; {name}"
        lines.append(line)
    return table(lines)


def _arms(scores: Scores, *arms: str) -> dict[str, "pd.Series[float]"]:
    return {plots.ARMS[arm].label: scores.of(arm) for arm in arms}


def _over_tasks(scores: Scores) -> Scores:
    means = scores.table.groupby(["seed", "arm"])[[scores.column]].mean()
    return Scores(means.reset_index(), scores.column)


def _distillation(folder: Path | None) -> Iterator[Gain]:
    original = Scores(read_result("synthetic-original", folder).table, "accuracy")
    for name in ("clean-labels", "relevant-features"):
        scores = original.where(experiment=name)
        yield Gain(
            f"Distillation from {name.replace('-', ' ')} (generated)",
            "synthetic.ipynb#the-controls",
            scores.of("student"),
            scores.of("no_pi"),
            _arms(scores, "self", "shuffled"),
            _arms(scores, "logistic_l1", "logistic_l2"),
        )

    digits = Scores(read_result("mnist", folder).table, "accuracy").where(n=300)
    early = digits.where(epochs=50)
    yield Gain(
        "Distillation on MNIST, after 50 epochs",
        "mnist.ipynb#where-does-the-head-start-come-from",
        early.of("student"),
        early.of("no_pi"),
        _arms(early, "self", "self_fast", "shuffled", "zeros"),
        {
            "no-PI, given the teacher's epochs": digits.of("no_pi", epochs=100),
            **_arms(early, "no_pi_fast"),
            **_arms(digits, "logistic_l2"),
        },
    )

    errors = sarcos.over_torques(read_result("sarcos", folder).table, "all_pairs")
    grid, taught = sarcos.students(errors), errors.where(epochs=sarcos.EPOCHS, imitation=1)
    yield Gain(
        "Distillation on SARCOS, in the released error",
        "sarcos.ipynb#the-whole-grid",
        grid[grid.mean().idxmin()],
        errors.of("no_pi", epochs=sarcos.EPOCHS),
        _arms(taught, "self", "shuffled", "zeros"),
        _arms(errors, "predict_zero", "ridge"),
    )

    linear = next(iter(appendix_a.by_model(read_result("appendix-a", folder).table).values()))
    yield Gain(
        "Least squares with unlabelled rows (generated)†",
        "appendix_a.ipynb#step-4-unlabelled-rows",
        linear.of("student"),
        linear.of("no_pi"),
        _arms(linear, "self", "shuffled"),
        {},
    )


def _weight_sharing(folder: Path | None) -> Iterator[Gain]:
    for study, task, claims in [("tram", "noisy labels", tram), ("click-bots", "bots", click_bots)]:
        early = tram.while_training(read_result(f"{study}-penalty", folder).table)
        released, weak = (
            _over_tasks(early.where(penalty=penalty))
            for penalty in (claims.RELEASED_PENALTY, claims.WEAK_PENALTY)
        )
        yield Gain(
            f"TRAM's head start with {task} (generated)",
            f"{study.replace('-', '_')}.ipynb#the-penalty-of-the-head",
            released.of("tram"),
            released.of("no_pi"),
            _arms(released, "tram_zeros", "tram_shuffled"),
            {"no-PI with a weak penalty": weak.of("no_pi")},
        )


def _rows_and_columns(folder: Path | None) -> Iterator[Gain]:
    tables = svm_plus.over_sizes(read_result("svm-plus", folder).table).where(kernel="rbf")
    tables = _over_tasks(tables)
    yield Gain(
        "SVM+ on three small tables",
        "svm_plus.ipynb#the-learning-curves",
        tables.of("svm_plus"),
        tables.of("hard_margin"),
        _arms(tables, "plus_shuffled", "plus_random"),
        _arms(tables, "svm", "svm_released_grid"),
    )

    digits = svm_plus.over_sizes(read_result("svm-plus-digits", folder).table)
    yield Gain(
        "SVM+ on digits with poetic descriptions†",
        "svm_plus.ipynb#the-digits-that-began-the-field",
        digits.of("svm_plus"),
        digits.of("svm"),
        _arms(digits, "plus_shuffled", "plus_random"),
        _arms(digits, "svm_fine"),
    )

    results = read_result("spiral", folder).table
    scores, plain = spiral.as_released(results), Scores(results, "accuracy").where(arm="no_pi")
    faster = {
        f"no-PI with steps of {rate:g}": plain.of("no_pi", rate=rate, steps=spiral.STEPS)
        for rate in set(results["rate"]) - {spiral.RATE}
    }
    yield Gain(
        "Row weights on the spiral (generated)",
        "spiral.ipynb#over-twenty-seeds",
        scores.of("logit"),
        scores.of("no_pi"),
        _arms(scores, "logit_shuffled", "constant"),
        # The chapter shows that a constant weight is exactly this ordinary model.
        {
            "no-PI with a longer step and a weaker penalty": scores.of("constant"),
            **_arms(scores, "weak_penalty"),
            **faster,
        },
    )

    errors = knowledge_transfer.many_rows(read_result("knowledge-transfer", folder).table)
    wine = errors.where(task="wine")
    yield Gain(
        "Knowledge transfer on Wine, its best of three tables†",
        "knowledge_transfer.ipynb#on-three-tables",
        wine.of("transfer"),
        wine.of("svm"),
        _arms(wine, *knowledge_transfer.CONTROLS["transfer"]),
        _arms(wine, "svm_linear"),
    )
