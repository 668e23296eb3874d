"""Claims about rates of learning."""

from typing import Any

import pandas as pd

from lupi.arrays import Array
from lupi.evaluation.evidence import Interval
from lupi_book.chapters.theory.bernstein import CONFIDENCE
from lupi_book.chapters.theory.rates import slope, worst_case
from lupi_book.claims.claim import ONE_OF_MANY, OUR_SIMULATION, PROVODIN, Claim, Judgement
from lupi_book.claims.verdicts import Verdict, all_exceed, all_of, exceeds, negligible
from lupi_book.runs.scores import Scores

SLOPE_MARGIN = 0.15


def excess_errors(table: pd.DataFrame, arm: str, **values: Any) -> Array:
    """Return an arm's excess errors as (seed, size, signal)."""
    rows = Scores(table, "excess").where(arm=arm, **values).table
    wide = rows.pivot_table("excess", "seed", ["n", "signal"])
    return wide.to_numpy().reshape(len(wide), rows["n"].nunique(), -1)


def _oracle_rate(table: pd.DataFrame) -> Judgement:
    sizes = sorted(table["n"].unique())
    plain = excess_errors(table, "no_pi")
    slow = slope(plain, sizes)
    off_half = Interval(slow.mean + 0.5, slow.low + 0.5, slow.high + 0.5)
    # The exact oracle's error reaches 0 and so has no log slope. Compare it with a 1/n line.
    lines = [worst_case(plain)[0].mean * sizes[0] / n for n in sizes]
    oracle = worst_case(excess_errors(table, "oracle", slack_noise=0))
    under = [exceeds(-error, -line) for error, line in zip(oracle, lines, strict=True)]
    noisy = slope(excess_errors(table, "oracle", slack_noise=0.25), sizes)
    return Judgement(
        all_of(negligible(off_half, SLOPE_MARGIN), *under),
        f"worst-case slope {slow:.2f} without slacks and {noisy:.2f} with slightly noisy ones; "
        f"with exact ones the largest excess error is {max(e.mean for e in oracle):.1g}",
    )


def with_gaps(table: pd.DataFrame) -> pd.DataFrame:
    """Add each run's gap: how far its training error lies from its test error."""
    return table.assign(gap=(table["test_error"] - table["train_error"]).abs())


def rate(table: pd.DataFrame, column: str, arm: str, flipped: float) -> Interval:
    """Return the slope on n of an arm's mean of `column`, which may be the gap."""
    rows = Scores(with_gaps(table), column).where(arm=arm, flipped=flipped).table
    by_size = rows.pivot_table(column, "seed", "n")
    return slope(by_size.to_numpy()[..., None], list(map(int, by_size.columns)))


def _lambert_bound(table: pd.DataFrame) -> Judgement:
    runs = with_gaps(table)
    covered = (
        (runs["gap"] <= runs["bound"]).groupby([runs["arm"], runs["flipped"], runs["n"]]).mean()
    )
    holds = Verdict.REPRODUCED if covered.min() >= CONFIDENCE else Verdict.REFUTED
    bound, gap = (rate(table, column, "dropout", 0) for column in ("bound", "gap"))
    fixed, placebo = (rate(table, "gap", arm, 0) for arm in ("dropout_fixed", "dropout_shuffled"))
    return Judgement(
        all_of(holds, *(exceeds(-fitted, 1 - SLOPE_MARGIN) for fitted in (bound, gap))),
        f"the bound holds in {covered.mean():.0%} of the runs; with clean labels its slope is "
        f"{bound:.2f} and the gap's {gap:.2f}; the gap's is {placebo:.2f} with shuffled z, and "
        f"{fixed:.2f} with a fixed variance",
    )


def _collier_conditions(table: pd.DataFrame) -> Judgement:
    scores, sides = Scores(table, "risk"), []
    for _, rows in table[table["strength"] != 1].groupby(["condition", "strength"]):
        risks = Scores(rows, "risk")
        lead = risks.of("no_pi") - risks.of("marginalised")
        is_above = rows["strength"].iloc[0] > 1
        sides += [lead, risks.of("shuffled") - risks.of("marginalised")] if is_above else [-lead]
    below, above = (
        " and ".join(
            f"{scores.gain('no_pi', 'marginalised', condition=condition, strength=strength):+.3f}"
            for condition in ("variance", "outside")
        )
        for strength in (0.8, 1.25)
    )
    return Judgement(
        all_exceed(sides, 0),
        f"under the two conditions, marginalisation leads by {below} at 0.8 times the threshold, "
        f"and by {above} at 1.25 times",
    )


CLAIMS = (
    Claim(
        id="oracle-slack-rate",
        source="Vapnik and Izmailov (2015), section 3.1",
        quote="One can show that the rate of convergence is equal to O*(1/ℓ) for Oracle SVM.",
        statement="An SVM that is told the slacks has an error bound of order 1/n, in place of "
        "1/√n.",
        published="bounds with slopes −0.5 and −1",
        rule="In our simulation, at the worst signal strength for each n, the plain SVM's slope "
        f"lies within {SLOPE_MARGIN} of −0.5, and the oracle's excess error lies under the 1/n "
        "line through the plain SVM's first point.",
        study="oracle-slacks",
        judge=_oracle_rate,
        departure=OUR_SIMULATION,
    ),
    Claim(
        id="lambert-bound",
        source="Lambert et al. (2018)",
        quote="a generalization error bound decreasing with O(1/n), where n is the number of "
        "training examples, in an oracle case",
        statement="With heteroscedastic dropout whose variance vanishes, the gap between training "
        "error and true error has a bound of order 1/n.",
        published="a bound with slope −1",
        rule=f"In every setting, the bound covers the gap in {CONFIDENCE:.0%} of the runs. With "
        f"clean labels, the slopes of the bound and of the gap are below {SLOPE_MARGIN - 1:.2f}.",
        study="lambert-bound",
        judge=_lambert_bound,
        departure="We have not seen their theorem, which is for convolutional networks. The bound "
        "is our own, of the form that Provodin et al. report, for a small dense network.",
    ),
    Claim(
        id="collier-conditions",
        source=f"Collier et al. (2022), as reviewed by {PROVODIN}, section 3",
        quote="two conditions under which marginalization can achieve a lower empirical risk for a "
        "linear regression",
        statement="Marginalising over z can win if z·v varies enough given x, or if its mean "
        "given x lies far enough outside the span of x.",
        published="a derivation",
        rule="Under each condition alone, marginalisation beats no-PI and shuffled z at every "
        f"strength above the threshold, and loses to no-PI at every one below. {ONE_OF_MANY}",
        study="collier-conditions",
        judge=_collier_conditions,
        departure="We have not seen their proposition. We derive the thresholds ourselves.",
    ),
)
