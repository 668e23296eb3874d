"""Which columns of z carry the gain, and which can be dropped."""

from dataclasses import replace
from functools import cache, partial

import pandas as pd

from lupi.auditing.deciding.decision import TWIN, WITH_Z, Decision
from lupi.auditing.deciding.rule import SKIP, USE
from lupi.auditing.fitting.judging import scores_of
from lupi.auditing.fitting.scoring import FoldScorer
from lupi.auditing.preparing.problem import Problem
from lupi.evaluation.placebos import Arm

# What all the dropped columns together may lose, in margins.
MAX_LOSS = 0.5
FEWER = Arm(WITH_Z.method, "some of z")


def z_columns(scorer: FoldScorer, decision: Decision) -> pd.DataFrame:
    """Try each column alone. Then drop them in turn, the weakest first, while little is lost.

    Dropping each from the whole of z would call both of two like columns needless. Rows that
    cannot tell whether z pays cannot tell which part of it does, so then all are kept.
    """
    names = [name for name in scorer.problem.order if name in scorer.problem.data.Z]
    folds, arms = decision.folds, [Arm(*arm) for arm in decision.on_labels.columns]

    @cache
    def scored(*kept: str) -> pd.DataFrame:
        if len(kept) == len(names):
            return decision.paired.scores.join(decision.paired.scores[WITH_Z].rename(FEWER))
        only = partial(_with_only, names=list(kept))
        fits = {FEWER: scorer.trial(folds, [WITH_Z], f"{len(kept)} of z", only)[WITH_Z]}
        judged = scorer.judged(folds, arms, fits) if decision.is_judged else None
        return decision.on_labels.join(scores_of(fits)) if judged is None else judged

    alone = {n: decision.expected(scored(n)[FEWER] - scored(n)[TWIN])[0] for n in names}
    weakest_first = sorted(names, key=lambda name: alone[name].mean)
    kept = [] if decision.choice == SKIP else names
    for name in weakest_first if decision.choice == USE else ():
        if rest := [other for other in kept if other != name]:
            loss = (scored(*rest)[WITH_Z] - scored(*rest)[FEWER]).mean()
            kept = rest if loss <= MAX_LOSS * decision.rule.unit else kept
    return pd.DataFrame(
        {"column": n, "keep": n in kept, "alone": alone[n].mean, "low": alone[n].low}
        | {"high": alone[n].high}
        for n in reversed(weakest_first)
    ).set_index("column")


def _with_only(rows: Problem, names: list[str]) -> Problem:
    return replace(rows, data=replace(rows.data, Z=rows.data.Z[names]))
