"""Generated regressions whose rows are not independent: their slopes differ by group or drift."""

from typing import Literal

import numpy as np

from lupi.datasets.dataset import Dataset, Split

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
IN_TIME = ("steady", "walk", "trend", "break", "walk-beyond-z")
ROWS, COLUMNS, SLOPE, FUTURE_ROWS = 300, 5, 0.5, 30_000


def draw(design: str, rng: np.random.Generator, n: int = ROWS) -> Dataset:
    return with_future(design, rng, n, 0).train


def with_future(design: str, rng: np.random.Generator, n: int, later: int) -> Split:
    """y = x·w + N(0, 1), and z is x·w. Each slope is 0.5 plus the design's own departure.

    The test rows are of the `later` times after the table's, many for each.
    In "walk-beyond-z", z lacks the last two columns, so what it is worth differs between tables.
    """
    x, groups = rng.standard_normal((n + later, COLUMNS)), None
    when, once = np.arange(n + later)[:, None] / n, rng.standard_normal(COLUMNS)
    walk = rng.standard_normal(x.shape).cumsum(axis=0) / np.sqrt(n)
    drifts = {"walk": walk, "trend": when * once, "break": (when > rng.uniform()) * once}
    departure = drifts.get(design.removesuffix("-beyond-z"), 0 * x)
    if design.endswith("groups"):
        count = int(design.split("-")[0])
        sizes = 2.0 ** np.arange(count) if "uneven" in design else np.ones(count)
        groups = np.searchsorted(sizes.cumsum() / sizes.sum(), when[:, 0], side="right")
        departure = SLOPE * rng.standard_normal((count, COLUMNS))[groups]
    time = np.r_[:n, np.resize(np.arange(n, n + later), FUTURE_ROWS if later else 0)]
    x = np.vstack([x[:n], rng.standard_normal((len(time) - n, COLUMNS))])
    terms = x * (SLOPE + departure[time])
    y = terms.sum(axis=1) + rng.standard_normal(len(x))
    z = (terms[:, :-2] if design.endswith("beyond-z") else terms).sum(axis=1)
    rows = Dataset(x, z, y, groups=groups, time=time if design in IN_TIME else None)
    return Split(rows.take(slice(n)), rows.take(slice(n, None)))
