"""Intervals for a fixed test set, which cover the luck of its rows as well as that of the seeds.

All seeds are scored on the same rows, so their spread says nothing of that luck. A run therefore
stores how many rows it got right in each of `BLOCKS` random parts of the test set.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from lupi.arrays import Array
from lupi.evaluation.evidence import LEVEL, Interval
from lupi.seeds import stream
from lupi_book.runs.scores import Scores
from lupi_book.runs.study import Row

BLOCKS = 50
COLUMNS = tuple(f"right_{block}" for block in range(BLOCKS))


def scored(is_right: Array) -> Row:
    """Return a run's accuracy, and its right answers by block. All runs get the same blocks."""
    block = stream(len(is_right), "blocks").permutation(len(is_right)) % BLOCKS
    counts = np.bincount(block[is_right], minlength=BLOCKS).tolist()
    by_block = dict(zip(COLUMNS, counts, strict=True))
    return {"accuracy": float(is_right.mean()), "test_rows": len(is_right), **by_block}


def crossed_interval(values: ArrayLike, level: float = LEVEL) -> Interval:
    """Return the interval for the mean of a table with a row a seed and a column a block.

    Seeds and blocks are both random effects. The degrees of freedom are Welch's.
    """
    table = np.asarray(values, dtype=float)
    if min(table.shape) < 2 or not np.isfinite(table).all():
        raise ValueError("An interval needs two or more seeds, and both arms for every seed.")
    mean, by_seed, by_block = float(table.mean()), table.mean(axis=1), table.mean(axis=0)
    free = np.array(table.shape) - 1
    parts = np.array([means.var(ddof=1) / len(means) for means in (by_seed, by_block)])
    if not parts.any():
        return Interval(mean, mean, mean)
    # Each of the two parts holds the noise of the single entries, which must count only once.
    twice = np.sum((table - by_seed[:, None] - by_block + mean) ** 2) / free.prod() / table.size
    variance = max(parts.sum() - twice, parts.max())
    freedom = parts.sum() ** 2 / np.sum(parts**2 / free)
    half = float(stdtrit(freedom, (1 + level) / 2) * np.sqrt(variance))
    return Interval(mean, mean - half, mean + half)


def by_block(table: pd.DataFrame) -> Scores:
    """Read a table with one row for each arm and seed. A seed's blocks average to its accuracy."""
    shares = table[list(COLUMNS)].div(table["test_rows"] / BLOCKS, axis=0)
    runs = table.drop(columns=["accuracy", *COLUMNS])
    long = pd.concat([runs, shares], axis=1).melt(
        list(runs), var_name="block", value_name="accuracy"
    )
    return Scores(long, "accuracy", "block", crossed_interval)
