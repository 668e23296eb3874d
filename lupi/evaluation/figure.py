"""The picture of gains that the audit and `compare` share."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

BLUE = "#0072B2"
PLACEBO_LOOKS = [("x", "#CC79A7"), ("s", "#777777"), ("^", "#009E73"), ("v", "#E69F00")]


def draw_gains(
    ax: Axes,
    table: pd.DataFrame,
    names: Sequence[str],
    placebos: Mapping[str, pd.Series],
    margin: float,
    metric: str,
) -> None:
    """Draw each row's `effect` between `low` and `high`, and under it its placebos' gains."""
    rows = np.arange(len(table))
    ax.axvspan(-margin, margin, color="0.9", label="margin")
    ax.axvline(0, color="black", linewidth=0.8)
    ax.hlines(rows - 0.13, table["low"], table["high"], color=BLUE)
    ax.plot(table["effect"], rows - 0.13, "o", color=BLUE, markersize=6, label="real z")
    for (name, gains), (marker, colour) in zip(placebos.items(), cycle(PLACEBO_LOOKS)):
        label = literal(name.lstrip("_"))  # a legend skips what starts with an underscore
        ax.plot(gains, rows + 0.17, marker, color=colour, fillstyle="none", ms=6, label=label)
    ax.set_yticks(rows, list(map(literal, names)))
    ax.locator_params(axis="x", nbins=6)
    ax.set_ylim(len(table) - 0.5, -0.5)
    ax.set_xlabel(f"gain in {literal(metric)} over the method's x-only twin")
    ax.spines[["top", "right"]].set_visible(False)


def literal(text: object) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return str(text).replace("$", r"\$")
