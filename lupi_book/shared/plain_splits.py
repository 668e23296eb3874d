"""The papers' own ways of splitting rows, which know no groups, time or unlabelled rows."""

import numpy as np

from lupi.datasets.dataset import Dataset, Split
from lupi.evaluation.splits import FOLDS, Fold


def holdout(n_rows: int, n_train: int, rng: np.random.Generator) -> Fold:
    """Train on `n_train` random rows, and test on all the others."""
    order = rng.permutation(n_rows)
    return Fold(order[:n_train], order[n_train:])


def consecutive_folds(n_rows: int, count: int = FOLDS) -> list[Fold]:
    """Test each of `count` consecutive blocks in turn."""
    every = np.arange(n_rows)
    return [Fold(np.delete(every, block), block) for block in np.array_split(every, count)]


def split_by(fold: Fold, rows: Dataset) -> Split:
    return Split(rows.take(fold.train), rows.take(fold.test))
