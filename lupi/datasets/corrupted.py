"""A sine wave whose labels are corrupted wherever z = 1 (Provodin's Eq. 7 and 10). Generated.

x ~ U(0, 1), z ~ Bernoulli(0.3), and the score is (1 − z)·sin 2πx + z·u. In the regression, y is the
score plus N(0, 0.1²). For the click bots, y ~ Bernoulli((score + 1) / 2). The arguments `share`
and `noise` take the place of the 0.3 and the 0.1.
"""

from collections.abc import Callable

import numpy as np

from lupi.arrays import Array
from lupi.datasets.dataset import Dataset

CORRUPTED_SHARE = 0.3
REGRESSION_NOISE = 0.1
# How each task draws u, given x.
TASKS: dict[str, Callable[[Array, np.random.Generator], Array]] = {
    "regression": lambda x, rng: rng.uniform(-1, 1, len(x)),
    "deterministic": lambda x, rng: np.ones_like(x),
    "bernoulli": lambda x, rng: rng.binomial(1, 0.7, len(x)),
    "uniform": lambda x, rng: rng.uniform(-1, 1, len(x)),
    "cosine": lambda x, rng: np.cos(2 * np.pi * x),
}


def draw(
    task: str,
    n: int,
    rng: np.random.Generator,
    share: float = CORRUPTED_SHARE,
    noise: float = REGRESSION_NOISE,
) -> Dataset:
    """Return `n` rows; x and z have one column each. Only the regression has `noise`."""
    x, z = rng.random(n), rng.random(n) < share
    mean = on_label_scale(task, np.where(z, TASKS[task](x, rng), np.sin(2 * np.pi * x)))
    y = rng.normal(mean, noise) if task == "regression" else rng.binomial(1, mean)
    return Dataset(x[:, None], z[:, None].astype(float), y.astype(float))


def dataset(n: int, rng: np.random.Generator, task: str) -> Dataset:
    rows = draw(task, n, rng)
    return rows if task == "regression" else Dataset(rows.X, rows.Z, rows.y.astype(int))


def on_label_scale(task: str, score: Array) -> Array:
    return score if task == "regression" else (score + 1) / 2
