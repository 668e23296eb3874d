"""The audit's one named comparison: the Privileged estimator against the best model without z."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import pandas as pd

from lupi.auditing.folds import with_fewer_labels
from lupi.auditing.names import PRIVILEGED
from lupi.auditing.rule import SKIP, USE, Rule
from lupi.auditing.scoring import FoldScorer
from lupi.evaluation.evidence import Interval, standard_error
from lupi.evaluation.gains import PairedScores
from lupi.evaluation.placebos import NONE, REAL, Arm, copy_of_x, shuffled
from lupi.evaluation.plan import Plan
from lupi.evaluation.splits import Fold, mean_labels, overlap

WITH_Z, TWIN = Arm(PRIVILEGED, REAL), Arm(PRIVILEGED, NONE)
# Given a constant z, the estimator is exactly its twin.
GUARDS = [Arm(PRIVILEGED, placebo.name) for placebo in (shuffled, copy_of_x)]
# Folds with over twice this many labels are first tried with this many. A gain from z fades as
# labels are added, so one that is ruled out there needs no second look.
FIRST_LOOK = 15_000
MIN_DISCOUNT = 0.75


class Lead(NamedTuple):
    """The gain that z is expected to have over one rival, once both train on all the labels."""

    rival: Arm
    gain: Interval
    error: float


@dataclass(frozen=True)
class Decision:
    """`discount` allows for the labels that a fold holds back, since z gains more with fewer."""

    paired: PairedScores
    folds: list[Fold]
    rule: Rule
    discount: float
    is_first_look: bool = False

    @property
    def choice(self) -> str:
        """Any one of the closest rival, the twin and the placebos can stand in the way."""
        choices = [self.rule.choose(lead.gain.mean, lead.error) for lead in self._in_the_way]
        return SKIP if SKIP in choices else choices[0]

    @property
    def closest(self) -> Lead:
        """The lead over the best of the ordinary models and the placebos."""
        return self.lead(self.paired.best([a for a in self._arms if a != WITH_Z]))

    @property
    def rival(self) -> Arm:
        return self.paired.best(self.paired.arms(NONE))

    @property
    def gain(self) -> Interval:
        """Over the best ordinary model, whichever that truly is: each end is the lowest of all."""
        gains = [self.lead(arm).gain for arm in self.paired.arms(NONE)]
        return Interval(*map(min, zip(*((g.mean, g.low, g.high) for g in gains), strict=True)))

    @property
    def ignored_z(self) -> bool:
        return bool(self.paired.scores[WITH_Z].equals(self.paired.scores[TWIN]))

    def lead(self, rival: Arm) -> Lead:
        return Lead(rival, *self.expected(self.paired.scores[WITH_Z] - self.paired.scores[rival]))

    def expected(self, differences: pd.Series) -> tuple[Interval, float]:
        """Return the discounted mean of the folds' differences, and its standard error."""
        shifted = differences - (1 - self.discount) * differences.mean()
        return self.paired.interval(shifted, tried=1), standard_error(shifted, self.paired.overlap)

    @property
    def _arms(self) -> list[Arm]:
        return [Arm(*arm) for arm in self.paired.scores.columns]

    @property
    def _in_the_way(self) -> list[Lead]:
        return [self.closest, self.lead(TWIN)]


def compared(plan: Plan) -> list[Arm]:
    """Return the arms that every decision needs. The twin comes first, and so wins a tie."""
    return [TWIN, *(Arm(name, NONE) for name in plan.ordinary), WITH_Z]


def decide(scorer: FoldScorer, folds: list[Fold], rule: Rule) -> Decision:
    problem = scorer.problem
    discount = max(mean_labels(problem.data, folds) / len(problem.labelled), MIN_DISCOUNT)

    def on(folds: list[Fold], arms: list[Arm], title: str) -> Decision:
        scores = scorer.score(folds, arms, title)
        paired = PairedScores(scores, overlap(problem.data, whole), rule.margin)
        return Decision(paired, folds, rule, discount)

    whole, arms = folds, compared(scorer.plan)
    if takes_a_first_look(scorer, folds):
        share = FIRST_LOOK / mean_labels(problem.data, folds)
        fewer = [with_fewer_labels(problem, fold, share, scorer.seed) for fold in folds]
        if (first := on(fewer, arms, "a first look")).choice == SKIP:
            return replace(first, is_first_look=True)
    decision = on(folds, arms, "folds")
    return on(folds, arms + GUARDS, "placebos") if decision.choice == USE else decision


def takes_a_first_look(scorer: FoldScorer, folds: list[Fold]) -> bool:
    return mean_labels(scorer.problem.data, folds) > 2 * FIRST_LOOK
