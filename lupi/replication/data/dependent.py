"""Generated regressions whose rows are not independent: their slopes differ by group or drift."""

from typing import Literal

import numpy as np

from lupi.datasets.dataset import Dataset

Design = Literal[
    "independent",
    "3-groups",
    "5-groups",
    "5-uneven-groups",
    "8-groups",
    "20-groups",
    "steady",
    "walk",
    "trend",
    "break",
    "walk-beyond-z",
]
ROWS, COLUMNS, SLOPE = 300, 5, 0.5


def draw(design: str, rng: np.random.Generator, n: int = ROWS) -> Dataset:
    """y = x·w + N(0, 1), and z is x·w. Each slope is 0.5 plus the design's own departure.

    In "walk-beyond-z", z lacks the last two columns, so what it is worth differs between tables.
    """
    x, groups, time = rng.standard_normal((n, COLUMNS)), None, np.arange(n)
    when, once = time[:, None] / n, rng.standard_normal(COLUMNS)
    walk = rng.standard_normal(x.shape).cumsum(axis=0) / np.sqrt(n)
    drifts = {"walk": walk, "trend": when * once, "break": (when > rng.uniform()) * once}
    departure = drifts.get(design.removesuffix("-beyond-z"), 0.0)
    if design.endswith("groups"):
        count = int(design.split("-")[0])
        sizes = 2.0 ** np.arange(count) if "uneven" in design else np.ones(count)
        groups = np.searchsorted(sizes.cumsum() / sizes.sum(), when[:, 0], side="right")
        departure = SLOPE * rng.standard_normal((count, COLUMNS))[groups]
    terms = x * (SLOPE + departure)
    y = terms.sum(axis=1) + rng.standard_normal(n)
    z = (terms[:, :-2] if design.endswith("beyond-z") else terms).sum(axis=1)
    is_ordered = groups is None and design != "independent"
    return Dataset(x, z, y, groups=groups, time=time if is_ordered else None)
