"""What a claim is, and the comparison with published means that many claims share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from lupi.evaluation.evidence import Interval, interval
from lupi_book.claims.verdicts import Verdict, all_of, exceeds, matches

LOPEZ_PAZ = "Lopez-Paz et al. (2016)"
MOMENI = "Momeni and Tatwawadi"
PROVODIN = "Provodin et al. (2024)"

# "No difference" in accuracy means an interval within one point of zero.
ACCURACY_MARGIN = 0.01
# How far our mean may lie from one in a paper's table, and from one in the authors' logs.
TABLE_TOLERANCE = 0.015
LOG_TOLERANCE = 0.03
OUR_SIMULATION = "The simulation is ours, and can only illustrate a theorem."
WIDENED = "widened for the number of cases (Bonferroni)"
ONE_OF_MANY = f"To refute this, one case must fail with its interval {WIDENED}."
ONE_WILL_DO = f"Since one case will do, the intervals are {WIDENED}."
# These verdicts become inconclusive, with this text, if our setting may not be the authors'.
OUT_OF_SETTING = {
    Verdict.REFUTED: "The rule is not met",
    Verdict.EXPLAINED: "A control accounts for our gain",
}


class Judgement(NamedTuple):
    verdict: Verdict
    measured: str


@dataclass(frozen=True)
class Claim:
    """A published statement, and the function that judges it from a study's table.

    `quote` has the source's own words, and `statement` ours. `rule` says in words what `judge`
    computes. `departure` says how our run differs from the authors' setting, if that may matter.
    `gives_their_figures` says that our run gives the published figures despite that departure.
    """

    id: str
    source: str
    quote: str
    statement: str
    published: str
    rule: str
    study: str
    judge: Callable[[pd.DataFrame], Judgement]
    departure: str = ""
    gives_their_figures: bool = False

    def judged(self, table: pd.DataFrame) -> Judgement:
        """Apply the rule. Outside the authors' setting, a result against them settles nothing."""
        verdict, measured = self.judge(table)
        is_their_effect = verdict == Verdict.EXPLAINED and self.gives_their_figures
        if self.departure and verdict in OUT_OF_SETTING and not is_their_effect:
            measured += f". {OUT_OF_SETTING[verdict]}, but our setting may not be the authors'"
            return Judgement(Verdict.INCONCLUSIVE, measured)
        return Judgement(verdict, measured)


def keeps_half(lead: "pd.Series[float]", control: "pd.Series[float]") -> Verdict:
    """Judge that a control's lead over the baseline is more than half of the method's."""
    return exceeds(interval(control - lead / 2))


def agreement(pairs: Iterable[tuple[Interval, float]], tolerance: float) -> Judgement:
    """Judge pairs of our mean and a published one: all must lie within `tolerance`."""
    pairs = list(pairs)
    gaps = [abs(ours.mean - published) for ours, published in pairs]
    close = sum(gap <= tolerance for gap in gaps)
    return Judgement(
        all_of(*(matches(ours, published, tolerance) for ours, published in pairs)),
        f"{close} of {len(gaps)} means within {tolerance} (largest gap {max(gaps):.3f})",
    )
