"""`lupi.audit`."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from sklearn.model_selection import TimeSeriesSplit
from tqdm import tqdm

from lupi.auditing import words
from lupi.auditing.fitting import Scored, Training, deploy, score_fold
from lupi.auditing.folds import (
    Fold,
    mean_labels,
    outer_folds,
    overlap,
    tested_rows,
    with_fewer_labels,
)
from lupi.auditing.judge import FEWEST_TO_RULE_OUT, Judge
from lupi.auditing.lineup import Lineup, choose_lineup
from lupi.auditing.metrics import Metric, choose_metric
from lupi.auditing.models import Deployed
from lupi.auditing.names import (
    LINEAR,
    REAL_Z,
    SEES_XZ,
    SEES_Z,
    X_ONLY,
    Arm,
    cautions,
    label,
    spelled,
)
from lupi.auditing.problem import Problem, read_problem
from lupi.auditing.result import AuditResult
from lupi.errors import InputError
from lupi.evidence.placebos import PLACEBOS
from lupi.seeds import stream

# Each process holds its own copy of a fold, and of PyTorch.
MOST_DEFAULT_JOBS = 4
CURVE_SHARES = (0.25, 0.5)


def audit(
    X: Any,
    y: Any,
    privileged: Any,
    *,
    task: str = "auto",
    methods: Any = None,
    model: Any = None,
    metric: Any = None,
    margin: float | None = None,
    cv: Any = None,
    groups: Any = None,
    time: Any = None,
    missing: Any = None,
    tune: bool = False,
    learning_curve: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> AuditResult:
    """Test whether features that are known in training only improve a model that lacks them.

    On the same folds, each method meets its x-only twin and three placebos. The best method also
    meets the best ordinary model.

    Parameters
    ----------
    X, privileged : DataFrame or array
        Numbers, labels or dates, with or without missing values. Rows are matched by position.
    y : Series or array
        Rows where it is missing are unlabelled: distillation trains on them, and none is tested.
    task : "auto", "classification" or "regression"
        "auto" takes text, two values, or up to ten whole numbers for classes.
    methods : list of str, or dict, optional
        Some of "distillation-z", "distillation-xz", "tram", "svm-plus" and "margin-transfer"; by
        default all that suit the task and the size. Or your own, as {name: estimator}, whose `fit`
        takes `privileged` and trains the twin when it is left out.
    model : estimator, optional
        Your ordinary model. It becomes distillation's student, and one of the models to beat. A
        note says if it cannot learn from weighted rows. Your estimators get the columns encoded as
        numbers, and the classes numbered from 0 in sorted order.
    metric : str or scorer, optional
        As scikit-learn's `scoring`. By default AUC, averaged over the classes, or R²
        against the variance of all labels, which is steadier than each fold's own.
    margin : float, optional
        The largest gain that is negligible, in the metric's units. By default 0.01; for a
        regression metric, 1% of the way from predicting the mean to predicting exactly.
    cv : int or splitter, optional
        By default 5 folds, repeated up to 5 times where rows are few. A splitter splits the
        labelled rows. A list of splits, or a `PredefinedSplit`, gives positions in X.
    groups : Series or array, optional
        A fold trains on no row of a group that it tests.
    time : Series or array, optional
        A fold trains only on rows that are earlier than all it tests. By default the folds test
        consecutive blocks of the later half.
    missing : list or dict, optional
        Codes for a missing cell, such as -999: in every column of X, y and `privileged`, or as
        {column: codes}. The returned model knows them too.
    tune : bool, default False
        Choose every model's settings on inner folds, alike for twins and placebos. This takes
        about ten times as long. The linear model is always tuned.
    learning_curve : bool, default False
        Also fit the best method and the best ordinary model to a quarter and a half of the labels.
    seed : int, default 0
    n_jobs : int, optional
        Processes; by default one for each core, up to 4. The result does not depend on it.
    progress : bool, default False
        Print the notes and a progress bar to standard error.

    Raises
    ------
    ValueError
        If the input cannot be audited. The message names the cause.

    Examples
    --------
    >>> import numpy as np
    >>> import lupi
    >>> rng = np.random.default_rng(0)
    >>> X, noise = rng.normal(size=(100, 3)), rng.normal(size=100)
    >>> y = X.sum(axis=1) + rng.normal(size=100)
    >>> result = lupi.audit(X, y, privileged=noise, methods=["distillation-xz"], n_jobs=1)
    >>> result.verdict == "transfer"
    False
    >>> result.model.predict(X[:5]).shape
    (5,)
    """
    _check_numbers(margin, seed, n_jobs)
    if time is None and isinstance(cv, TimeSeriesSplit):
        time = np.arange(len(y))  # so that the unlabelled rows keep their order too
    problem = read_problem(X, y, privileged, task, groups, time, seed, missing)
    scorer = choose_metric(metric, problem)
    lineup, left_out = choose_lineup(problem, methods, model, tune, scorer.needs_probabilities)
    folds, dropped = outer_folds(problem, cv, seed)
    notes = [*problem.notes, *left_out, *dropped]
    tested = len(tested_rows(folds))
    if tested < FEWEST_TO_RULE_OUT:
        notes.append(
            f"Only {tested} rows are tested, and ruling out a gain takes {FEWEST_TO_RULE_OUT}."
        )
    if problem.time is not None:
        notes.append("In time order, a strong drift can leave the intervals too short.")
    if progress:
        print(*(f"Note: {note}\n" for note in notes), sep="", end="", file=sys.stderr)

    jobs = n_jobs or min(cpu_count(), MOST_DEFAULT_JOBS)
    trial = _Trial(problem, lineup, scorer, int(seed), jobs, progress)
    scores, warned = trial.score(folds, _arms(lineup), "folds")
    shared = overlap(problem, folds)
    margin = scorer.margin if margin is None else float(margin)
    judge = Judge(scores, shared.test_share, margin, tested >= FEWEST_TO_RULE_OUT, shared.groups)
    answers, curve = words.answers(judge), None
    if learning_curve:
        curve, answers[words.MORE_LABELS] = _learning_curve(trial, folds, judge)
    chosen = judge.to_deploy()
    by_fold = scores.rename_axis(index="fold", columns=["model", "given"])
    return AuditResult(
        verdict=judge.overall(),
        answers=answers,
        table=_table(judge),
        scores=by_fold.melt(value_name="score", ignore_index=False).reset_index(),
        learning_curve=curve,
        model=trial.deployed(chosen),
        notes=[*map(str, notes), *warned],
        warnings=cautions(notes),
        setup={
            **_described(problem),
            "folds": len(folds),
            "metric": scorer.name,
            "margin": margin,
            "seed": int(seed),
            "model": label(chosen),
        },
    )


@dataclass(frozen=True)
class _Trial:
    problem: Problem
    lineup: Lineup
    metric: Metric
    seed: int
    jobs: int
    progress: bool

    def training(self, rows: Problem, fold: object) -> Training:
        seed = int(stream(self.seed, f"fold {fold}").integers(2**31))
        return Training(rows, self.lineup, self.metric, seed)

    def deployed(self, arm: Arm) -> Deployed:
        """Fit to all rows in a worker, which has the memory for it already."""
        task = delayed(deploy)(self.training(self.problem, "all"), arm)
        models: list[Deployed] = Parallel(self.jobs)([task])
        return models[0]

    def score(
        self, folds: Sequence[Fold], arms: list[Arm], title: str
    ) -> tuple[pd.DataFrame, list[str]]:
        """Return the scores by fold and arm, and a note on each arm that warned."""
        take = self.problem.take
        tasks = (
            delayed(score_fold)(self.training(take(train), number), take(test), arms)
            for number, (train, test) in enumerate(folds)
        )
        # A fold that waits its turn would be one more copy of the table.
        pool = Parallel(self.jobs, return_as="generator", batch_size=1, pre_dispatch="n_jobs")
        done: list[Scored] = list(
            tqdm(pool(tasks), title, len(folds), unit="fold", disable=not self.progress)
        )
        notes = [
            f"On {len(said)} of {len(folds)} folds, {label(arm)} warned: {said[0]}"
            for arm in arms
            if arm[1] not in PLACEBOS
            and (said := [fold.warned[arm] for fold in done if arm in fold.warned])
        ]
        scores = [[fold.scores[arm] for arm in arms] for fold in done]
        return pd.DataFrame(scores, columns=pd.MultiIndex.from_tuples(arms)), notes


def _check_numbers(margin: Any, seed: Any, n_jobs: Any) -> None:
    if margin is not None and not (isinstance(margin, Real) and 0 <= float(margin) < math.inf):
        raise InputError(f"margin must be a finite number, 0 or more, got {margin!r}.")
    if not isinstance(seed, Integral):
        raise InputError(f"seed must be a whole number, got {seed!r}.")
    if n_jobs is not None and not (isinstance(n_jobs, Integral) and n_jobs != 0):
        raise InputError(f"n_jobs must be a whole number other than 0, got {n_jobs!r}.")


def _arms(lineup: Lineup) -> list[Arm]:
    return [
        *((name, given) for name in lineup.ordinary for given in (X_ONLY, SEES_XZ)),
        (LINEAR, SEES_Z),
        *((name, given) for name in lineup.methods for given in (X_ONLY, REAL_Z, *PLACEBOS)),
    ]


def _learning_curve(trial: _Trial, folds: list[Fold], judge: Judge) -> tuple[pd.DataFrame, str]:
    best = judge.deployable()
    arms, by_labels = [best.arm, best.other], []
    for share in CURVE_SHARES:
        fewer = [with_fewer_labels(trial.problem, fold, share, trial.seed) for fold in folds]
        scores, _ = trial.score(fewer, arms, f"{share:.0%} of the labels")
        by_labels.append((round(mean_labels(trial.problem, fewer)), scores))
    by_labels.append((round(mean_labels(trial.problem, folds)), judge.scores))
    curve = pd.DataFrame(
        {"model": label(arm), "labels": labels, "score": scores[arm].mean()}
        for arm in arms
        for labels, scores in by_labels
    )
    (half, on_half), (whole, _) = by_labels[-2:]
    doubling = judge.interval(judge.scores[best.other] - on_half[best.other], tried=1)
    return curve, words.more_labels(judge, best, doubling, half, whole)


def _table(judge: Judge) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": name,
            "verdict": verdict,
            "score": judge.mean(twin.arm),
            "effect": twin.gain.mean,
            "low": twin.gain.low,
            "high": twin.gain.high,
            "placebo": placebo.other[1],
            "over_placebo": placebo.gain.mean,
            "over_placebo_low": placebo.gain.low,
            "over_placebo_high": placebo.gain.high,
        }
        for name, (verdict, twin, placebo) in judge.methods().items()
    ).set_index("method")


def _described(problem: Problem) -> dict[str, Any]:
    classes = problem.target.classes
    return {
        "task": "classification" if problem.classify else "regression",
        "target": problem.target.name,
        "classes": None if classes is None else [spelled(own) for own in classes],
        "x": list(problem.x),
        "z": list(problem.z),
        "columns": problem.read_as,
        "labelled_rows": len(problem.labelled),
        "unlabelled_rows": len(problem.y) - len(problem.labelled),
    }
