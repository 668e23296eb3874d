"""Audit your own data."""

from functools import partial
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from lupi.methods.registry import METHODS
from lupi_book.chapters.own_data.decision_figures import OWN_RUN, share
from lupi_book.chapters.own_data.studies.audit_coverage import LONG
from lupi_book.site import plots
from lupi_book.site.looks import BLACK, BLUE, PINK, Look
from lupi_book.site.own_run import OwnRun
from lupi_book.site.text import table

CASES = {
    "noise": "z is noise",
    "shuffled": "z is shuffled",
    "constant": "z is constant",
    "copy-of-x": "z is a copy of x",
    "unlabelled": "z is shuffled, 469 unlabelled",
    "method-alone": "overfitted, z is noise",
    "clean-labels": "experiment 1, real z",
}
COLOURS: dict[str, Any] = {
    "transfer": "#0072B2",
    "method_effect": "#E69F00",
    "no_gain": "#009E73",
    "harm": "#CC79A7",
    "inconclusive": "#CCCCCC",
}
DESIGNS = {
    "independent": "independent rows",
    "3-groups": "3 groups",
    "5-groups": "5 groups",
    "5-uneven-groups": "5 uneven groups",
    "8-groups": "8 groups",
    "20-groups": "20 groups",
    "steady": "time, no drift",
    "walk": "slopes wander",
    "break": "slopes jump once",
    "trend": "slopes trend",
    "walk-beyond-z": "slopes wander, z lacks two",
}
KINDS = {
    "Independent rows": ["independent", "large"],
    "Groups": [name for name in DESIGNS if "groups" in name],
    "Time, no drift": ["steady"],
    "Drift": ["walk", "break", "trend"],
    "Drift that z does not follow": ["walk-beyond-z"],
}
EVIDENCE = {
    "effect": Look("gain over the twin", BLUE),
    "low": Look("lower end, over the twin", BLACK),
    "over_placebo_low": Look("lower end, over the placebos", PINK),
}
PLAIN, DARK_GREY = "plain interval", "#777777"


def evidence(results: pd.DataFrame) -> pd.DataFrame:
    """Give each method of each case a panel, whose arms are the numbers behind its verdict."""
    # The settings can change the number of unlabelled rows, and spoil the real z.
    cases = CASES | {"unlabelled": "unlabelled rows", "clean-labels": "experiment 1"}
    methods = results["arm"].map(lambda name: METHODS[name].title)
    named = results.assign(method=results["case"].map(cases) + "\n" + methods)
    rows = named.melt(["method", "seed"], list(EVIDENCE), "arm", "gain")
    return rows.assign(gain=100 * rows["gain"])


def misses(results: pd.DataFrame) -> pd.DataFrame:
    """Mark each interval that does not hold the mean gain of all tables of its kind."""
    results = results[results["arm"] != LONG]
    kind = results["design"].map(DESIGNS | {"large": "many independent rows"})
    if "n" in results:
        kind += ", " + results["n"].astype(str) + " labels"
    truth = results.groupby([kind, "arm"])["effect"].transform("mean")
    missed = (results["effect"] - truth).abs() > results["half_95"]
    return results.assign(kind=kind, missed=missed.astype(float))


_miss_rates = partial(
    OwnRun,
    column="missed",
    measure="share of intervals that miss",
    panels="kind",
    rows=misses,
    summary=share,
)
OWN_RUNS = [
    OWN_RUN,
    OwnRun(
        study="audit-errors",
        small={
            "cases": ["clean-labels"],
            "methods": ["distillation-z", "svm-plus"],
            "repeats": 2,
            "seeds": 3,
        },
        shows=(
            "The three numbers behind a method's verdict, as means over the tables: its gain over "
            "its twin, the lower end of that gain's interval, and the lowest such end for its "
            "gains over the placebos. For `transfer`, both lower ends must be above 0. "
            "An audit's intervals widen with fewer repeats of the folds, and with more methods."
        ),
        column="gain",
        measure="hundredths of AUC, or of R²",
        arms=EVIDENCE,
        panels="method",
        rows=evidence,
    ),
    _miss_rates(
        study="audit-coverage",
        small={"designs": ["3-groups", "walk"], "seeds": 150},
        shows=(
            "How often a 95% interval from the folds fails to hold the mean gain of all tables of "
            "its kind. It promises a share of 0.05."
        ),
        arms={"plain": Look(PLAIN, DARK_GREY), "audit": Look("the audit's", BLUE)},
        contrast=("plain", "audit"),
    ),
    _miss_rates(
        study="compare-coverage",
        small={"designs": ["independent"], "sizes": [140], "seeds": 100},
        shows=(
            "How often a 95% interval from small draws of one table fails to hold the mean gain "
            "of all tables of its kind. It promises a share of 0.05."
        ),
        arms={"plain": Look(PLAIN, DARK_GREY), "compare": Look("that of compare", BLUE)},
        contrast=("plain", "compare"),
    ),
]


def verdict_counts(results: pd.DataFrame) -> pd.DataFrame:
    tables = results.drop_duplicates(["case", "seed"])
    counts = pd.crosstab(tables["case"], tables["overall"])
    return counts.reindex(index=list(CASES), columns=list(COLOURS), fill_value=0)


def draw_verdicts(counts: pd.DataFrame) -> None:
    figure, ax = plt.subplots(figsize=(7.5, 3.2))
    counts.rename(CASES).plot.barh(ax=ax, stacked=True, color=COLOURS, width=0.7, legend=False)
    ax.set(xlabel="tables", ylabel="", ylim=(len(CASES) - 0.5, -0.5))
    plots.legend(figure, columns=5)
    plt.show()


def transfers(results: pd.DataFrame, cases: list[str]) -> str:
    """Say how many tables of these cases got the verdict `transfer`."""
    tables = results[results["case"].isin(cases)].drop_duplicates(["case", "seed"])
    found = tables["overall"] == "transfer"
    rate = share(found)
    bounds = f"95% interval {rate.low:.1%} to {rate.high:.1%}"
    return f"{found.sum()} of {len(found)}, or {rate.mean:.1%} ({bounds})"


def finders(results: pd.DataFrame) -> str:
    """Say which methods showed the real transfer, and in how many tables."""
    found = results.query("case == 'clean-labels' and verdict == 'transfer'")["arm"].value_counts()
    return " and by ".join(f"{METHODS[str(name)].title} in {n}" for name, n in found.items())


def draw_misses(intervals: pd.DataFrame) -> None:
    """`intervals` has a column `missed`."""
    figure, ax = plt.subplots(figsize=(6.5, 4.2))
    for arm, label, colour, marker, shift in [
        ("plain", PLAIN, DARK_GREY, "s", -0.15),
        ("audit", "the audit's", BLUE, "o", 0.15),
    ]:
        by_design = intervals[intervals["arm"] == arm].groupby("design")["missed"]
        rates = [share(by_design.get_group(design)) for design in DESIGNS]
        means, lows, highs = 100 * np.array([(r.mean, r.low, r.high) for r in rates]).T
        heights, errors = np.arange(len(rates)) + shift, [means - lows, highs - means]
        ax.errorbar(means, heights, xerr=errors, label=label, color=colour, fmt=marker)
    ax.axvline(5, color="black", linestyle="--", linewidth=1)
    ax.set_yticks(range(len(DESIGNS)), DESIGNS.values())
    ax.set(xlabel="intervals that miss (%)", ylim=(len(DESIGNS) - 0.5, -0.5))
    plots.legend(figure, columns=2)
    plt.show()


def misses_in_time(intervals: pd.DataFrame) -> pd.DataFrame:
    """Return how often the audit misses each of two truths, on short and on long tables."""
    rows = intervals[intervals["arm"] != "plain"].dropna(subset="next_gain")
    by_kind = rows.groupby(["design", "arm"])["effect"].transform("mean")
    truths = {"mean": by_kind, "next": rows["next_gain"]}
    missed = {name: (rows["effect"] - t).abs() > rows["half_95"] for name, t in truths.items()}
    return rows.assign(**missed).pivot_table(list(truths), "design", "arm")


def in_time_table(rates: pd.DataFrame) -> str:
    truths = {"mean": "Its kind's mean", "next": "Its next rows"}
    return table(
        {"Tables": DESIGNS[design]}
        | {
            f"{title}, {length}": f"{rates[truth][arm][design]:.1%}"
            for truth, title in truths.items()
            for arm, length in {"audit": "short", LONG: "long"}.items()
        }
        for design in DESIGNS
        if design in rates.index
    )


def worst_misses(small_draws: pd.DataFrame) -> pd.DataFrame:
    """Return each arm's highest rate of misses, over the designs and sizes of each kind."""
    rates = misses(small_draws).pivot_table("missed", ["design", "n"], "arm")
    return pd.DataFrame({kind: rates.loc[names].max() for kind, names in KINDS.items()}).T


def worst_table(worst: pd.DataFrame) -> str:
    return table(
        {"Tables": kind, "Plain interval": f"{plain:.1%}", "`compare`": f"{ours:.1%}"}
        for kind, plain, ours in worst[["plain", "compare"]].itertuples()
    )
