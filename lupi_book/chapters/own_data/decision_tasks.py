"""Tables to audit, each with fresh rows that show what its decision should have been."""

from dataclasses import replace
from functools import cache
from typing import Literal, get_args

import numpy as np
import pandas as pd

from lupi.arrays import Array
from lupi.datasets import registry
from lupi.datasets.dataset import CLASSIFICATION, REGRESSION, Dataset, Split
from lupi.evaluation.draws import prepared
from lupi.evaluation.splits import has_label
from lupi.seeds import stream

# The rule was designed on the first, and met the others only once it was frozen.
Seen = Literal[
    "linear-two-classes", "linear-several-classes", "linear-quantity", "linear-missing",
    "linear-categories", "linear-groups", "linear-time", "noisy-reading",
    "dropout", "support2", "star", "shoppers", "bank",
]  # fmt: skip
Aside = Literal[
    "curved-two-classes", "curved-several-classes", "curved-quantity", "curved-missing",
    "curved-categories", "curved-groups", "curved-time",
    "linear-rare", "curved-rare", "linear-late", "curved-late",
    "thyroid", "nhanes", "diabetes130", "turbine", "hotels", "nwtco", "maize", "ames",
    "support2-rare", "shoppers-rare", "turbine-late", "hotels-late",
]  # fmt: skip
Task = Literal[Seen, Aside]
SEEN, ASIDE, TASKS = map(get_args, (Seen, Aside, Task))
# Each natural task, with its table.
NATURAL = {task: table for task in TASKS if (table := task.split("-")[0]) in registry.SOURCES}
RARE, LATE, RARE_SHARE, LATE_ROWS = "-rare", "-late", 0.05, 12_000
MAX_FRESH_ROWS, MIN_FRESH_ROWS = 5_000, 1_000
STAGES, GROUP_ROWS, MISSING_SHARE, LEVELS = 3, 25, 0.15, 4


def draw(task: str, labels: int, unlabelled: int, rng: np.random.Generator) -> Split:
    """Return a table with so many labelled and unlabelled rows, and its fresh rows.

    The fresh rows are of other groups than the table's, or follow it in time. Where labels are
    late, the unlabelled rows are the newest, and at most half as many as the others.
    """
    is_late = task.endswith(LATE)
    unlabelled = min(unlabelled, labels // 2) if is_late else unlabelled
    size = labels + unlabelled
    data = _natural(task) if task in NATURAL else generated(task, size + MAX_FRESH_ROWS, rng)
    order, is_labelled = _in_order(data, size, rng), has_label(data)
    # A small table gives up unlabelled rows before it gives up fresh ones.
    known = is_labelled[order].cumsum()
    end = min(
        max(size, known.searchsorted(labels) + 1), known.searchsorted(known[-1] - MIN_FRESH_ROWS)
    )
    rows, rest = order[:end], order[end:][is_labelled[order[end:]]]
    shown = (np.asarray if is_late else rng.permutation)(rows[is_labelled[rows]])[:labels]
    hidden = rng.permutation(np.setdiff1d(rows, shown))[:unlabelled]
    if data.groups is not None:
        rest = rest[~np.isin(data.groups[rest], data.groups[rows])]
    rows = rows[np.isin(rows, np.concatenate([shown, hidden]))]
    table = data.take(rows)
    y = np.where(np.isin(rows, shown), table.y, np.nan)
    return Split(replace(table, y=y), data.take(rest[:MAX_FRESH_ROWS]))


def generated(task: str, n: int, rng: np.random.Generator) -> Dataset:
    """x sets three stages, z is those stages plus chance, and y follows from z with more chance.

    The number of columns and both amounts of chance are drawn anew for each table. In
    "noisy-reading" y follows from the stages themselves, so z knows less than x does.
    """
    shape, kind = task.split("-", 1)
    width = int(rng.choice([10, 25, 50]))
    chance_in_z, chance_in_y = rng.uniform(0.7, 2), rng.uniform(0.2, 1)
    x, slopes = rng.standard_normal((n, width)), rng.standard_normal((width, STAGES))
    frame, groups = pd.DataFrame(x).add_prefix("x"), None
    if kind == "categories":
        codes = rng.integers(LEVELS, size=(n, width // 3))
        x[:, : width // 3] = rng.standard_normal(LEVELS)[codes]
        frame = frame.assign(**{f"x{i}": pd.Categorical(c) for i, c in enumerate(codes.T)})
    if shape == "curved":
        x = np.where(np.arange(width) % 4 == 0, 1.5 * np.abs(x), x)
        x = x + (np.arange(width) % 4 == 1) * np.roll(x, -1, axis=1) * np.sign(x)
        slopes *= 2 / np.sqrt(1 + np.arange(width))[:, None]
    stages = x @ slopes
    stages = (stages - stages.mean(axis=0)) / stages.std(axis=0)
    if kind == "groups":
        groups = np.arange(n) // GROUP_ROWS
        by_group = rng.standard_normal((2, groups[-1] + 1, STAGES))[:, groups]
        stages += 0.4 * (by_group[0] + by_group[1] * x[:, :STAGES])
    if in_time := kind in ("time", "late"):
        # Three slopes wander, by about half a stage's spread over all the rows.
        stages += 0.5 * rng.standard_normal(stages.shape).cumsum(axis=0) / n**0.5 * x[:, :STAGES]
    z = stages + chance_in_z * rng.standard_normal(stages.shape)
    cause = stages if shape == "noisy" else z
    scores = cause / cause.std(axis=0) + chance_in_y * rng.standard_normal(z.shape)
    total, privileged = scores.sum(axis=1), pd.DataFrame(z).add_prefix("z")
    cut = np.quantile(total, 1 - RARE_SHARE) if kind == "rare" else 0.5
    y = {"quantity": total, "several-classes": scores.argmax(axis=1)}.get(kind, total > cut)
    if kind == "missing":
        frame, privileged = (
            t.mask(rng.random(t.shape) < MISSING_SHARE) for t in (frame, privileged)
        )
    return Dataset(
        frame,
        privileged,
        y.astype(float),
        groups=groups,
        time=np.arange(n) if in_time else None,
        task=REGRESSION if kind == "quantity" else CLASSIFICATION,
    )


@cache
def _natural(task: str) -> Dataset:
    data = prepared(registry.load(NATURAL[task]))
    if task.endswith(LATE):  # thinned, so that a few hundred rows span many days
        data = data.take(np.argsort(data.time, kind="stable")[:: len(data.y) // LATE_ROWS])
    if data.task == REGRESSION:
        return data
    codes = pd.factorize(data.y, sort=True)[0]
    data = replace(data, y=np.where(codes < 0, np.nan, codes))
    if not task.endswith(RARE):
        return data
    events, others = np.flatnonzero(codes == 1), np.flatnonzero(codes == 0)
    count = round(len(others) * RARE_SHARE / (1 - RARE_SHARE))
    return data.take(np.sort(np.r_[others, stream(task, "thinning").permutation(events)[:count]]))


def _in_order(data: Dataset, size: int, rng: np.random.Generator) -> Array:
    """Return the rows at random, but with each group's together; or a stretch of time."""
    if data.time is not None:
        start = rng.integers(len(data.y) - size - MAX_FRESH_ROWS + 1)
        return np.argsort(data.time, kind="stable")[start:]
    units = np.arange(len(data.y)) if data.groups is None else data.groups
    return np.argsort(rng.permutation(units.max() + 1)[units], kind="stable")
