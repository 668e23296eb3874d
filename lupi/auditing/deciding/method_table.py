"""The audit's table of methods, each against its twin and its placebos."""

from typing import NamedTuple

import pandas as pd

from lupi.auditing.deciding import answers as words, verdict
from lupi.auditing.fitting.folds import with_fewer_labels
from lupi.auditing.fitting.judging import scores_of
from lupi.auditing.fitting.scoring import FoldScorer
from lupi.auditing.names import GIVEN, SPLIT_TARGET, YOUR_MODEL, label
from lupi.evaluation.fitting import SEES_XZ, SEES_Z
from lupi.evaluation.gains import PairedScores
from lupi.evaluation.placebos import NONE, REAL, Arm
from lupi.evaluation.plan import LINEAR, Plan
from lupi.evaluation.splits import Fold, mean_labels

CURVE_SHARES = (0.25, 0.5)


class Judged(NamedTuple):
    """The parts of an `AuditResult` that speak of the methods."""

    verdict: str | None
    answers: dict[str, str]
    table: pd.DataFrame
    learning_curve: pd.DataFrame | None


NO_METHODS = Judged(None, {}, pd.DataFrame(index=pd.Index([], name="method")), None)


def arms(plan: Plan) -> list[Arm]:
    def ways(name: str) -> list[str]:
        """A model that picks its own columns has no use for more."""
        return [NONE, SEES_XZ] if plan.encode or name != YOUR_MODEL else [NONE]

    return [
        *(Arm(name, given) for name in plan.ordinary for given in ways(name)),
        Arm(LINEAR, SEES_Z),
        *method_arms(plan),
    ]


def method_arms(plan: Plan) -> list[Arm]:
    return [arm for name in plan.methods if name != SPLIT_TARGET for arm in plan.arms_of(name)]


def judged(scorer: FoldScorer, folds: list[Fold], paired: PairedScores, with_curve: bool) -> Judged:
    answers, curve, table = words.answers(paired), None, paired.table().set_index("method")
    if with_curve:
        curve, answers[words.MORE_LABELS] = _learning_curve(scorer, folds, paired)
    table = table.assign(placebo=table["placebo"].map(GIVEN))
    return Judged(verdict.overall(paired), answers, table, curve)


def _learning_curve(
    scorer: FoldScorer, folds: list[Fold], paired: PairedScores
) -> tuple[pd.DataFrame, str]:
    best, problem = verdict.best_over_ordinary(paired, REAL), scorer.problem
    pair, by_labels = [best.arm, best.other], []
    for share in CURVE_SHARES:
        fewer = [with_fewer_labels(problem, fold, share, scorer.seed) for fold in folds]
        scores = scores_of(scorer.trial(fewer, pair, f"{share:.0%} of the labels"))
        by_labels.append((round(mean_labels(problem.data, fewer)), scores))
    by_labels.append((round(mean_labels(problem.data, folds)), paired.scores))
    curve = pd.DataFrame(
        {"model": label(arm), "labels": labels, "score": scores[arm].mean()}
        for arm in pair
        for labels, scores in by_labels
    )
    (half, on_half), (whole, _) = by_labels[-2:]
    doubling = paired.interval(paired.scores[best.other] - on_half[best.other], tried=1)
    return curve, words.more_labels(paired, best, doubling, half, whole)
