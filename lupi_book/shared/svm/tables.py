"""Momeni and Tatwawadi's five tasks, as the SVM studies take them."""

from typing import Literal

import numpy as np

from lupi.datasets import Dataset, registry

# In these tasks, z is more columns of the table.
ColumnTask = Literal["ionosphere", "ring", "wine"]
# In these, z has two columns: the measurement that y thresholds, and 1 if it is near the threshold.
FlagTask = Literal["abalone", "wine-flags"]
Task = Literal[ColumnTask, FlagTask]

# The report's training sizes.
SIZES = {
    "ionosphere": range(10, 171, 10),
    "ring": range(10, 151, 10),
    "wine": range(10, 71, 5),
    "abalone": range(10, 151, 10),
    "wine-flags": range(10, 61, 5),
}
NAMES = {task: registry.TITLES[task] for task in SIZES}


def load(task: str) -> Dataset:
    """Return all the rows of a task as arrays, unscaled, with labels of ±1."""
    x, z, y = map(np.asarray, registry.load(task))
    return Dataset(x, z, 2.0 * y - 1)
