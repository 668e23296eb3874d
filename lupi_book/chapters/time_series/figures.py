"""Privileged time series."""

from collections.abc import Callable, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import quantile_test

from lupi.evaluation.evidence import LEVEL, Interval, interval, typeset
from lupi_book.chapters.time_series.arms import LOOKS
from lupi_book.chapters.time_series.claims import FEW_ROWS, averaged, few_by_horizon
from lupi_book.runs.scores import Scores
from lupi_book.site import plots
from lupi_book.site.looks import only
from lupi_book.site.own_run import Axis, OwnRun
from lupi_book.site.text import table

# Printed in Karlsson et al.'s notebooks/fivecities.ipynb at commit 1752e93, and averaged by us over
# the sizes from 600 to 800: least squares, then LuPTS. They are not the paper's figures.
NOTEBOOK_SIZES = range(600, 801, 50)
NOTEBOOK = {
    ("beijing", 5): (0.671, 0.663),
    ("beijing", 11): (0.428, 0.436),
    ("chengdu", 5): (0.673, 0.673),
    ("chengdu", 11): (0.399, 0.400),
    ("guangzhou", 5): (0.516, 0.527),
    ("guangzhou", 11): (0.169, 0.118),
    ("shanghai", 5): (0.639, 0.654),
    ("shanghai", 11): (0.356, 0.365),
    ("shenyang", 5): (0.675, 0.706),
    ("shenyang", 11): (0.566, 0.535),
}
ROWS = Axis("n", "training windows")
MEANS = "The table has means, which one wild fit can decide."
NONLINEAR = ("fourier", "lupts_fourier", "relu", "lupts_relu", "kernel_ridge", "trees")


def median(values: Any) -> Interval:
    """Return the median, in an interval between two of the values. It needs six of them."""
    low, high = quantile_test(np.asarray(values)).confidence_interval(LEVEL)
    return Interval(float(np.median(values)), float(low), float(high))


def _ahead(horizon: int) -> str:
    return f"{horizon} hours ahead"


OWN_RUNS = [
    OwnRun(
        study="lupts-theorem",
        small={"sizes": [100], "seeds": 20},
        shows="The relative error of the weights, as the direct path from x to y grows.",
        column="error",
        measure="relative error",
        arms=only(LOOKS, "no_pi", "lupts", "ridge"),
        contrast=("no_pi", "lupts"),
        against=Axis("direct", "size of the direct path", log=False),
        panels="n",
        panel_title="{} series".format,
    ),
    OwnRun(
        study="lupts-cities",
        small={"cities": ["shanghai"], "horizons": [11], "sizes": [100, 200, 400], "seeds": 25},
        shows="Test R² of the forecasts of PM2.5, against the number of training windows.",
        column="r2",
        measure="test R²",
        arms=only(LOOKS, "no_pi", "lupts", "ridge", "today"),
        contrast=("lupts", "no_pi"),
        against=ROWS,
        panels="task",
        rows=lambda rows: rows.assign(
            task=rows["city"].str.title() + ", " + rows["horizon"].astype(str) + " hours"
        ),
    ),
    OwnRun(
        study="lupts-traffic",
        small={"horizons": [12], "sizes": [50, 100, 200, 400], "seeds": 20},
        shows=f"Median test R² of the linear forecasts of traffic. {MEANS}",
        column="r2",
        measure="median test R²",
        arms=only(LOOKS, "no_pi", "lupts", "ridge", "today"),
        contrast=("lupts", "no_pi"),
        against=ROWS,
        panels="horizon",
        panel_title=_ahead,
        summary=median,
    ),
    OwnRun(
        study="lupts-features",
        small={"horizons": [12], "sizes": [100, 200], "seeds": 8},
        shows=f"Median test R² of the nonlinear forecasts of traffic. {MEANS}",
        column="r2",
        measure="median test R²",
        arms=only(LOOKS, "fourier", "lupts_fourier", "kernel_ridge", "trees"),
        contrast=("lupts_fourier", "fourier"),
        against=ROWS,
        panels="horizon",
        panel_title=_ahead,
        summary=median,
    ),
]


def savings(errors: Scores) -> dict[int, tuple["pd.Series[float]", "pd.Series[float]"]]:
    """Return, by size, the saving in a Markov system as measured and as the theorem has it."""
    markov = errors.where(direct=0)
    sums = Scores(markov.table, "saving")
    return {
        n: (markov.of("no_pi", n=n) - markov.of("lupts", n=n), sums.of("lupts", n=n))
        for n in markov.table["n"].unique()
    }


def theorem_table(errors: Scores) -> str:
    return table(
        {
            "Series": f"{n:,}",
            "No-PI's error": f"{errors.mean('no_pi', n=n, direct=0).mean:.3f}",
            "LuPTS saves": f"{interval(measured):.3f}",
            "The sum": f"{formula.mean():.3f}",
        }
        for n, (measured, formula) in savings(errors).items()
    )


def draw_direct_paths(errors: Scores, sizes: Sequence[int]) -> None:
    _, axes = plt.subplots(1, len(sizes), sharey=True)
    for ax, n in zip(axes, sizes, strict=True):
        at = errors.where(n=n)
        for arm in ("no_pi", "ridge", "lupts"):
            plots.curve(
                ax, LOOKS[arm], {d: at.mean(arm, direct=d) for d in at.table["direct"].unique()}
            )
        ax.set(title=f"{n:,} training series", xlabel="size of the direct path", ylim=(0, 0.37))
    axes[0].set_ylabel("relative error of the weights")
    plots.legend(plt.gcf())
    plt.show()


def draw_cities(results: pd.DataFrame) -> None:
    """A mean over the cities is drawn only at the sizes that all of them can fill."""
    cities = results.groupby(["horizon", "n"])["city"].transform("nunique")
    means = averaged(results[cities == cities.max()], "horizon", "n").table
    _draw_curves(means, ("no_pi", "lupts", "lupts_short", "ridge", "today"), interval, "test R²")
    plt.show()


def city_table(results: pd.DataFrame) -> str:
    gains = {h: few["lupts"] - few["no_pi"] for h, few in few_by_horizon(results).items()}
    return table(
        {"City": city.title(), **{f"{h} hours": typeset(gains[h][city], "+.3f") for h in gains}}
        for city in results["city"].unique()
    )


def draw_city_gains(results: pd.DataFrame) -> None:
    arms = ("lupts", "lupts_short", "lupts_self", "ridge", "today", "lupts_today")
    panels = {
        _ahead(horizon): {arm: interval(few[arm] - few["no_pi"]) for arm in arms}
        for horizon, few in few_by_horizon(results).items()
    }
    _, axes = plt.subplots(1, len(panels), sharey=True, figsize=(7.5, 2.8))
    plots.forests(axes, panels, "gain in R²", LOOKS)
    plt.show()


def notebook_gaps(results: pd.DataFrame) -> "pd.Series[float]":
    """Return how far each of our means lies from that of the authors' notebook."""
    large = results[results["n"].isin(NOTEBOOK_SIZES)]
    ours = large.groupby(["city", "horizon", "arm"])["r2"].mean().unstack()
    theirs = pd.DataFrame(NOTEBOOK, ["no_pi", "lupts"]).T
    return pd.Series((ours.loc[theirs.index, theirs.columns] - theirs).abs().to_numpy().ravel())


def median_gain(results: pd.DataFrame, arm: str, over: str, up_to: int = FEW_ROWS) -> Interval:
    """Return the median of the paired differences, over all draws of at most `up_to` windows."""
    few = results[results["n"] <= up_to]
    scores = few.pivot(index=["horizon", "n", "seed"], columns="arm", values="r2")
    return median(scores[arm] - scores[over])


def draw_traffic(results: pd.DataFrame, arms: Sequence[str]) -> None:
    _draw_curves(results, arms, median, "median test R²", sharey=True)
    plt.show()


def _draw_curves(
    results: pd.DataFrame,
    arms: Sequence[str],
    summary: Callable[[Any], Interval],
    measure: str,
    sharey: bool = False,
) -> None:
    figure, axes = plt.subplots(1, results["horizon"].nunique(), sharey=sharey, figsize=(7.5, 3.7))
    for ax, (horizon, rows) in zip(axes, results.groupby("horizon"), strict=True):
        for arm in arms:
            by_size = rows[rows["arm"] == arm].groupby("n")["r2"]
            plots.curve(
                ax, LOOKS[arm], {n: summary(scores) for n, scores in by_size}, markersize=2.5
            )
        low, high = rows["n"].min(), rows["n"].max()
        ticks = [n for n in (50, 100, 200, 400, 800) if low <= n <= high]
        plots.log_axis(ax, ticks, ROWS.label)
        ax.set_title(_ahead(int(str(horizon))))
    axes[0].set_ylabel(measure)
    plots.legend(figure, columns=3)
