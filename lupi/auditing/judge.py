"""From the folds' scores to verdicts."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from lupi.auditing.names import REAL_Z, SEES_XZ, SEES_Z, X_ONLY, Arm
from lupi.evidence.intervals import Interval, bonferroni
from lupi.evidence.placebos import PLACEBOS

# On fewer test rows, unlike models often tie on every fold, and the interval has no width.
FEWEST_TO_RULE_OUT = 100


class Comparison(NamedTuple):
    """`outcome` is "better", "worse", "same" (inside the margin) or "unclear"."""

    arm: Arm
    other: Arm
    gain: Interval
    outcome: str


class Judged(NamedTuple):
    """`over_placebo` is against the placebo that the method is least sure to beat."""

    verdict: str
    over_twin: Comparison
    over_placebo: Comparison


def corrected_interval(
    differences: pd.Series, test_share: float, level: float, groups: int | None = None
) -> Interval:
    """Return Nadeau and Bengio's interval. `test_share` is test rows over training rows.

    Folds share training rows, so their scores are correlated and the plain interval is too short.
    However many folds are made of a few `groups`, they count for no more than those do.
    """
    count, mean = min(len(differences), groups or len(differences)), float(differences.mean())
    error = np.sqrt((1 / count + test_share) * differences.var())
    half = float(stats.t.ppf((1 + level) / 2, count - 1) * error)
    return Interval(mean, mean - half, mean + half)


@dataclass(frozen=True)
class Judge:
    """`scores` has a row for each fold, and a column for each arm."""

    scores: pd.DataFrame
    test_share: float
    margin: float
    can_rule_out: bool = True
    groups: int | None = None

    def arms(self, *given: str) -> list[Arm]:
        return [(arm[0], arm[1]) for arm in self.scores.columns if arm[1] in given]

    def mean(self, arm: Arm) -> float:
        return float(self.scores[arm].mean())

    def best(self, arms: list[Arm]) -> Arm:
        return max(arms, key=self.mean)

    def interval(self, differences: pd.Series, tried: int) -> Interval:
        """Return the interval for one of `tried` comparisons, at Bonferroni's level."""
        return corrected_interval(differences, self.test_share, bonferroni(tried), self.groups)

    def compare(self, arm: Arm, other: Arm, tried: int) -> Comparison:
        gain = self.interval(self.scores[arm] - self.scores[other], tried)
        if -self.margin <= gain.low and gain.high <= self.margin:
            return Comparison(arm, other, gain, "same" if self.can_rule_out else "unclear")
        outcome = "better" if gain.low > 0 else "worse" if gain.high < 0 else "unclear"
        return Comparison(arm, other, gain, outcome)

    def best_over_ordinary(self, *given: str) -> Comparison:
        """Compare the best arm that was given one of these with the best that had x alone."""
        arms = self.arms(*given)
        return self.compare(self.best(arms), self.best(self.arms(X_ONLY)), len(arms))

    def informative(self) -> Comparison:
        return self.best_over_ordinary(SEES_XZ, SEES_Z)

    def deployable(self) -> Comparison:
        return self.best_over_ordinary(REAL_Z)

    def methods(self) -> dict[str, Judged]:
        return {name: self._method(name) for name, _ in self.arms(REAL_Z)}

    def overall(self) -> str:
        judged = self.methods().values()
        verdicts = {own.verdict for own in judged}
        for verdict in ("transfer", "method_effect"):
            if verdict in verdicts:
                return verdict
        if verdicts == {"harm"}:
            return "harm"
        ruled_out = all(own.over_twin.gain.high <= self.margin for own in judged)
        return "no_gain" if ruled_out and self.can_rule_out else "inconclusive"

    def to_deploy(self) -> Arm:
        """Return the best of the ordinary models, and of the methods that showed transfer."""
        earned = [(n, REAL_Z) for n, own in self.methods().items() if own.verdict == "transfer"]
        return self.best(self.arms(X_ONLY) + earned)

    def _method(self, name: str) -> Judged:
        tried, real, twin = len(self.arms(REAL_Z)), (name, REAL_Z), (name, X_ONLY)
        placebos = [(name, placebo) for placebo in PLACEBOS]
        over_twin = self.compare(real, twin, tried)
        # Transfer must win every one of these, so their number needs no further correction.
        closest = min(
            (self.compare(real, placebo, tried) for placebo in placebos),
            key=lambda comparison: comparison.gain.low,
        )
        if over_twin.outcome != "better":
            verdict = {"same": "no_gain", "worse": "harm"}.get(over_twin.outcome, "inconclusive")
        elif closest.outcome == "better":
            verdict = "transfer"
        elif any(self.compare(placebo, twin, tried).gain.low > 0 for placebo in placebos):
            verdict = "method_effect"
        else:
            verdict = "inconclusive"
        return Judged(verdict, over_twin, closest)
