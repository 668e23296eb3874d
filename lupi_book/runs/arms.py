"""Arms: a method, and what it is given in training. Each chapter lists those of its studies.

Their names are what a stored result has in its column `arm`. Where a method's z is weights or
slacks, its placebo is made from those.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lupi.datasets.dataset import Dataset
from lupi.evaluation.placebos import NONE, PLACEBOS, REAL, Arm

Arms = Mapping[str, Arm]
SHUFFLED, CONSTANT, COPY_OF_X, NOISE = PLACEBOS


def rows_by_arm(arms: Arms, rows: Dataset, rng: np.random.Generator) -> dict[str, Dataset]:
    """Return the training rows as each arm gets them. Arms with one placebo share its draw."""
    given = dict.fromkeys(arm.given for arm in arms.values())
    made = {name: rows_given(name, rows, rng) for name in given}
    return {name: made[arm.given] for name, arm in arms.items()}


def rows_given(given: str, rows: Dataset, rng: np.random.Generator) -> Dataset:
    """Put a placebo in the place of z. A method that is given nothing ignores z."""
    if given in (REAL, NONE):
        return rows
    return replace(rows, Z=PLACEBOS[given](rows.X, rows.Z, rng))


def one_method(method: str, **given: str) -> dict[str, Arm]:
    """Return arms of one method, from each one's name and what it is given."""
    return {name: Arm(method, what) for name, what in given.items()}


def all_given(given: str, **methods: str) -> dict[str, Arm]:
    """Return arms that are all given the same, from each one's name and its method."""
    return {name: Arm(method, given) for name, method in methods.items()}
