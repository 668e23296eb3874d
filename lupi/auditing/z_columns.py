"""Which columns of z carry the gain, and which can be dropped."""

from dataclasses import replace
from functools import partial

import pandas as pd

from lupi.auditing.decision import TWIN, WITH_Z, Decision
from lupi.auditing.problem import Problem
from lupi.auditing.rule import SKIP
from lupi.auditing.scoring import FoldScorer

# What all the dropped columns together may lose, in margins.
MAX_LOSS = 0.5


def z_columns(scorer: FoldScorer, decision: Decision) -> pd.DataFrame:
    """Try each column alone. Then drop them in turn, the weakest first, while little is lost.

    Dropping each from the whole of z would call both of two like columns needless.
    """
    scores = decision.paired.scores
    names = [name for name in scorer.problem.order if name in scorer.problem.data.Z]
    known = {(): scores[TWIN], tuple(names): scores[WITH_Z]}

    def scored(kept: list[str], title: str) -> pd.Series:
        if tuple(kept) not in known:
            only = partial(_with_only, names=kept)
            known[tuple(kept)] = scorer.trial(decision.folds, [WITH_Z], title, only)[WITH_Z]
        return known[tuple(kept)]

    alone = {n: decision.expected(scored([n], f"{n} alone") - scores[TWIN])[0] for n in names}
    weakest_first = sorted(names, key=lambda name: alone[name].mean)
    kept = [] if decision.choice == SKIP else names
    for name in weakest_first if kept else ():
        rest = [other for other in kept if other != name]
        loss = decision.expected(scores[WITH_Z] - scored(rest, f"without {name}"))[0].mean
        kept = rest if loss <= MAX_LOSS * decision.rule.unit else kept
    return pd.DataFrame(
        {"column": n, "keep": n in kept, "alone": alone[n].mean, "low": alone[n].low}
        | {"high": alone[n].high}
        for n in reversed(weakest_first)
    ).set_index("column")


def _with_only(rows: Problem, names: list[str]) -> Problem:
    return replace(rows, data=replace(rows.data, Z=rows.data.Z[names]))
