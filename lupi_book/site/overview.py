"""The book in one figure: for each published gain, the share that is left after its controls."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from lupi.evaluation.evidence import Interval, interval, typeset
from lupi_book.contents import CHAPTERS, declared
from lupi_book.runs.scores import Scores
from lupi_book.site import plots
from lupi_book.site.looks import BLUE, RED, Looks
from lupi_book.site.text import table

PLACEBO, ORDINARY = "left after the best placebo", "left after the best ordinary model"
COLOURS = {PLACEBO: BLUE, ORDINARY: RED}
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
    sources = filter(None, (declared(name, "finding", "gains", None) for name in CHAPTERS))
    return [gain for source in sources for gain in source(folder)]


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


def controls(scores: Scores, looks: Looks, *arms: str) -> dict[str, "pd.Series[float]"]:
    return {looks[arm].label: scores.of(arm) for arm in arms}
