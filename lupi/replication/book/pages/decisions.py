"""The audit's decision against the truth, for the chapter on your own data."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binomtest

from lupi.auditing.rule import SKIP, UNDECIDED, USE
from lupi.evaluation.evidence import Interval, interval
from lupi.replication.book import plots
from lupi.replication.book.own_run import OwnRun
from lupi.replication.book.text import table
from lupi.replication.data.decision_tasks import ASIDE, NATURAL
from lupi.replication.studies.audit_decisions import REAL_Z, REFUSED

LARGE_GAIN, LEAST_COVERAGE = 0.03, 0.92
LOOKS = {USE: ("#0072B2", "o"), UNDECIDED: ("#777777", "x"), SKIP: ("#D55E00", "s")}
# The generated tasks of each kind, by the end of their names, and the natural ones.
KINDS = {
    "Two classes": (
        "two-classes",
        "reading",
        "support2",
        "shoppers",
        "nhanes",
        "bank",
        "diabetes130",
    ),
    "Several classes": ("several-classes", "dropout", "thyroid"),
    "A quantity": ("quantity", "star"),
    "Missing values": ("missing", "support2", "star", "nhanes", "diabetes130"),
    "Categories": ("categories", "dropout", "support2", "shoppers", "nhanes", "diabetes130"),
    "Groups": ("groups", "star", "diabetes130"),
    "Time order": ("time", "bank"),
}


def share(events: Any) -> Interval:
    """Return the share of these that happened, with its exact 95% interval."""
    found, total = int(np.sum(events)), len(events)
    return Interval(found / total, *binomtest(found, total).proportion_ci())


def counted(events: Any) -> str:
    rate = share(events)
    bounds = f"{100 * rate.low:.0f}–{100 * rate.high:.0f}"
    return f"{rate.mean:.1%} ({bounds}), {out_of(events)}"


def out_of(events: Any) -> str:
    return f"{np.sum(events)} of {len(events)}"


def judged(record: pd.DataFrame) -> pd.DataFrame:
    """Return the tables that the audit accepted, with what the rates are counted by."""
    rows = record[record["decision"] != REFUSED]
    return rows.assign(
        useless=rows["arm"] != REAL_Z,
        large=(rows["arm"] == REAL_Z) & (rows["true_gain"] >= LARGE_GAIN),
        held=rows["true_gain"].between(rows["low"], rows["high"]),
        aside=rows["task"].isin(ASIDE),
        natural=rows["task"].isin(NATURAL),
    )


def targets(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each target's measure in words, and whether it is met."""
    useless, large = (rows.loc[rows[which], "decision"] for which in ("useless", "large"))
    rates = {
        "Useless z is used: at most 5%": (useless == USE, 0, 0.05),
        "Useless z is skipped: at least 80%": (useless == SKIP, 0.8, 1),
        "A large gain is used: at least 80%": (large == USE, 0.8, 1),
        "A large gain is skipped: at most 5%": (large == SKIP, 0, 0.05),
    }
    found = {
        name: (counted(events), low <= events.mean() <= high)
        for name, (events, low, high) in rates.items()
    }
    regret = interval(100 * rows["regret"])
    found["Regret: at most 0.5 points"] = (
        f"{regret.mean:.2f} ({regret.low:.2f}–{regret.high:.2f})",
        regret.mean <= 0.5,
    )
    return pd.DataFrame(found, ["measured", "met"]).T


def target_table(rows: pd.DataFrame) -> str:
    parts = {"All tasks": targets(rows), "Tasks kept aside": targets(rows[rows["aside"]])}
    return table(
        {"Target": name} | {title: _marked(*part.loc[name]) for title, part in parts.items()}
        for name in parts["All tasks"].index
    )


def of_kind(rows: pd.DataFrame, kind: str) -> pd.DataFrame:
    return rows[rows["task"].str.endswith(KINDS[kind])]


def coverage_table(rows: pd.DataFrame) -> str:
    def cell(kind: str, useless: bool) -> str:
        held = of_kind(rows[rows["useless"] == useless], kind)["held"]
        return _marked(counted(held), held.mean() >= LEAST_COVERAGE)

    return table(
        {"Tables": kind, "Real z": cell(kind, False), "Useless z": cell(kind, True)}
        for kind in KINDS
    )


def forecast(rows: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Return by labels, in points over the twin, what unlabelled rows were to bring and did."""
    real = rows[~rows["useless"]].fillna({"gain_from_unlabelled": 0})
    without, given = (part.groupby("labels") for _, part in real.groupby(real["unlabelled"] > 0))
    return 100 * without["gain_from_unlabelled"].mean(), 100 * given["true_over_twin"].mean()


def draw_decisions(rows: pd.DataFrame) -> None:
    figure, axes = plt.subplots(2, figsize=(5.5, 6.8), sharex=True, sharey=True)
    real = rows[~rows["useless"]]
    for ax, is_natural, title in zip(axes, (False, True), ("Generated", "Natural"), strict=True):
        for decision, (colour, marker) in LOOKS.items():
            chosen = real[(real["natural"] == is_natural) & (real["decision"] == decision)]
            x, y = (100 * chosen[name].clip(-0.06, 0.12) for name in ("true_gain", "gain"))
            ax.plot(x, y, marker, color=colour, fillstyle="none", ms=5, label=decision)
        ax.axline((0, 0), slope=1, color="black", linewidth=0.8)
        ax.axvline(100 * LARGE_GAIN, color="black", linestyle=":", linewidth=0.8)
        ax.set(title=f"{title} tables", ylabel="expected gain (points)")
    axes[1].set_xlabel("true gain (points)")
    plots.legend(figure, columns=3)
    plt.show()


def _marked(text: str, is_met: bool) -> str:
    return text if is_met else f"{text}, **missed**"


def _gains(record: pd.DataFrame) -> pd.DataFrame:
    rows = record[record["arm"] == REAL_Z]
    sizes = rows["labels"].astype(str) + " labels, " + rows["unlabelled"].astype(str) + " without"
    rows = rows.assign(sort=rows["task"] + "\n" + sizes).reindex(
        columns=["sort", "seed", "gain", "true_gain"]
    )
    both = rows.melt(["sort", "seed"], var_name="arm", value_name="points")
    return pd.DataFrame(both.assign(points=100 * both["points"]))


OWN_RUN = OwnRun(
    study="audit-decisions",
    small={"tasks": ["linear-time"], "labels": [300], "unlabelled": [2000], "arms": [REAL_Z]},
    shows=(
        "With the real z, the gain that the audit expects and the true gain on fresh rows, as "
        "means over the tables."
    ),
    column="points",
    measure="hundredths of AUC, or of R²",
    arms={"gain": plots.Look("expected", "#0072B2"), "true_gain": plots.Look("true", "#000000")},
    panels="sort",
    rows=_gains,
)
