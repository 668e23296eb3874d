"""Folds that all models share. Only labelled rows are tested; unlabelled ones join the training."""

from collections.abc import Iterator, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    PredefinedSplit,
    StratifiedGroupKFold,
    StratifiedKFold,
    check_cv,
)

from lupi.arrays import Array
from lupi.auditing.problem import Problem
from lupi.errors import InputError
from lupi.seeds import stream

FOLDS, INNER_FOLDS, FEWEST_FOLDS, FEWEST_TRAINED = 5, 3, 3, 10
# Repeats of the folds, below so many labelled rows.
REPEATS = {500: 5, 5_000: 3, 50_000: 2, np.inf: 1}
ONE_INNER_FOLD_ABOVE = 20_000


class Fold(NamedTuple):
    train: Array
    test: Array


class Overlap(NamedTuple):
    """How far folds are from independent: see `corrected_interval`."""

    test_share: float
    groups: int | None


def drawn_folds(problem: Problem, cv: Any, seed: int) -> list[Fold]:
    repeats = next(count for rows, count in REPEATS.items() if len(problem.labelled) < rows)
    try:
        return list(_folds(problem, cv, repeats, seed))
    except ValueError as error:
        raise InputError(f"The rows cannot be split into folds. {error}") from error


def outer_folds(problem: Problem, cv: Any, seed: int) -> tuple[list[Fold], list[str]]:
    """Return the folds that score the models, none twice, and a note if some had to be dropped."""
    by_rows = {
        (fold.train.tobytes(), np.sort(fold.test).tobytes()): fold
        for fold in drawn_folds(problem, cv, seed)
    }
    drawn = list(by_rows.values())
    folds = [fold for fold in drawn if _is_usable(problem, fold)]
    needs = (
        f"A fold needs {FEWEST_TRAINED} labelled rows to train on"
        + (", with every class, and two classes to test on" if problem.classify else "")
        + ("" if problem.groups is None else "; it trains on no group that it tests")
        + ("" if problem.time is None else "; it trains only on earlier rows")
    )
    if len(folds) < FEWEST_FOLDS:
        raise InputError(
            f"An interval needs {FEWEST_FOLDS} usable folds, and there are {len(folds)}. {needs}."
        )
    lost = len(drawn) - len(folds)
    return folds, [f"{lost} of {len(drawn)} folds are left out. {needs}."] if lost else []


def mean_labels(problem: Problem, folds: Sequence[Fold]) -> float:
    """Return the mean number of labelled training rows."""
    return float(np.mean([np.isfinite(problem.y[fold.train]).sum() for fold in folds]))


def tested_rows(folds: Sequence[Fold]) -> Array:
    return np.unique(np.concatenate([fold.test for fold in folds]))


def overlap(problem: Problem, folds: Sequence[Fold]) -> Overlap:
    """In time order, all the blocks count as one test set, since a drift moves them together."""
    tested = tested_rows(folds)
    size = np.mean([len(fold.test) for fold in folds]) if problem.time is None else len(tested)
    return Overlap(float(size / mean_labels(problem, folds)), _count_groups(problem, tested))


def inner_folds(training: Problem, seed: int) -> list[Fold]:
    """Return the folds that choose settings. Rows that are too few to split give none."""
    try:
        folds = [f for f in _folds(training, INNER_FOLDS, 1, seed) if _is_usable(training, f)]
    except ValueError:
        return []
    return folds[-1:] if len(training.labelled) > ONE_INNER_FOLD_ABOVE else folds


def with_fewer_labels(problem: Problem, fold: Fold, share: float, seed: int) -> Fold:
    """Drop labelled training rows at random, keeping `share` of each class and at least one."""
    rows = stream(seed, "fewer labels").permutation(fold.train)
    unlabelled = np.isnan(problem.y[rows])
    known = rows[~unlabelled]
    strata = problem.y[known] if problem.classify else np.zeros(len(known))
    classes = [known[strata == code] for code in np.unique(strata)]
    kept = [own[: int(np.ceil(share * len(own)))] for own in classes]
    return Fold(np.sort(np.concatenate([rows[unlabelled], *kept])), fold.test)


def _folds(problem: Problem, cv: Any, repeats: int, seed: int) -> Iterator[Fold]:
    rows, untested = problem.labelled, np.flatnonzero(np.isnan(problem.y))
    counted = cv is None or isinstance(cv, Integral)
    if isinstance(cv, PredefinedSplit) or not (counted or hasattr(cv, "split")):
        yield from _listed(problem, cv)
        return
    if problem.time is not None:
        rows = rows[np.argsort(problem.time[rows], kind="stable")]
    if problem.copies is not None:  # a row is tested once, and its copies only train
        firsts = np.sort(np.unique(problem.copies[rows], return_index=True)[1])
        rows, untested = rows[firsts], np.concatenate([untested, np.delete(rows, firsts)])
    groups = None if problem.groups is None else problem.groups[rows]
    if cv is None:  # chosen here, since a group may hold nothing but copies
        available = _count_groups(problem, rows) if problem.time is None else None
        cv = min(FOLDS, available or FOLDS)
    if not counted:
        splitters = [check_cv(cv)]
    elif problem.time is not None:
        # Blocks of the later half, so that even the first fold trains on half of the rows.
        blocks = np.array_split(np.arange(len(rows) // 2, len(rows)), cv)
        splitters = [check_cv([(np.arange(len(rows)), block) for block in blocks])]
    elif cv == _count_groups(problem, rows):
        splitters = [LeaveOneGroupOut()] * repeats
    else:
        plain = StratifiedKFold if problem.classify else KFold
        grouped = StratifiedGroupKFold if problem.classify else GroupKFold
        kind = plain if groups is None else grouped
        states = stream(seed, "folds").integers(2**31, size=repeats).tolist()
        splitters = [kind(cv, shuffle=True, random_state=state) for state in states]
    for splitter in splitters:
        for train, test in splitter.split(rows, problem.y[rows], groups):
            if len(test):
                yield _apart(problem, np.concatenate([rows[train], untested]), rows[test])


def _count_groups(problem: Problem, rows: Array) -> int | None:
    return None if problem.groups is None else len(np.unique(problem.groups[rows]))


def _listed(problem: Problem, cv: Any) -> Iterator[Fold]:
    """Splits that list rows give their positions in the caller's X, labelled or not."""
    for split in check_cv(cv).split():
        train, test = (np.flatnonzero(problem.x.index.isin(part)) for part in split)
        if len(test := np.intersect1d(test, problem.labelled)):
            yield _apart(problem, train, test)


def _apart(problem: Problem, train: Array, test: Array) -> Fold:
    """Hold groups, copies and time order for every splitter, and for the unlabelled rows."""
    train = np.setdiff1d(train, test)
    for together in (problem.groups, problem.copies):
        if together is not None:
            train = train[~np.isin(together[train], together[test])]
    if problem.time is not None:
        train = train[problem.time[train] < problem.time[test].min()]
    return Fold(train, test)


def _is_usable(problem: Problem, fold: Fold) -> bool:
    known = problem.y[fold.train][~np.isnan(problem.y[fold.train])]
    if len(known) < FEWEST_TRAINED:
        return False
    return not problem.classify or (
        len(np.unique(known)) == problem.n_classes and len(np.unique(problem.y[fold.test])) > 1
    )
