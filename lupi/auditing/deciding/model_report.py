"""The model that is handed over, as held-out rows show it."""

import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.auditing.columns import as_frame
from lupi.auditing.fitting.judging import Answers
from lupi.auditing.fitting.scoring import FoldRows, FoldScorer, final_fit, fitter_for
from lupi.auditing.names import spelled
from lupi.auditing.preparing.problem import Problem
from lupi.evaluation.calling import repeatable
from lupi.evaluation.evidence import Interval
from lupi.evaluation.placebos import Arm
from lupi.evaluation.plan import Plan
from lupi.evaluation.splits import Fold, counted_labels, effective_rows, weights_of

ENOUGH_LABELS, BINS, LABELS_IN_BIN = 2_000, (3, 10), 25
SHARES, CONFIDENCES = (0.5, 0.75, 0.9), (0.5, 0.7, 0.9)
# Each column is changed in so many of a fold's rows, within a limit on the cells that this takes.
CHANGED_ROWS, MAX_CELLS, MAX_DRIVERS = 100, 2_000_000, 8
Z_95 = 1.96


class HeldOut(NamedTuple):
    answers: Answers
    moves: pd.Series


def model_report(
    scorer: FoldScorer, arm: Arm, folds: list[Fold], score: Interval
) -> dict[str, Any]:
    """Fit the arm to some folds just as it is fitted at last, and sum up its answers."""
    problem, folds = scorer.problem, list(_one_round(scorer.problem, folds))
    done = scorer.on_folds(folds, partial(_held_out, arm), "the model")
    rows, target = np.concatenate([test for _, test in folds]), problem.target
    said = np.concatenate([fold.answers.values for fold in done])
    moves = pd.concat([fold.moves for fold in done], axis=1).mean(axis=1)
    drivers = moves.sort_index().sort_values(ascending=False, kind="stable")[:MAX_DRIVERS]
    report: dict[str, Any] = {
        **_bounded(score, *scorer.plan.metric.ends, problem.is_classification),
        "rows": len(rows),
        **{"event": None, "calibration": [], "thresholds": [], "errors": []},
        "drivers": [{"column": name, "moves": move} for name, move in drivers.items()],
    }
    y, weights = problem.data.y[rows], weights_of(problem.data)[rows]
    if target.classes is None:
        errors = _quantiles(np.abs(said[:, 0] - y), weights, SHARES)
        report["errors"] = [{"share": s, "within": e} for s, e in zip(SHARES, errors, strict=True)]
        predicted = said[:, 0]
    elif said.shape[1] == 1:  # no probabilities
        return report
    elif problem.n_classes == 2:
        report["event"] = spelled(target.classes[target.event]).strip()
        predicted, y = said[:, target.event], y == target.event
        cuts = _quantiles(predicted[y], weights[y], [1 - share for share in SHARES])
        report["thresholds"] = _thresholds(predicted, y, weights, [0.5, *map(_rounded_down, cuts)])
    else:
        predicted, y = said.max(axis=1), y == said.argmax(axis=1)
        report["thresholds"] = _thresholds(predicted, y, weights, [0, *CONFIDENCES])
    return report | {"calibration": list(_calibration(problem, rows, predicted, y, weights))}


def _bounded(score: Interval, blind: float, exact: float, is_classes: bool) -> dict[str, float]:
    """No model beats an exact one, and a share such as the AUC or the recall is not negative."""
    is_share = is_classes and exact == 1 and min(blind, score.mean) >= 0
    low, high = max(score.low, 0) if is_share else score.low, min(score.high, exact)
    ends = {"guessing": blind, "perfect": exact}
    return {"score": score.mean, "low": low, "high": max(high, score.mean), **ends}


def _one_round(problem: Problem, folds: list[Fold]) -> Iterator[Fold]:
    """Yield folds that test no row twice, the latest first, until they test enough."""
    tested = np.empty(0, int)
    for fold in reversed(folds):
        if not np.isin(fold.test, tested).any():
            yield fold
            if counted_labels(problem.data, tested := np.r_[tested, fold.test]) >= ENOUGH_LABELS:
                return


def _held_out(arm: Arm, rows: FoldRows, plan: Plan, seed: int) -> HeldOut:
    """A column's `moves` is how far the answers move if it gets another row's value."""
    fitter, rng = fitter_for(arm, rows, plan, seed), np.random.default_rng(seed)
    assert fitter.test is not None
    (model, encoder), test = final_fit(fitter, arm), pd.DataFrame(fitter.test.X)
    width, donors = test.shape[1], pd.DataFrame(fitter.rows.X)
    count = int(np.clip(MAX_CELLS // width**2, 1, CHANGED_ROWS))
    some = np.resize(rng.permutation(len(test)), count)
    pool = pd.concat([test.iloc[some], donors.iloc[rng.integers(len(donors), size=count)]])
    copy, row = np.divmod(np.arange(width * count), count)
    changed = [pool.iloc[row + count * (copy == at), at].array for at in range(width)]
    table = pd.DataFrame(dict(enumerate(changed))).set_axis(test.columns, axis=1)
    with warnings.catch_warnings(action="ignore"), repeatable(seed):
        answers = Answers.of(model, encoder.transform(fitter.test.X))
        is_array = isinstance(fitter.test.X, np.ndarray)
        after = Answers.of(model, encoder.transform(table.to_numpy() if is_array else table)).values
    steps = np.abs(after.reshape(width, count, -1) - answers.values[some]).max(axis=2)
    steps = steps > 0 if rows.train.is_classification and answers.chances is None else steps
    return HeldOut(answers, pd.Series(steps.mean(axis=1), as_frame(test, "X").columns))


def _thresholds(chances: Array, y: Array, weights: Array, cuts: list[float]) -> list[Any]:
    """`flagged` is a share of all rows, `caught` of those with y, and `right` of the flagged."""
    found = []
    for cut in sorted(set(cuts), reverse=True):
        flagged, hit = weights @ (chances >= cut), weights @ ((chances >= cut) & y)
        shares = {"flagged": flagged / weights.sum(), "caught": hit / (weights @ y or 1)}
        found.append({"threshold": cut, **shares, "right": hit / flagged if flagged else None})
    return found


def _calibration(
    problem: Problem, rows: Array, predicted: Array, y: Array, weights: Array
) -> Iterator[dict[str, float]]:
    """`low` and `high` hold 80% of a quantity's values, or are Wilson's interval for a share."""
    count = int(np.clip(counted_labels(problem.data, rows) // LABELS_IN_BIN, *BINS))
    bins = np.quantile(predicted, np.arange(1, count) / count).searchsorted(predicted)
    for members in (bins == at for at in np.unique(bins)):
        w, groups = weights[members], problem.data.groups
        said, seen = (float(np.average(part[members], weights=w)) for part in (predicted, y))
        if problem.is_classification:
            n = effective_rows(w)
            n = n if groups is None else min(n, len(np.unique(groups[rows[members]])))
            half = Z_95 * np.sqrt(seen * (1 - seen) * n + Z_95**2 / 4)
            low, high = ((n * seen + Z_95**2 / 2 + end) / (n + Z_95**2) for end in (-half, half))
        else:
            low, high = _quantiles(y[members], w, [0.1, 0.9])
        yield {"predicted": said, "observed": seen, "low": float(low), "high": float(high)}


def _quantiles(values: Array, weights: Array, shares: Any) -> list[float]:
    order = np.argsort(values)
    below = weights[order].cumsum() / weights.sum()
    return list(map(float, values[order][below.searchsorted(shares)]))


def _rounded_down(chance: float) -> float:
    """To two digits that count."""
    digits = 1 - int(np.floor(np.log10(chance or 1)))
    return float(f"{np.floor(chance * 10.0**digits) / 10.0**digits:.2g}")
