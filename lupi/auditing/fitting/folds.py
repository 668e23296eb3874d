"""The audit's folds: the caller's `cv`, read and checked, on the shared splitters."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, check_cv

from lupi.arrays import Array
from lupi.auditing.preparing.problem import Problem
from lupi.errors import InputError
from lupi.evaluation import splits
from lupi.evaluation.splits import Fold
from lupi.seeds import stream

# Repeats of the folds, below so many labelled rows.
REPEATS = {500: 5, 5_000: 3, 50_000: 2, np.inf: 1}


def drawn_folds(problem: Problem, cv: Any, seed: int) -> list[Fold]:
    repeats = next(count for rows, count in REPEATS.items() if len(problem.labelled) < rows)
    is_splitter = hasattr(cv, "split") and not isinstance(cv, PredefinedSplit)
    try:
        if is_splitter or isinstance(cv, Integral | None):
            return list(splits.cross_validation(problem.data, cv, repeats, seed, problem.copies))
        return list(_listed(problem, cv))
    except ValueError as error:
        raise InputError(f"The rows cannot be split into folds. {error}") from error


def outer_folds(problem: Problem, cv: Any, seed: int) -> tuple[list[Fold], list[str]]:
    """Return the folds that score the models, none twice, and a note if some had to be dropped."""
    by_rows = {
        (fold.train.tobytes(), np.sort(fold.test).tobytes()): fold
        for fold in drawn_folds(problem, cv, seed)
    }
    drawn, needs = list(by_rows.values()), splits.requirements(problem.data)
    folds = [fold for fold in drawn if splits.is_usable(problem.data, fold)]
    splits.require_enough(len(folds), problem.data)
    lost = len(drawn) - len(folds)
    return folds, [f"{lost} of {len(drawn)} folds are left out. {needs}."] if lost else []


def with_fewer_labels(problem: Problem, fold: Fold, share: float, seed: int) -> Fold:
    """Drop labelled training rows at random."""
    rows = problem.trained_on(fold)
    kept = np.r_[np.flatnonzero(np.isnan(rows.data.y)), some_labels(rows, share, seed)]
    return Fold(np.sort(fold.train[kept]), fold.test)


def some_labels(problem: Problem, share: float, seed: int) -> Array:
    """Return labelled rows at random: `share` of each class, and at least one."""
    known = stream(seed, "fewer labels").permutation(problem.labelled)
    strata = problem.data.y[known] if problem.is_classification else np.zeros(len(known))
    classes = [known[strata == code] for code in np.unique(strata)]
    return np.concatenate([members[: int(np.ceil(share * len(members)))] for members in classes])


def _listed(problem: Problem, cv: Any) -> Iterator[Fold]:
    """Splits that list rows give their positions in the caller's X, labelled or not."""
    for split in check_cv(cv).split():
        train, test = (np.flatnonzero(problem.data.X.index.isin(part)) for part in split)
        if len(test := np.intersect1d(test, problem.labelled)):
            yield splits.without_leaks(problem.data, Fold(train, test), problem.copies)
